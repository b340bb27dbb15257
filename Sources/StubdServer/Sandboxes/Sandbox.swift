import StubdCore
import StubdEngine
import StubdFormats

/// An isolated set of added rules, forced failure, journal and connections. Each test gets one on a port of its own.
///
/// The daemon's main port is served by a sandbox too. A sandbox's `Responder` decides what each request gets, and this
/// type adds the locks, the port and the connections.
final class Sandbox: Sendable {
    /// The port that the sandbox owns. The main sandbox has no listener here, since the server owns its ports.
    private struct Port {
        var listener: Listener?
        var isClosed: Bool = false
    }

    /// What others must know at once, even while the sandbox is busy. It is a copy of parts of `state`.
    struct Settings {
        let files: RuleSet
        let mayFailHandshake: Bool

        init(of responder: Responder) {
            files = responder.rules.files
            mayFailHandshake = responder.forcedFailure?.includesBadCertificate == true
        }
    }

    private static let deletedError: StubError = StubError(.notFound, "the sandbox was deleted during the wait")
    /// A client that only half-closed still reads this. An empty result would look like a wait that ran to its end.
    private static let clientLeftError: StubError = StubError(
        .invalidInput, "the wait ended early, because the client closed its side of the connection; keep it open")

    let keepsAlive: Bool
    let prefersHTTP2: Bool
    let limits: Config.Limits
    /// Further host names that stand for stubd itself.
    let aliases: Set<String>
    /// Whether its rule files are the daemon's, so that a reload replaces them.
    let usesDaemonFiles: Bool
    /// When it was made, in milliseconds since 1970.
    let start: Int = WallClock.milliseconds()
    let upstreamTransport: (any UpstreamTransport)?
    let log: (@Sendable (StubJournalEntry) -> Void)?
    let workers: WorkerPool
    let state: QueuedState<SandboxState>
    let settings: Locked<Settings>
    /// Code that needs both locks takes this one before `state`. Serving a request never takes it.
    private let port: Locked<Port> = Locked(Port())

    init(
        rules: RuleSet, usesDaemonFiles: Bool, config: Config, keepsAlive: Bool, isTrial: Bool = false,
        upstreams: [Upstream], upstreamTransport: (any UpstreamTransport)?, workers: WorkerPool,
        log: (@Sendable (StubJournalEntry) -> Void)?
    ) {
        self.workers = workers
        self.upstreamTransport = upstreamTransport
        self.keepsAlive = keepsAlive
        prefersHTTP2 = config.prefersHTTP2
        limits = config.limits
        aliases = config.aliases
        self.log = log
        self.usesDaemonFiles = usesDaemonFiles

        let journal = Journal(
            entryLimit: limits.journalEntries, byteLimit: limits.journalBytes, keepsEveryRequest: isTrial)
        var responder = Responder(files: rules, journal: journal, clock: WallClock.milliseconds)
        responder.upstreams = upstreamTransport == nil ? [] : upstreams
        settings = Locked(Settings(of: responder))
        state = QueuedState(SandboxState(responder: responder), workers: workers)
    }

    // MARK: Control

    /// The names of the failures that the config defines.
    var customFailures: [String] { files.customFailures.map(\.name) }

    var files: RuleSet { settings.withLock { $0.files } }
    var context: WorkContext { files.context }
    var portNumber: Int? { port.withLock { $0.listener?.port } }
    /// A sandbox that is too busy to tell is in use.
    var idleSince: ContinuousClock.Instant { state.ifFree { $0.idleSince } ?? .now }

    /// Checks values that were made in Swift against this sandbox's failures and limits.
    var validator: RuleValidator {
        let context = context
        return RuleValidator(
            customFailures: customFailures, checks: context.syntaxChecks, jsonDepthLimit: context.limits.jsonDepth)
    }

    /// A copy of the responder, which can be read slowly without holding up requests. Taking it counts as use.
    var responder: Responder { withResponder { $0 } }

    /// Runs `body` under the sandbox's lock. This counts as use, so it postpones the sandbox's expiry.
    func withResponder<Value, Failure>(_ body: (inout Responder) throws(Failure) -> Value) throws(Failure) -> Value {
        try state.withLock { (state) throws(Failure) in
            state.lastUse = .now
            defer { publishSettings(of: state.responder) }
            return try body(&state.responder)
        }
    }

    /// Switches to the rules of the reloaded files. This does not count as use.
    func replaceFiles(_ mapping: ReloadMapping) {
        state.withLock { state in
            state.responder.replaceFiles(mapping)
            publishSettings(of: state.responder)
        }
    }

    private func publishSettings(of responder: Responder) {
        settings.withLock { $0 = Settings(of: responder) }
    }

