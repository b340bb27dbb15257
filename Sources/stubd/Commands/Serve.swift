import StubdCore
import StubdFormats
import StubdNative
import StubdPages
import StubdServer
import StubdWireMockAdmin

/// Serves until SIGINT or SIGTERM.
/// - Parameter makeObserver: Gets the loaded files and the log of warnings. It may return a closure, which then sees
///   each answer of an upstream.
func serve(_ arguments: Arguments, makeObserver: (Setup, Log) -> UpstreamSettings.Observer? = { _, _ in nil })
    throws(StubError)
{
    let setup = try loadFiles(arguments)
    Process.blockStopSignals()
    Process.raiseDescriptorLimit()

    let outputLog = Log(to: .output)
    let errorLog = Log(to: .error)
    let formatter = RequestFormatter(asJSON: arguments.logsJSON, inColour: Process.showsColour(.output))
    let logRequest: @Sendable (StubJournalEntry) -> Void = { outputLog.add(formatter.text(for: $0)) }
    let serverOutput = StubServer.Output(
        request: arguments.isQuiet ? nil : logRequest,
        warning: { errorLog.add("stubd: \($0)") })

    let upstreamClient = try UpstreamClient(setup, observer: makeObserver(setup, errorLog), warn: serverOutput.warning)
    let server = try StubServer(
        setup, on: NativeTransport.self, upstreamTransport: upstreamClient, output: serverOutput)
    defer {
        server.stop()
        upstreamClient?.waitForExchanges()
        outputLog.finish()
        errorLog.finish()
    }
    let ports = try openPorts(of: server, setup: setup, forcing: arguments.failure)

    let greeting = startupLines(arguments, setup: setup, ports: ports)
    outputLog.start(with: greeting.output)
    errorLog.start(with: greeting.errors)

    let watcher: FileWatcher? = FileWatcher(server, applyFlags: { arguments.apply(to: &$0) }, report: errorLog.add)
    Process.waitForStopSignal()
    watcher?.stop()
}

/// Opens the server's ports. The failure of `--fail` is forced first, so that no request gets past it.
func openPorts(of server: StubServer, setup: Setup, forcing failureName: String?) throws(StubError) -> DaemonPorts {
    if let failureName {
        let failure = try setup.rules.failure(named: failureName, by: "--fail")
        try server.force(ForcedFailure(failure), on: nil)
    }

    let pages = AdminPages(
        dashboard: { nonce in DashboardPage.html(nonce: nonce) },
        document: { fileName in Schema(fileName: fileName)?.text.bytes })
    return try server.openPorts(
        pages: pages, foreignAdmin: setup.config.servesWireMockAdmin ? WireMockAdmin(server) : nil)
}

/// Returns the first lines of standard output and of standard error.
private func startupLines(_ arguments: Arguments, setup: Setup, ports: DaemonPorts)
    -> (output: [String], errors: [String])
{
    var output = ["stubd listening on \(ports.url)"]
    var errors: [String] = []

    let summary = summaryLines(of: setup, ports: ports, forcedFailure: arguments.failure)
    if arguments.logsJSON {
        // After the first line, a reader of JSON lines must find nothing else on standard output.
        errors += summary
    } else {
        output += summary
    }

    if let token = ports.token {
        let credential = token == setup.config.token ? "the config's token" : "\"Authorization: Bearer \(token)\""
        errors.append("stubd: other machines can reach this daemon, so admin calls need \(credential)")
    }
    return (output, errors)
}

private func summaryLines(of setup: Setup, ports: DaemonPorts, forcedFailure: String?) -> [String] {
    let labelWidth = 10
    var lines: [String] = []
    func addLine(_ label: String, _ text: String) {
        lines.append("  \(label.padded(to: labelWidth)) \(text.printable)")
    }

    let reloadNote = setup.config.watchesFiles ? ", reloaded when saved" : ""
    addLine("rules", setup.summary + reloadNote)
    addLine("hosts", setup.rules.hosts.isEmpty ? "any" : shortList(of: setup.rules.hosts))
    for hostPort in ports.hostURLs {
        addLine("", "\(hostPort.host) on \(hostPort.url)")
    }
    for upstream in setup.config.upstreams {
        addLine("upstream", upstream.origin)
    }
    if let forcedFailure {
        addLine("forced", forcedFailure)
    }
    addLine("dashboard", ports.url + "/_stubd/")
    return lines
}
