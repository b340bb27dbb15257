/// What a WebSocket answers to those of the client's messages that meet a condition.
///
/// ```swift
/// let chat = StubResponse.webSocket(replies: [
///     .on("ping", send: ["pong"]),
///     .on(.jsonPath("$.type", "leave"), send: [.close()]),
/// ])
/// ```
public struct StubMessageReply: Sendable, Hashable {
    /// Nil stands for every message.
    package let condition: StubText?
    package var messages: [StubMessage]

    package init(condition: StubText?, messages: [StubMessage]) {
        self.condition = condition
        self.messages = messages
    }

    /// Answers each message that meets the condition, unless an earlier reply does.
    public static func on(_ message: StubText, send messages: [StubMessage]) -> StubMessageReply {
        StubMessageReply(condition: message, messages: messages)
    }

    /// Answers each message that no earlier reply answers.
    public static func onAnyMessage(send messages: [StubMessage]) -> StubMessageReply {
        StubMessageReply(condition: nil, messages: messages)
    }
}
