import StubdCore

/// Keeps the newest requests, up to a number of entries and a number of bytes, and exact counts of all requests.
///
/// Entries are numbered from 1, in the order in which their requests arrived.
package struct Journal: Sendable {
    private struct Slot {
        var entry: StubJournalEntry?
        /// The bytes that the entry counts toward the byte limit.
        var size: Int = 0
    }

    /// The most bytes that are kept of a body. A longer request body is cut, and a longer rule body is left out.
    package static let largestKeptBody: Int = 1 << 20
    /// The most that is kept of the body that a failure or a miss sends.
    static let largestKeptOtherBody: Int = 8 << 10

    /// A trial's journal has room for at least this many entries.
    private static let trialEntryLimit: Int = 100_000
    /// A trial's journal drops entries for their size only when they take this many times its byte limit.
    private static let trialByteFactor: Int = 8

    /// Whether it makes room by dropping bodies instead of entries. This is for a trial (one run of the code under test
    /// in a table or a sweep), whose judge must see every request. Entries are still dropped past the much higher
    /// limits that `trialEntryLimit` and `trialByteFactor` set.
    let keepsEveryRequest: Bool
    private let entryLimit: Int
    private let byteLimit: Int

    /// A ring buffer, so that dropping the oldest entry costs the same at any size.
    private var slots: [Slot] = []
    private var oldestSlot: Int = 0
    private var keptCount: Int = 0
    private var keptBytes: Int = 0
    /// How many of the oldest requests have lost their bodies to make room, or are gone.
    private var strippedCount: Int = 0

    /// How many requests have arrived, which is also the number of the newest entry.
    package private(set) var total: Int = 0
    /// How many messages have passed on WebSockets, which is also the number of the newest.
    private(set) var messageTotal: Int = 0
    private var missCount: Int = 0
    private var forcedCount: Int = 0

    package init(entryLimit: Int, byteLimit: Int, keepsEveryRequest: Bool = false) {
        self.entryLimit = keepsEveryRequest ? max(entryLimit, Self.trialEntryLimit) : entryLimit
        self.byteLimit = byteLimit
        self.keepsEveryRequest = keepsEveryRequest
    }

    /// The most that one request's body, or one socket's messages, may take.
    private var bytesPerRequest: Int { byteLimit / 4 }

    // MARK: Reading

    /// The counts, and every entry that is still kept.
    package var snapshot: StubJournal { summary(with: entries()) }

    /// How many of the oldest entries are no longer kept.
    package var dropped: Int { total - keptCount }

    /// An empty journal with the same limits.
    var emptied: Journal { Journal(entryLimit: entryLimit, byteLimit: byteLimit, keepsEveryRequest: keepsEveryRequest) }

    /// The entry with this number, if it is still kept.
    package subscript(number: Int) -> StubJournalEntry? {
        guard number >= 1, let slot = slot(ofEntry: number) else { return nil }
        return slots[slot].entry
    }

    /// The kept entries whose numbers are greater than `number`, oldest first.
    package func entries(after number: Int = 0) -> [StubJournalEntry] {
        let skippedCount = min(keptCount, max(number, dropped) - dropped)
        return (skippedCount..<keptCount).compactMap { slots[slot(atPosition: $0)].entry }
    }

    /// The journal's counts, together with the given entries.
    ///
    /// - Parameters:
    ///   - entries: The entries to list.
    ///   - withAnswers: Whether the entries keep the bodies of their rules' answers.
    ///   - wereMatched: Whether a request pattern chose the entries. An entry that has lost its body then counts as
    ///     dropped, since the pattern might have matched that body.
    func summary(with entries: [StubJournalEntry], withAnswers: Bool = false, wereMatched: Bool = false) -> StubJournal
    {
        var entries = entries
        if !withAnswers {
            for index in entries.indices {
                entries[index].ruleAnswer = entries[index].ruleAnswer?.withoutBody
            }
        }

        let droppedCount = wereMatched ? max(dropped, strippedCount) : dropped
        return StubJournal(
            total: total, misses: missCount, forced: forcedCount, dropped: droppedCount, entries: entries)
    }

    // MARK: Writing

    mutating func append(_ entry: consuming StubJournalEntry) {
        total += 1
        if !entry.isPlain, entry.miss != nil {
            missCount += 1
        }
        if entry.isForced {
            forcedCount += 1
        }

        if keptCount == slots.count, keptCount < entryLimit {
            growRing()
        }
        if keptCount == entryLimit, keptCount > 0 {
            dropOldest()
        }
        // With an entry limit of 0 there is no slot, and the journal only counts.
        guard keptCount < slots.count else { return }

        keptCount += 1
        store(consume entry, in: slot(atPosition: keptCount - 1))
        fitByteLimit()
    }

    /// Adds a message to the log of the WebSocket whose handshake has this number, if that entry is still kept.
    mutating func append(_ message: StubJournalMessage, toSocket number: Int, isReply: Bool) {
        messageTotal += 1
        var message = message
        message.number = messageTotal
        // One message takes at most half of its socket's share, so that it never pushes itself out.
        let sizeLimit = min(Self.largestKeptBody, bytesPerRequest / 2)
        if message.bytes.count > sizeLimit { message.bytes = Array(message.bytes.prefix(sizeLimit)) }

        change(entry: number) { [bytesPerRequest] entry in
            entry.changeSocketLog { log in
                log.count(message, isReply: isReply)
                log.keep(message, byteLimit: bytesPerRequest)
            }
        }
        fitByteLimit()
    }

    /// Changes an entry without copying it, if it is still kept. The change must not affect the journal's counts.
    mutating func change(entry number: Int, _ change: (inout StubJournalEntry) -> Void) {
        guard let slot = slot(ofEntry: number), var entry = slots[slot].entry.take() else { return }
        change(&entry)
        store(consume entry, in: slot)
    }

    /// Replaces the entry of the same number, to record what became of a request that was held or forwarded.
    mutating func replace(_ entry: StubJournalEntry) {
        if entry.miss != nil, self[entry.number]?.miss == nil {
            missCount += 1
        }
        if !entry.isForced, self[entry.number]?.isForced == true {
            forcedCount -= 1
        }
        if let slot = slot(ofEntry: entry.number) {
            store(entry, in: slot)
        }
    }

    /// Puts an entry in a slot. Its body is cut short to fit `bytesPerRequest`.
    private mutating func store(_ entry: consuming StubJournalEntry, in slot: Int) {
        let bodyLimit = min(Self.largestKeptBody, bytesPerRequest)
        if entry.request.body.count > bodyLimit {
            entry.request.body = Array(entry.body.prefix(bodyLimit))
        }

        let size = Self.size(of: entry)
        keptBytes += size - slots[slot].size
        slots[slot].size = size
        slots[slot].entry = consume entry
    }

    // MARK: The ring buffer

    /// - Parameter position: The place among the kept entries, where 0 is the oldest.
    private func slot(atPosition position: Int) -> Int { (oldestSlot + position) % slots.count }

    private func slot(ofEntry number: Int) -> Int? {
        let position = keptCount - 1 - (total - number)
        guard (0..<keptCount).contains(position) else { return nil }
        return slot(atPosition: position)
    }

    /// Adds at least one free slot to a full ring.
    private mutating func growRing() {
        // A ring wraps before it has its full size when the byte limit is reached before the entry limit. Only then
        // must the entries be put back in order.
        if oldestSlot > 0 {
            let inOrder = Array(slots[oldestSlot...] + slots[..<oldestSlot])
            slots = inOrder + Array(repeating: Slot(), count: keptCount)
            oldestSlot = 0
        }
        if keptCount == slots.count {
            slots.append(Slot())
        }
    }

    // MARK: Making room

    /// Keeps the newest of the rules' answers that fit the byte limit, and drops the bodies of the rest.
    ///
    /// Call it after a reload. A body that was shared with its rule is then kept alive by the journal alone.
    mutating func limitAnswersOfOldRules() {
        var keptAnswers: Set<ObjectIdentifier> = []
        var room = byteLimit
        for slot in (0..<keptCount).reversed().map(slot(atPosition:)) {
            guard let answer = slots[slot].entry?.ruleAnswer, answer.isSharedWithRule, let body = answer.body,
                !keptAnswers.contains(ObjectIdentifier(answer))
            else { continue }

            if body.count <= room {
                room -= body.count
                keptAnswers.insert(ObjectIdentifier(answer))
            } else {
                slots[slot].entry?.ruleAnswer = answer.withoutBody
            }
        }
    }

    private mutating func fitByteLimit() {
        if keepsEveryRequest {
            dropBodiesToFitByteLimit()
        } else {
            dropEntriesToFitByteLimit()
        }
    }

    private mutating func dropOldest() {
        keptBytes -= slots[oldestSlot].size
        slots[oldestSlot] = Slot()
        oldestSlot = slot(atPosition: 1)
        keptCount -= 1
    }

    private mutating func dropEntriesToFitByteLimit() {
        while keptCount > 0, keptBytes > byteLimit {
            dropOldest()
        }
    }

    /// Drops bodies, oldest first. Whole entries go only if the journal is still far over its limit after that.
    private mutating func dropBodiesToFitByteLimit() {
        while keptBytes > byteLimit, strippedCount < total {
            strippedCount += 1
            guard let slot = slot(ofEntry: strippedCount), var entry = slots[slot].entry else { continue }
            entry.request.body = []
            entry.otherAnswer = entry.otherAnswer?.withoutBody
            store(entry, in: slot)
        }

        while keptCount > 0, keptBytes / Self.trialByteFactor > max(byteLimit, Self.largestKeptBody) {
            dropOldest()
        }
    }

    /// About how many bytes the entry keeps in memory.
    private static func size(of entry: borrowing StubJournalEntry) -> Int {
        var size = entry.request.byteCount

        // A body that is shared with its rule takes no extra memory.
        if entry.isPlain, entry.ruleAnswer?.isSharedWithRule == true { return size }

        // A gate may have given another answer than the rule's, so the body of a request that met a gate always counts.
        if entry.gate != nil || entry.ruleAnswer?.isSharedWithRule == false {
            size += entry.ruleAnswer?.body?.count ?? 0
        }
        size += entry.otherAnswer?.body?.count ?? 0
        size += entry.webSocket?.keptBytes ?? 0

        if let miss = entry.miss {
            for difference in miss.nearest.flatMap(\.differences) {
                size += difference.utf8.count
            }
        }
        if let fields = entry.trialFacts?.fingerprint.fields {
            for (name, value) in fields {
                size += name.utf8.count + value.utf8.count
            }
        }
        return size
    }
}
