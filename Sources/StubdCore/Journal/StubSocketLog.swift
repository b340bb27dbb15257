/// What has happened on one WebSocket. The journal keeps it with the socket's handshake.
///
/// ```swift
/// let handshake = try await stub.webSocket("GET /chat").waitForEnd()
/// #expect(handshake.webSocket?.closeCode == 1000)
/// ```
public struct StubSocketLog: Sendable {
    /// Who ended the socket. The raw value is that of `endedBy` in the admin API.
    package enum Ender: String, Sendable {
        case client
        /// The rule or a test closed it.
        case server
        case failure
        /// The client broke the protocol.
        case error
    }

    /// The newest messages of a socket are kept, up to this number.
    package static let messageLimit: Int = 1000

    /// How many messages stubd has sent. It stays exact when old messages make room for new ones.
    public private(set) var sentCount: Int = 0
    /// How many messages the client has sent.
    public private(set) var receivedCount: Int = 0
    /// How many pings the client has sent.
    public package(set) var pingCount: Int = 0
    /// The code of the first close frame of either side. It is nil if there was none, or if it had no code.
    public package(set) var closeCode: Int?
    /// The reason in that frame.
    public package(set) var closeReason: String = ""
    /// How many of the sent messages answered one of the client's.
    package private(set) var replyCount: Int = 0
    /// How many of the client's messages came after a failure.
    package private(set) var lostCount: Int = 0
    /// Nil while the socket works.
    package var ender: Ender?
    /// Whether its connection is gone, so that nothing more will be recorded.
    package var isFinished: Bool = false
    package private(set) var keptBytes: Int = 0
    package private(set) var keptMessages: ArraySlice<StubJournalMessage> = []
    /// The bytes of the messages that were dropped from `keptMessages`, and that its storage still holds.
    private var droppedSinceCopy: Int = 0

    package init() {}

    /// The newest messages in both directions, oldest first. There are at most 1,000.
    public var messages: [StubJournalMessage] { Array(keptMessages) }

    package mutating func count(_ message: StubJournalMessage, isReply: Bool) {
        if message.isFromClient {
            receivedCount += 1
        } else {
            sentCount += 1
        }
        if message.isLost { lostCount += 1 }
        if isReply { replyCount += 1 }
    }

    /// Adds a message, and drops the oldest ones that no longer fit.
    package mutating func keep(_ message: StubJournalMessage, byteLimit: Int) {
        keptMessages.append(message)
        keptBytes += Self.size(of: message)
        while keptMessages.count > Self.messageLimit || keptBytes > byteLimit, let oldest = keptMessages.popFirst() {
            keptBytes -= Self.size(of: oldest)
            droppedSinceCopy += Self.size(of: oldest)
        }

        // A slice keeps its dropped elements alive until it is copied.
        if droppedSinceCopy > keptBytes {
            keptMessages = ArraySlice(Array(keptMessages))
            droppedSinceCopy = 0
        }
    }

    /// The same log with only these messages.
    package func showing(_ messages: [StubJournalMessage]) -> StubSocketLog {
        var log = self
        log.keptMessages = messages[...]
        log.keptBytes = messages.reduce(0) { $0 + Self.size(of: $1) }
        return log
    }

    /// About how many bytes a message takes in memory.
    private static func size(of message: StubJournalMessage) -> Int {
        MemoryLayout<StubJournalMessage>.stride + message.bytes.count
    }

    /// Such as `2 sent, 1 received, closed by the client with 1000`. It is nil for a socket that has just opened.
    var summary: String? {
        guard sentCount + receivedCount > 0 || ender != nil else { return nil }

        var parts = ["\(sentCount) sent", "\(receivedCount) received"]
        let code = closeCode.map { " with \($0)" } ?? ""
        switch ender {
        case .client: parts.append("closed by the client" + code)
        case .server: parts.append("closed by stubd" + code)
        case .error: parts.append("closed\(code), since \(closeReason)")
        case .failure, nil: break
        }
        return parts.joined(separator: ", ")
    }

    var json: JSON {
        .object([
            "sent": .int(sentCount),
            "received": .int(receivedCount),
            "replies": .int(replyCount),
            "lost": .int(lostCount),
            "pings": .int(pingCount),
            "endedBy": .stringOrNull(ender?.rawValue),
            "finished": .bool(isFinished),
            "closeCode": closeCode.map(JSON.int),
            "closeReason": closeReason.isEmpty ? nil : .string(closeReason),
            "messages": .array(keptMessages.map(\.json)),
        ])
    }

    init(json: JSON) {
        sentCount = json["sent"]?.int ?? 0
        receivedCount = json["received"]?.int ?? 0
        replyCount = json["replies"]?.int ?? 0
        lostCount = json["lost"]?.int ?? 0
        pingCount = json["pings"]?.int ?? 0
        ender = json["endedBy"]?.string.flatMap(Ender.init(rawValue:))
        isFinished = json["finished"]?.bool ?? false
        closeCode = json["closeCode"]?.int
        closeReason = json["closeReason"]?.string ?? ""
        self = showing((json["messages"]?.items ?? []).map(StubJournalMessage.init(json:)))
    }
}
