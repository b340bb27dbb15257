import Foundation

let measurements: Measurements = Measurements()
for name in CommandLine.arguments.dropFirst() {
    switch name {
    case "speed": try await measurements.speed()
    case "sweep": try await measurements.sweep()
    case "busy": try await measurements.busy()
    case "flat": try await measurements.flat()
    default:
        print("unknown measurement \(name); use speed, sweep, busy or flat")
        exit(2)
    }
}
exit(measurements.missedTargets == 0 ? 0 : 1)
