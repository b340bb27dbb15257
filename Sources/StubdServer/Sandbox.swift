#if os(Linux) || os(macOS)
import StubdCore
import StubdEngine
import StubdFormats

/// Added rules, a forced failure, a journal and connections, apart from all others. The main port has one too.
final class Sandbox: Sendable {
    private struct State {
        var responder: Responder
        var open: [Int: Connection] = [:]
        var held: Set<Int> = []
        var isRefusing: Bool = false
        var lastUse: ContinuousClock.Instant = .now
    }

    private struct Port {
        var listener: Listener?
        var isClosed: Bool = false
    }

    let keepsAlive: Bool
    let limits: Config.Limits
    let customFailures: [String]
    private let log: (@Sendable (StubJournalEntry) -> Void)?
    private let state: Locked<State>
    /// Taken before `state`, and never on the request path. The main port has no listener here.
    private let port: Locked<Port> = Locked(Port())

    init(rules: RuleSet, limits: Config.Limits, keepsAlive: Bool, log: (@Sendable (StubJournalEntry) -> Void)?) {
        self.keepsAlive = keepsAlive
        self.limits = limits
        self.log = log
        customFailures = rules.customFailures.map(\.name)
        let journal: Journal = Journal(entryLimit: limits.journalEntries, byteLimit: limits.journalBytes)
        state = Locked(State(responder: Responder(files: rules, journal: journal)))
    }

    // MARK: Traffic

    /// Nil if the request slipped in on an open connection while the port refuses.
    func answer(_ request: HTTPRequest, on connection: Connection) -> Reply? {
        let decision: (reply: Reply, entry: StubJournalEntry)? = state.withLock { state in
            guard !state.isRefusing else { return nil }
            let decision: (reply: Reply, entry: StubJournalEntry) = state.responder.answer(
                request, connection: connection.id)
            // Under the same lock as the journal, so that a reset which follows the entry finds the connection.
            if decision.reply.isHeld { state.held.insert(connection.id) }
            state.lastUse = .now
            return decision
        }
        if let decision { log?(decision.entry) }
        return decision?.reply
    }

    func refuse(_ request: HTTPRequest, ofSize size: Int, on connection: Connection) -> Reply {
        let reply: Reply = tooLargeReply(size)
        var entry: StubJournalEntry = StubJournalEntry(request: request, connection: connection.id)
        (entry.bodySize, entry.status) = (size, reply.status)
        state.withLock { $0.responder.record(&entry) }
        log?(entry)
        return reply
    }

    func tooLargeReply(_ size: Int) -> Reply {
        .error(
            413,
            "the body has \(size) bytes, and the limit is \(limits.bodyBytes); raise limits.bodyBytes in the config")
    }

    func opened(_ connection: Connection) { state.withLock { $0.open[connection.id] = connection } }

    func released(_ connection: Connection) {
        state.withLock { if $0.held.remove(connection.id) != nil { $0.lastUse = .now } }
    }

    func closed(_ connection: Connection) {
        released(connection)
        state.withLock { $0.open[connection.id] = nil }
    }

    // MARK: Control

    var idleSince: ContinuousClock.Instant { state.withLock { $0.held.isEmpty ? $0.lastUse : .now } }

    func withResponder<Result>(_ body: (inout Responder) throws(StubError) -> Result) throws(StubError) -> Result {
        try state.withLock { (state) throws(StubError) in
            state.lastUse = .now
            return try body(&state.responder)
        }
    }

    func own(_ listener: Listener) { port.withLock { $0.listener = listener } }

    func force(_ forced: ForcedFailure?) throws(StubError) {
        try port.withLock { (port) throws(StubError) in
            let refuses: Bool = forced?.failure == .noConnection
            guard !refuses || port.listener != nil else {
                throw StubError(
                    .invalidInput,
                    "\"no-connection\" would close the main port, and the admin API with it; "
                        + "force it on a sandbox, or use \"connection-drop\"")
            }
            guard !refuses || forced?.isNarrowed == false else {
                throw StubError(
                    .invalidInput,
                    "\"no-connection\" comes before any request, so it cannot be narrowed; "
                        + "leave out request, rule, skip and times, or use \"connection-drop\"")
            }
            try withResponder { (responder) throws(StubError) in try responder.force(forced) }
            if refuses { stopAnswering { port.listener?.refuse() } } else { try answerAgain(port) }
        }
    }

    func reset() throws(StubError) {
        try port.withLock { (port) throws(StubError) in
            state.withLock { state in
                state.responder.reset()
                for id in state.held { state.open[id]?.interrupt() }
            }
            try answerAgain(port)
        }
    }

    func close() {
        port.withLock { port in
            guard !port.isClosed else { return }
            stopAnswering { port.listener?.close() }
            port.listener.map { PortPool.shared.giveBack($0.port) }
            port = Port(isClosed: true)
        }
    }

    private func stopAnswering(closing closePort: () -> Void) {
        closePort()
        state.withLock { state in
            state.isRefusing = true
            for (id, connection) in state.open {
                if state.held.contains(id) { connection.interrupt() } else { connection.hangUp() }
            }
        }
    }

    private func answerAgain(_ port: Port) throws(StubError) {
        guard let listener = port.listener else { return }
        state.withLock { $0.isRefusing = false }
        do {
            try listener.listen()
        } catch {
            throw StubError(.unavailable, "cannot listen on port \(listener.port): \(error); make a new sandbox")
        }
    }
}
#endif
