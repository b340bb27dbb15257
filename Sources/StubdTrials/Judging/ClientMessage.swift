import StubdCore

/// A message of a WebSocket's client, as the judge compares it with those of other runs.
struct ClientMessage: Hashable {
    private static let heartbeatWords: Set<String> = ["heartbeat", "hb", "keepalive", "ping", "pong"]
    /// No heartbeat is longer than this.
    private static let longestHeartbeat: Int = 200

    /// A JSON object is without its `id`, since a client numbers a request anew when it sends that again.
    let content: [UInt8]

    init(_ message: StubJournalMessage) {
        if message.isText, let members = (try? JSON.parse(message.bytes))?.members {
            content = JSON(.object(members.filter { $0.key != "id" })).bytes
        } else {
            content = message.bytes
        }
    }

    var withoutDigits: [UInt8] { content.filter { !$0.isDigit } }

    /// Whether it seems to be sent on a timer, so that a sound client need not send it again.
    var isHeartbeat: Bool {
        guard content.count <= Self.longestHeartbeat else { return false }
        let words = content.lossyText.lowercased().split { !$0.isLetter }
        return words.contains { Self.heartbeatWords.contains(String($0)) }
    }
}
