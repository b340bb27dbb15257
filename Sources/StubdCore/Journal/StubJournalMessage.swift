/// One text or binary message of a WebSocket, in either direction.
///
/// ```swift
/// let message = try await stub.webSocket("GET /chat").waitForMessage(.contains("hello"))
/// #expect(message.text == "hello, Ann")
/// ```
public struct StubJournalMessage: Sendable, Hashable, CustomStringConvertible {
    /// Its place among the messages of all the sandbox's sockets since the last reset, from 1.
    public package(set) var number: Int = 0
    /// How long after the start of its sandbox it was received or sent.
    public package(set) var time: Duration = .zero
    /// False if stubd sent it.
    public let isFromClient: Bool
    /// False for a binary message.
    public let isText: Bool
    /// The content. Of a large message the journal keeps only the start, which is at most 1 MiB.
    public package(set) var bytes: [UInt8]
    /// The size of the whole message.
    public private(set) var size: Int
    /// Whether the client sent it after a failure had hit the socket, so that no real server would have got it.
    package var isLost: Bool = false

    package init(_ bytes: [UInt8], isText: Bool, isFromClient: Bool) {
        self.bytes = bytes
        self.isText = isText
        self.isFromClient = isFromClient
        size = bytes.count
    }

    /// The content of a text message, and nil for a binary one.
    public var text: String? { isText ? bytes.lossyText : nil }

    /// The direction and the start of the content, safe to print.
    public var description: String {
        let content = isText ? bytes.prefix(1000).lossyText.excerpt() : counted(size, "byte")
        return (isFromClient ? "client: " : "stubd: ") + content
    }

    var json: JSON {
        // A text that was cut inside a character is no longer UTF-8.
        let exactText = isText ? bytes.exactText : nil
        return .object([
            "number": .int(number),
            "time": .string(time.text),
            "from": .string(isFromClient ? "client" : "server"),
            "binary": .bool(!isText),
            "body": exactText.map(JSON.string),
            "base64": exactText == nil ? .string(Base64.encode(bytes)) : nil,
            "size": .int(size),
            "lost": .trueOrOmitted(isLost),
        ])
    }

    init(json: JSON) {
        let content = json["body"]?.string?.bytes ?? json["base64"]?.string.flatMap(Base64.decode)
        self.init(content ?? [], isText: json["binary"]?.bool != true, isFromClient: json["from"]?.string == "client")
        number = json["number"]?.int ?? 0
        time = json["time"]?.string.flatMap(Duration.init(text:)) ?? .zero
        size = json["size"]?.int ?? size
        isLost = json["lost"]?.bool ?? false
    }
}
