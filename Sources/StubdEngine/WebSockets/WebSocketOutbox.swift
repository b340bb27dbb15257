import StubdCore

/// What is to be sent on one WebSocket. The engine posts to it, and the server takes from it on another thread.
///
/// It exists from the moment that the handshake is decided. So a test that has seen the handshake in the journal can
/// send at once, even if the client has not got its 101 yet.
package final class WebSocketOutbox: Sendable {
    /// Messages that are sent in order. Their delays count from the time at which the server takes them.
    package struct Batch: Sendable {
        package let messages: [StubMessage]
        /// Whether they answer a message of the client's.
        package let isReply: Bool
    }

    private struct State {
        var batches: [Batch] = []
        var onPost: (@Sendable () -> Void)?
    }

    /// The number of the handshake in the journal.
    package let requestNumber: Int
    private let state: Locked<State> = Locked(State())

    init(requestNumber: Int) { self.requestNumber = requestNumber }

    /// Has `action` called after each later post.
    package func whenPosted(_ action: @escaping @Sendable () -> Void) { state.withLock { $0.onPost = action } }

    package func takeAll() -> [Batch] {
        state.withLock { state in
            defer { state.batches = [] }
            return state.batches
        }
    }

    func post(_ messages: [StubMessage], isReply: Bool = false) {
        guard !messages.isEmpty else { return }
        let onPost = state.withLock { state in
            state.batches.append(Batch(messages: messages, isReply: isReply))
            return state.onPost
        }
        onPost?()
    }
}
