import StubdCore
import StubdEngine

/// What the transport's thread and the event loop ask of a sandbox.
///
/// Those threads serve every sandbox. So they do only short work themselves, and do not wait for a sandbox that is busy.
extension Sandbox {
    // MARK: Requests

    /// Decides how to answer a request and records it, if that is quick. Otherwise it returns nil and changes nothing.
    func answerIfQuick(_ request: HTTPRequest, on connection: Connection) -> Answer? {
        var entry: StubJournalEntry?
        let answer: Answer? = state.ifFree { state in
            guard !state.isRefusing else { return nil }
            return state.answerIfQuick(request, on: connection, isLogged: log != nil, entry: &entry)
        }
        if let log, let entry { log(entry) }
        return answer
    }

    /// Has a worker decide how to answer a request, after the sandbox's earlier requests. The connection gets the answer.
    ///
    /// If a failure has closed the port or the sandbox is closed, the connection is interrupted instead. A request can then
    /// still arrive on a connection that was already open.
    /// - Parameter isFromAllowedOrigin: Whether stubd itself may answer the request, if it is a CORS preflight.
    func answerLater(_ request: HTTPRequest, isFromAllowedOrigin: Bool, on connection: Connection) {
        // The answer is delivered under the lock, so that it comes before any reply from a gate or an upstream.
        state.later { [self] state in
            guard !state.isRefusing else { return connection.interrupt() }

            if isFromAllowedOrigin, let reply = state.responder.preflight(request) {
                return connection.deliver(.respond(reply))
            }

            var entry: StubJournalEntry?
            let isLogged = log != nil
            let answer =
                state.answerIfQuick(request, on: connection, isLogged: isLogged, entry: &entry)
                ?? workers.withHeavyWorkPermit {
                    state.answer(request, on: connection, isLogged: isLogged, entry: &entry)
                }

            if case .forward(let pending) = answer {
                // A forwarded request is logged when its upstream has answered.
                let relay = UpstreamRelay(pending, in: self, on: connection)
                state.upstreamRelays[connection.id] = relay
                upstreamTransport?.send(pending.call, to: relay)
            } else if let log, let entry {
                log(entry)
            }
            connection.deliver(answer)
        }
    }

    /// Has a worker call `action` if a rule answers this gRPC call as it is so far.
    func ifAnsweredEarly(_ call: HTTPRequest, then action: @escaping @Sendable () -> Void) {
        state.later { [workers] state in
            let answeredPart = workers.withHeavyWorkPermit { state.responder.partAnsweredEarly(of: call) }
            if answeredPart != nil { action() }
        }
    }

    /// Records an unfinished gRPC call if no rule matches it. A bidirectional call with no rule never gets to its end,
    /// and would otherwise be no miss.
    func recordIfUnmatched(_ call: HTTPRequest, on connection: Connection) {
        state.later { [self] state in
            var entry: StubJournalEntry?
            workers.withHeavyWorkPermit {
                guard !state.isRefusing, !state.responder.hasRule(for: call) else { return }
                _ = state.answer(call, on: connection, isLogged: log != nil, entry: &entry)
            }
            if let log, let entry { log(entry) }
        }
    }

    /// The headers that let pages from `origin` read replies. Nil if the config does not allow the origin.
    func corsHeaders(allowing origin: String) -> StubHeaders? {
        files.cors.headers(allowing: origin)
    }

    /// If a bad certificate is forced on this TLS handshake, records the handshake and returns the kind of certificate.
    ///
    /// A handshake cannot be put off. So this waits for a busy sandbox, but only while a bad certificate is forced there.
    func failHandshakeIfForced(_ handshake: HTTPRequest, on connection: Connection) -> StubFailure.BadCertificate? {
        guard settings.withLock({ $0.mayFailHandshake }) else { return nil }

        let entry: StubJournalEntry? = state.withLock { state in
            let entry = state.responder.failHandshake(handshake, connection: connection.number, at: state.age)
            if let entry { state.notifyWatchers(of: entry) }
            return entry
        }
        guard let entry else { return nil }

        log?(entry)
        return entry.failure?.badCertificate
    }

    /// Records a request that was refused before any rule saw it.
    func record(_ entry: StubJournalEntry) {
        changeJournal { [log] state in
            var entry = entry
            entry.time = state.age
            state.responder.record(&entry)
            state.notifyWatchers(of: entry)
            log?(entry)
        }
    }

    // MARK: WebSockets

    /// Has a worker record what a client has sent and post the replies, and then calls `completion`.
    func replyLater(
        to events: [WebSocketEvent], on outbox: WebSocketOutbox, completion: @escaping @Sendable () -> Void
    ) {
        state.later { [workers] state in
            workers.withHeavyWorkPermit { state.record(events, on: outbox) }
            completion()
        }
    }

    /// Records events that need no reply.
    func record(_ events: [WebSocketEvent], on outbox: WebSocketOutbox) {
        changeJournal { $0.record(events, on: outbox) }
    }

    // MARK: Connections

    func add(_ connection: Connection) { state.soon { $0.openConnections[connection.id] = connection } }

    func recordClientLeft(_ connection: Connection) { changeJournal { $0.recordClientLeft(connection) } }

    func endHold(of connection: Connection) { changeJournal { $0.endHold(of: connection) } }

    func remove(_ connection: Connection) {
        changeJournal { state in
            state.endHold(of: connection)
            state.openConnections[connection.id] = nil
        }
    }

    /// A waiting search matches each changed entry, which can be slow. While a search waits, a worker makes the change.
    private func changeJournal(_ change: @escaping QueuedState<SandboxState>.Job) {
        state.soon(if: { !$0.hasWatchers }, change)
    }
}
