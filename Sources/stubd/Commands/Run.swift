import StubdCore
import StubdFormats
import StubdNative
import StubdServer

/// Starts a daemon, by default on a free port, and runs a command against it. Returns the code to exit with.
func run(_ arguments: Arguments) throws -> Int32 {
    let setup = try loadFiles(arguments)
    let environment = try ClientEnvironment()
    let executable = try environment.executable(named: arguments.program.first ?? "")

    // This blocks signals, so it must come before the log and the server start their threads.
    let child = ForegroundProcess()
    Process.raiseDescriptorLimit()

    let misses = Locked(MissSummary())
    let errorLog = Log(to: .error)
    errorLog.start(with: [])
    let serverOutput = StubServer.Output(
        request: { entry in
            guard entry.miss != nil else { return }
            misses.withLock { $0.add(entry) }
        },
        warning: { errorLog.add("stubd: \($0)") })

    let upstreamClient = try UpstreamClient(setup, warn: serverOutput.warning)
    let server = try StubServer(
        setup, on: NativeTransport.self, upstreamTransport: upstreamClient, output: serverOutput)
    defer { server.stop() }
    let url = try openPorts(of: server, setup: setup, forcing: arguments.failure).url
    let watcher: FileWatcher? = FileWatcher(server, applyFlags: { arguments.apply(to: &$0) }, report: errorLog.add)

    let variables = environment.entries(url: url, adminURL: url)
    let exitCode = try child.run(executable, arguments: arguments.program, environment: variables)

    // The server stops first, so that the summary has every miss and is the last thing printed.
    watcher?.stop()
    server.stop()
    errorLog.finish()
    let summary = misses.withLock { $0 }
    Process.write(summary.text, to: .error)

    if exitCode == 0, arguments.isStrict, summary.total > 0 {
        return ExitCode.failure
    }
    return exitCode
}
