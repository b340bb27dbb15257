import Dispatch
import StubdCore
import StubdFormats
import StubdNative
import StubdServer
import StubdTrials

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// Runs a command once for each of its requests and each failure, prints the report, and returns whether the sweep
/// passed.
func sweep(_ arguments: Arguments) throws -> Bool {
    let flags = arguments.sweep
    let setup = try loadFiles(arguments)
    let plan = try makePlan(flags: flags, setup: setup)
    let command = try SweptCommand(arguments.program, flags: flags)
    let reportFiles = try arguments.reports.map { path in
        try ReportFile<TrialReport>(path, formats: ["json": { $0.json.text + "\n" }, "xml": \.junit, "html": \.html])
    }

    // A damaged baseline, and a coverage file that cannot be written, are reported before any row runs.
    let baseline = baselineFile(of: arguments)
    _ = try baseline?.read()
    let coverage = flags.coverage.map(CoverageFile.init)
    try coverage?.add([])

    Process.blockStopSignals(includingTerminalSignals: true)
    Process.raiseDescriptorLimit()
    endProcessOnStopSignal()

    let upstreamClient = try UpstreamClient(setup) { Process.write("stubd: \($0)\n", to: .error) }
    let server = try StubServer(
        setup, on: NativeTransport.self, upstreamTransport: upstreamClient, output: StubServer.Output())
    defer { server.stop() }
    let runner = try makeRunner(of: command, on: server, flags: flags)

    var report = try runBlocking {
        defer { ProgressBar.clear() }
        let pipeline = TrialPipeline(plan: plan, runner: runner) { error in "\(error)" }
        return try await pipeline.report(progress: ProgressBar.show)
    }

    report.repeatCommand = { row in
        arguments.commandLine(without: flagsThatARepeatOmits, adding: ["--only", row.name.description])
    }
    try coverage?.add(report.coverage)
    if let baseline { report.apply(try baseline.compare(with: BaselineRun(of: report))) }

    Process.write(report.text, to: .output)
    for file in reportFiles {
        try file.write(report)
    }
    return report.passes
}

/// The flags that make no difference to what happens in one row.
private let flagsThatARepeatOmits: [String] = [
    "--report", "--only", "--shard", "--jobs", "--baseline", "--update-baseline", "--coverage",
]

private func baselineFile(of arguments: Arguments) -> BaselineFile? {
    guard let path = arguments.sweep.baseline else { return nil }
    let updateCommand = arguments.commandLine(
        without: ["--report", "--coverage", "--update-baseline"], adding: ["--update-baseline"])
    return BaselineFile(
        path: path, name: path, isUpdated: arguments.sweep.updatesBaseline, updateCommand: updateCommand)
}

/// Completes the plan of the flags with what the config says.
private func makePlan(flags: SweepFlags, setup: Setup) throws(StubError) -> TrialPlan {
    var plan = flags.plan

    plan.failures = try flags.failures(definedIn: setup)
    // A failure such as `offline` is an error that the Swift session throws by itself. A bad certificate has such an
    // error too, but it also works for a command, through a real TLS handshake.
    for failure in plan.failures where failure.urlErrorCode != nil && failure.badCertificate == nil {
        throw StubError(
            .invalidInput, "--failures: \(failure) only works through the Swift library's session; leave it out")
    }

    plan.hasForwarder = false
    plan.sharesBaseline = true
    plan.recordsCoverage = flags.coverage != nil
    plan.acceptances = setup.config.acceptances
    plan.seed = flags.seed ?? setup.config.seed
    if plan.jobs == nil {
        plan.jobs = DefaultJobs.whileIdle
        plan.jobsForHungRows = DefaultJobs.whileBusy
    }
    return plan
}

/// Opens the server's ports, and returns a runner that runs the command once for each row.
private func makeRunner(of command: SweptCommand, on server: StubServer, flags: SweepFlags) throws -> TrialRunner {
    let adminURL = try server.openPorts().url

    var callSetup = CallSetup()
    // Options that name no files give each sandbox the files that this process has loaded.
    callSetup.files = SandboxOptions()
    callSetup.deadline = flags.timeout

    let scheduler =
        if let jobs = flags.plan.jobs {
            RowScheduler(descriptors: .max, quickRows: jobs)
        } else {
            DefaultJobs.makeScheduler()
        }
    return TrialRunner(setup: callSetup, control: server, scheduler: scheduler) { setting in
        try await command.run(with: setting, adminURL: adminURL)
    }
}

/// Starts a thread that waits for a stop signal, and then kills the running commands and ends this process.
private func endProcessOnStopSignal() {
    DispatchQueue(label: "stubd.signals").async {
        let signal = Process.waitForStopSignal(includingTerminalSignals: true)
        ProgressBar.clear()
        ChildProcess.killAll()
        Process.write("stubd: the sweep was interrupted\n", to: .error)
        Process.endAtOnce(with: ExitCode.forSignal(signal))
    }
}

/// Runs async work, and blocks until it has ended.
///
/// stubd's `main` is not async, so that serving does not have to start the concurrency runtime.
private func runBlocking<Value: Sendable>(_ work: @escaping @Sendable () async throws -> Value) throws -> Value {
    let sharedResult: Locked<Result<Value, any Error>> = Locked(.failure(CancellationError()))
    let done = DispatchSemaphore(value: 0)
    Task.detached {
        let result = await Task(operation: work).result
        sharedResult.withLock { $0 = result }
        done.signal()
    }
    done.wait()

    let result = sharedResult.withLock { $0 }
    if case .failure(is CancellationError) = result {
        // A signal has interrupted the sweep. Its thread ends the process with the right code once it has killed the
        // commands, so this thread waits for good.
        done.wait()
    }
    return try result.get()
}
