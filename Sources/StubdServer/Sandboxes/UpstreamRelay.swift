import StubdCore
import StubdEngine

/// Takes one upstream's answer to the client's connection, and records it in the sandbox's journal.
final class UpstreamRelay: UpstreamReceiver {
    private struct State {
        var isCancelled: Bool = false
        /// Set once an answer has begun whose body is passed on as it comes.
        var body: LiveBody?
    }

    private let pending: PendingUpstreamRequest
    private let sandbox: Sandbox
    private let connection: Connection
    private let state: Locked<State> = Locked(State())

    init(_ pending: PendingUpstreamRequest, in sandbox: Sandbox, on connection: Connection) {
        self.pending = pending
        self.sandbox = sandbox
        self.connection = connection
    }

    var isCancelled: Bool { state.withLock { $0.isCancelled } }

    /// Call it when the client's request has ended, for whatever reason.
    func cancel() {
        state.withLock { state in
            state.isCancelled = true
            state.body?.cancel()
        }
    }

    func begin(_ head: StubResponse, length: Int?) {
        let body = LiveBody(length: length) { [connection] in connection.announceBody() }
        state.withLock { state in
            state.body = body
            if state.isCancelled { body.cancel() }
        }
        deliver { [pending] in $0.begin(pending, head: head, body: body) }
    }

    func pass(_ piece: [UInt8]) {
        state.withLock { $0.body }?.append(piece)
    }

    func finish(_ outcome: UpstreamOutcome) {
        if let body = state.withLock({ $0.body }) { return end(body, with: outcome) }

        switch outcome {
        case .answered(let response):
            deliver { [pending] in $0.finish(pending, with: .success(response)) }
        case .failed(let error):
            deliver { [pending] in $0.finish(pending, with: .failure(error)) }
        case .passedOn, .cancelled:
            sandbox.state.later { [self] state in
                if let entry = state.responder.currentEntry(of: pending) { sandbox.log?(entry) }
            }
        }
    }

    private func deliver(_ decide: @escaping @Sendable (inout Responder) -> Responder.LateReply) {
        sandbox.state.later { [self] state in
            let decision = decide(&state.responder)
            // After a reset, the entry is no longer in the journal, so no search may find it.
            if state.responder.isCurrent(pending) { state.notifyWatchers(of: decision.entry) }
            sandbox.log?(decision.entry)
            connection.deliver(decision.reply)
        }
    }

    private func end(_ body: LiveBody, with outcome: UpstreamOutcome) {
        sandbox.state.later { [self] state in
            if let entry = state.responder.end(pending, with: outcome) {
                state.notifyWatchers(of: entry)
                // The request was logged with its status. It is logged again only to say what went wrong after that.
                if entry.miss != nil { sandbox.log?(entry) }
            }

            if case .passedOn = outcome {
                body.end(isComplete: true)
            } else {
                body.end(isComplete: false)
            }
        }
    }
}
