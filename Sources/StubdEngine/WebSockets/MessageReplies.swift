import StubdCore

/// The `replies` of a rule's WebSocket, ready to match messages.
final class MessageReplies: Sendable {
    private let replies: [(condition: TextCondition?, messages: [StubMessage])]
    private let template: ResponseTemplate?

    init(_ sources: [StubMessageReply], template: ResponseTemplate?, context: WorkContext) throws(StubError) {
        self.template = template
        replies = try sources.map { (source) throws(StubError) in
            guard let condition = source.condition else { return (nil, source.messages) }
            return (try TextCondition(condition, context: context), source.messages)
        }
    }

    /// What the first reply whose condition holds sends, or nothing if there is no such reply.
    ///
    /// - Parameters:
    ///   - view: The socket's handshake, with the message as its body.
    ///   - now: The milliseconds since 1970, for templates.
    ///   - random: The random numbers for templates.
    func messages(answering view: RequestView, now: Int, random: SeededRandom) throws(StubError) -> [StubMessage] {
        guard let reply = replies.first(where: { $0.condition?.matchesBody(of: view) ?? true }) else { return [] }
        guard let template else { return reply.messages }
        return try template.render(reply.messages, for: view, now: now, random: random)
    }
}
