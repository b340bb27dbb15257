/// A search of the journal: which requests to return, and how long to wait for them.
package struct JournalQuery: Sendable {
    /// The raw value is that of `webSocket` in the admin API.
    package enum SocketState: String, CaseIterable, Sendable {
        /// A test can send on it.
        case open
        /// Its connection is gone.
        case finished
    }

    /// The messages of clients that a search is for.
    package struct Messages: Sendable {
        /// Nil stands for any message.
        package var condition: StubText?
        /// Keeps only the messages whose number is higher than this.
        package var after: Int

        package init(condition: StubText?, after: Int) {
            self.condition = condition
            self.after = after
        }
    }

    package static let longestWait: Duration = .seconds(3600)

    /// Keeps only the requests that match.
    package var request: StubMatcher?
    /// Keeps only the requests whose number in the journal is higher than this.
    package var after: Int
    /// Keeps only the requests that this gate is holding. They come with their whole bodies.
    package var heldAt: String?
    /// If true, keeps only the requests whose client gave up.
    package var clientLeft: Bool
    /// Keeps only the handshakes whose WebSocket is in this state.
    package var socketState: SocketState?
    /// Keeps only the handshakes whose client has sent such a message. Each entry then shows only those messages, and
    /// `count` counts messages.
    package var messages: Messages?
    /// Whether each entry comes with the body of its rule's answer.
    package var withAnswers: Bool
    /// The search returns as soon as this many requests match, or else after `timeout`.
    package var count: Int
    package var timeout: Duration

    package init(
        request: StubMatcher? = nil, after: Int = 0, heldAt: String? = nil, clientLeft: Bool = false,
        withAnswers: Bool = false, count: Int = 1, timeout: Duration = .zero
    ) {
        self.request = request
        self.after = after
        self.heldAt = heldAt
        self.clientLeft = clientLeft
        self.withAnswers = withAnswers
        self.count = count
        self.timeout = min(max(timeout, .zero), Self.longestWait)
    }

    package func encoded() throws(StubError) -> JSON {
        .object([
            "request": try request?.encoded(),
            "after": .int(after),
            "heldAt": heldAt.map(JSON.string),
            "clientLeft": .bool(clientLeft),
            "webSocket": socketState.map { .string($0.rawValue) },
            "message": try messages?.condition?.encoded(),
            "afterMessage": messages.map { .int($0.after) },
            "withAnswers": .bool(withAnswers),
            "count": .int(count),
            "timeout": .string(timeout.text),
        ])
    }
}
