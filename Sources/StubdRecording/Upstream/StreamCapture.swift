import StubdCore

/// Collects the items of a streamed answer with their timing. An item is a server-sent event or a line of JSON.
package struct StreamCapture: Sendable {
    /// A stream may never end, so its items are kept up to this size.
    package static let mostBytes: Int = 4 << 20

    private static let jsonLinesTypes: [String] = [
        "application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines",
        "application/stream+json",
    ]

    private let isEvents: Bool
    private var items: [StubPiece] = []
    private var unfinishedItem: [UInt8] = []
    private var isAtStartOfLine: Bool = true
    private var timeOfLastItem: Int = 0
    private var size: Int = 0

    /// Nil for an answer that is not such a stream.
    package init?(of head: StubResponse) {
        let type = MediaType.essence(head.headers["Content-Type"])
        isEvents = type == MediaType.events
        guard isEvents || Self.jsonLinesTypes.contains(type), head.contentEncoding == nil else {
            return nil
        }
    }

    package var isFull: Bool { size >= Self.mostBytes }

    /// - Parameter time: How long after the headers the bytes came.
    package mutating func append(_ bytes: [UInt8], at time: Duration) {
        guard !isFull else { return }

        size += bytes.count
        for byte in bytes {
            unfinishedItem.append(byte)
            if byte == UInt8(ascii: "\n") {
                // A blank line ends an event.
                if !isEvents || isAtStartOfLine { finishItem(at: time) }
                isAtStartOfLine = true
            } else if byte != UInt8(ascii: "\r") {
                isAtStartOfLine = false
            }
        }
    }

    /// Call it if the stream has come to its own end. Otherwise an unfinished item is left out.
    package mutating func end(at time: Duration) {
        if !unfinishedItem.isEmpty { finishItem(at: time) }
    }

    /// The answer that replays the stream, or nil if no item has come.
    package func answer(withHead head: StubResponse) -> StubResponse? {
        guard !items.isEmpty else { return nil }

        var answer = head
        answer.body = .pieces(items, interval: .zero)
        return answer
    }

    private mutating func finishItem(at time: Duration) {
        // Whole milliseconds are counted from the start, so that the rounding does not add up.
        let milliseconds = Int(time.inSeconds * 1000)
        let pause = milliseconds - timeOfLastItem
        items.append(.data(unfinishedItem, after: pause > 0 ? .milliseconds(pause) : nil))
        timeOfLastItem = milliseconds
        unfinishedItem = []
    }
}