    /// If the request meets a failure that the client raises without connecting, such as `offline`, records the request
    /// and returns the failure's `URLError` code. Otherwise it changes nothing.
    func failWithURLError(_ request: HTTPRequest) -> Int? {
        state.withLock { state in
            guard !state.isRefusing else { return nil }
            guard let entry = state.responder.answerIfAtOnce(request, at: state.age)?.entry else { return nil }
            state.notifyWatchers(of: entry)
            return entry.failure?.urlErrorCode
        }
    }

    func operate(_ command: GateCommand) throws(StubError) {
        let releasedEntries = try state.withLock { (state) throws(StubError) in try state.operate(command) }
        for entry in releasedEntries { log?(entry) }
    }

    /// Searches the journal, and waits up to the query's timeout for enough requests to match.
    ///
    /// Unless this throws, `completion` is called exactly once. It may be called under the sandbox's lock.
    /// - Parameter client: The connection of an admin call. The wait ends early if its client leaves.
    func search(
        _ query: JournalQuery, for client: Connection? = nil, timers loop: EventLoop,
        completion: @escaping SandboxState.SearchCompletion
    ) throws(StubError) {
        func startTimer(watcherID: Int) -> @Sendable () -> Void {
            let timer = loop.at(.now + query.timeout) {
                self.state.later { $0.finishWatcher(watcherID) }
            }
            client?.whenClientLeaves(duringWaitOf: query.timeout) {
                self.state.later { $0.finishWatcher(watcherID, failing: Self.clientLeftError) }
            }
            return { loop.cancel(timer) }
        }

        try port.withLock { (port) throws(StubError) in
            guard !port.isClosed else { throw Self.deletedError }
            try state.withLock { (state) throws(StubError) in
                state.lastUse = .now
                let search = try JournalSearch(query, in: state.responder)
                if search.isSatisfied || query.timeout == .zero {
                    completion(.success(search.result(in: state.responder)))
                } else {
                    state.addWatcher(for: search, startTimer: startTimer, completion: completion)
                }
            }
        }
    }

    /// Takes ownership of the listener on the sandbox's port.
    func adopt(_ listener: Listener) { port.withLock { $0.listener = listener } }

    /// Forces a failure, or clears it for nil. The port then listens, unless the failure is one that closes it.
    func force(_ forced: ForcedFailure?) throws(StubError) {
        try port.withLock { (port) throws(StubError) in
            // The config may define a failure of its own under the name `connect-timeout`.
            guard let forced, StubFailure(forced.failure.name, custom: customFailures).closesPort else {
                try withResponder { (responder) throws(StubError) in try responder.force(forced) }
                return try startAnswering(on: port)
            }

            let name = forced.failure.name.quoted
            let alternative = forced.failure.stalls ? "\"timeout\"" : "\"connection-drop\""
            guard let listener = port.listener else {
                throw StubError(
                    .invalidInput,
                    "\(name) would close the main port, and the admin API with it; "
                        + "force it on a sandbox, or use \(alternative)")
            }
            guard !forced.isNarrowed else {
                throw StubError(
                    .invalidInput,
                    "\(name) comes before any request, so it cannot be narrowed; "
                        + "leave out request, rule, host, skip and times, or use \(alternative)")
            }

            try withResponder { (responder) throws(StubError) in try responder.force(forced) }
            defer { stopAnswering() }
            do throws(SystemError) {
                if forced.failure.stalls { try listener.ignoreClients() } else { listener.refuse() }
            } catch {
                throw StubError(.unavailable, "cannot hold port \(listener.port) for \(name): \(error)")
            }
        }
    }

    /// Resets the responder, and ends the requests and the searches that are waiting. The port then listens again, if
    /// a failure had closed it.
    func reset() throws(StubError) {
        try port.withLock { (port) throws(StubError) in
            state.withLock { state in
                state.responder.reset()
                publishSettings(of: state.responder)
                state.interruptHeldConnections()
                state.failWatchers(StubError(.notFound, "the sandbox was reset during the wait"))
            }
            try startAnswering(on: port)
        }
    }

    /// Closes the port and every connection for good. It is safe to call twice.
    func close() {
        port.withLock { port in
            guard !port.isClosed else { return }
            port.listener?.close()
            stopAnswering()
            state.withLock { $0.failWatchers(Self.deletedError) }
            if let listener = port.listener { PortPool.shared.giveBack(listener.port) }
            port = Port(isClosed: true)
        }
    }

    /// Ends the open connections. Stop the listener first, so that no new one comes in afterwards.
    private func stopAnswering() {
        state.withLock { state in
            state.isRefusing = true
            state.interruptHeldConnections()
            state.hangUpIdleConnections()
        }
    }

    private func startAnswering(on port: Port) throws(StubError) {
        guard let listener = port.listener else { return }
        state.withLock { $0.isRefusing = false }
        do {
            try listener.listen()
        } catch {
            throw StubError(.unavailable, "cannot listen on port \(listener.port): \(error); make a new sandbox")
        }
    }
}

extension ForcedFailure {
    fileprivate var includesBadCertificate: Bool {
        failure.badCertificate != nil || second.contains(where: \.includesBadCertificate)
    }
}
