import StubdCore
import StubdEngine

/// The messages that a WebSocket has yet to send, in the order of their times.
///
/// Each batch has its own clock, so a slow feed does not hold up the reply to a message.
struct MessageSchedule {
    struct Item {
        let message: StubMessage
        let isReply: Bool
        let due: ContinuousClock.Instant
    }

    private var items: ArraySlice<Item> = []

    var count: Int { items.count }
    var nextDue: ContinuousClock.Instant? { items.first?.due }

    mutating func add(_ batch: WebSocketOutbox.Batch, at now: ContinuousClock.Instant) {
        var due = now
        for message in batch.messages {
            due += message.delay
            // Most messages belong at the end, so the search starts there.
            let position = items.lastIndex { $0.due <= due }.map { $0 + 1 } ?? items.startIndex
            items.insert(Item(message: message, isReply: batch.isReply, due: due), at: position)
        }
    }

    mutating func removeFirst(dueBy now: ContinuousClock.Instant) -> Item? {
        guard let first = items.first, first.due <= now else { return nil }
        // An empty slice would keep its storage, and with it every message that was sent.
        items = items.count == 1 ? [] : items.dropFirst()
        return first
    }
}
