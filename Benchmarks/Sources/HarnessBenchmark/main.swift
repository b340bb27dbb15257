// Takes the measurements that the arguments name, and exits with 1 if any of them misses its target.
import Foundation

let measurements = Measurements()
for name in CommandLine.arguments.dropFirst() {
    switch name {
    case "speed": try await measurements.measureSpeed()
    case "few-files": await measurements.measureSpeedWithFewFiles()
    case "sweep": try await measurements.measureSweeps()
    case "busy": try await measurements.measureUnderLoad()
    case "flat": try await measurements.measureGrowth()
    default:
        print("unknown measurement \(name); use speed, few-files, sweep, busy or flat")
        exit(2)
    }
}
exit(measurements.missedTargets == 0 ? 0 : 1)
