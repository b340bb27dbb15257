/// What a test sends on open WebSockets. It goes to all of a sandbox's, unless `request` or `number` narrows it.
package struct WebSocketCommand: Sendable {
    /// The admin API has a route for each. `close` and `drop` are short for sending one such message.
    package enum Verb: String, CaseIterable, Sendable {
        case send, close, drop
    }

    package var messages: [StubMessage]
    /// Narrows it to the sockets whose handshake matches.
    package var request: StubMatcher?
    /// Narrows it to the socket whose handshake has this number in the journal.
    package var number: Int?

    package init(messages: [StubMessage], request: StubMatcher? = nil, number: Int? = nil) {
        self.messages = messages
        self.request = request
        self.number = number
    }

    package func encoded() throws(StubError) -> JSON {
        .object([
            "messages": .array(try messages.encoded()),
            "request": try request?.encoded(),
            "number": number.map(JSON.int),
        ])
    }
}
