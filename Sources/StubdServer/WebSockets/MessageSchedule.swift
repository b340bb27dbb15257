import StubdCore
import StubdEngine

/// The messages that a WebSocket has yet to send, in the order of their times.
///
/// Each batch has its own clock, so a slow feed does not hold up the reply to a message.
struct MessageSchedule {
    struct Item {
        let message: StubMessage
        let isReply: Bool
    }

    /// An allowance for what an item takes besides its message's content.
    private static let overheadPerItem: Int = 128

    private var times: TimerQueue = TimerQueue()
    /// By their tokens in `times`.
    private var items: [UInt64: Item] = [:]
    private var lastToken: UInt64 = 0
    /// About how much memory the replies take. Unlike other messages, a client can cause any number of them.
    private(set) var replyBytes: Int = 0

    var nextDue: ContinuousClock.Instant? { times.earliest }

    /// Returns the time at which the last of the messages is due.
    mutating func add(_ batch: WebSocketOutbox.Batch, at now: ContinuousClock.Instant) -> ContinuousClock.Instant {
        var due = now
        for message in batch.messages {
            due += message.delay
            lastToken += 1
            times.insert(TimerQueue.Timer(deadline: due, token: lastToken))
            items[lastToken] = Item(message: message, isReply: batch.isReply)
            if batch.isReply { replyBytes += message.size + Self.overheadPerItem }
        }
        return due
    }

    mutating func removeFirst(dueBy now: ContinuousClock.Instant) -> Item? {
        guard let token = times.removeFirst(dueBy: now), let item = items.removeValue(forKey: token) else { return nil }
        if item.isReply { replyBytes -= item.message.size + Self.overheadPerItem }
        // An idle socket is to keep no storage.
        if items.isEmpty { self = MessageSchedule() }
        return item
    }
}
