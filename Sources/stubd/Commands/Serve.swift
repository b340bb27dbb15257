#if os(Linux) || os(macOS)
import StubdCore
import StubdFormats
import StubdServer

/// Serves until SIGINT or SIGTERM.
func serve(_ arguments: Arguments) throws(StubError) {
    var setup: Setup = try loadFiles(arguments)
    setup.config.port = arguments.port ?? setup.config.port
    setup.config.bind = arguments.bind ?? setup.config.bind

    Process.holdStopSignals()
    Process.raiseDescriptorLimit()
    let output: Log = Log(to: .output)
    let errors: Log = Log(to: .error)
    let logRequest: @Sendable (StubJournalEntry) -> Void = { output.add($0.description) }
    let server: StubServer = try StubServer(
        setup,
        output: StubServer.Output(
            request: arguments.isQuiet ? nil : logRequest, warning: { errors.add("stubd: \($0)") }))
    defer {
        server.stop()
        output.finish()
        errors.finish()
    }
    if let failure = arguments.failure {
        if let problem = failure.unknownName(custom: setup.rules.customFailures.map(\.name)) {
            throw StubError(.invalidInput, "--fail: \(problem)")
        }
        try server.force(ForcedFailure(failure), on: nil)
    }

    let ports: DaemonPorts = try server.openPorts()
    output.start(
        with: ["stubd listening on \(ports.url)"]
            + (arguments.isQuiet ? [] : ports.hostURLs.map { "  \($0.host) on \($0.url)" }))
    if let token = ports.token {
        let source: String = token == setup.config.token ? "the config's token" : "\"Authorization: Bearer \(token)\""
        errors.start(with: ["stubd: other machines can reach this daemon, so admin calls need \(source)"])
    } else {
        errors.start(with: [])
    }
    Process.waitForStopSignal()
}
#endif
