import StubdCore

/// The entries that a journal query has found so far. A query that waits is given each new entry as it arrives.
package struct JournalSearch: Sendable {
    package let query: JournalQuery
    private let pattern: RequestPattern?
    private let messageCondition: TextCondition?
    /// The matching entries, by their numbers.
    private var found: [Int: StubJournalEntry] = [:]
    /// The matching messages of each of those entries, if the query is for messages.
    private var foundMessages: [Int: [StubJournalMessage]] = [:]
    /// The number of the newest message that has been looked at, for each socket. It spares a second look.
    private var lastSeenMessages: [Int: Int] = [:]

    /// Starts with the requests that the responder has already seen.
    package init(_ query: JournalQuery, in responder: Responder) throws(StubError) {
        self.query = query
        if let request = query.request {
            pattern = try RequestPattern(request, context: responder.rules.context)
        } else {
            pattern = nil
        }
        if let condition = query.messages?.condition {
            messageCondition = try TextCondition(condition, context: responder.rules.context)
        } else {
            messageCondition = nil
        }

        for entry in try Self.candidates(for: query, in: responder) {
            consider(entry, in: responder)
        }
    }

    /// Whether considering one small request can take long.
    package var mayBeSlow: Bool { pattern?.mayBeSlow == true }

    /// Whether it has found as many requests or messages as the query waits for.
    package var isSatisfied: Bool {
        guard query.messages != nil else { return found.count >= query.count }
        return foundMessages.values.reduce(0) { $0 + $1.count } >= query.count
    }

    /// Updates the result with an entry that is new or has changed. One that no longer matches is taken out.
    package mutating func consider(_ entry: StubJournalEntry, in responder: Responder) {
        guard matches(entry, in: responder) else {
            found[entry.number] = nil
            foundMessages[entry.number] = nil
            return
        }
        guard query.messages != nil else {
            found[entry.number] = entry
            return
        }

        guard let log = entry.webSocket else { return }
        for message in newMatches(in: log, ofEntry: entry.number) {
            foundMessages[entry.number, default: []].append(message)
        }
        guard foundMessages[entry.number] != nil else { return }

        // Sharing the log's messages would make the journal copy them all for each new one.
        var withoutMessages = entry
        withoutMessages.extras.webSocket = log.showing([])
        found[entry.number] = withoutMessages
    }

    package func result(in responder: Responder) -> StubJournal {
        var entries = found.values.sorted { $0.number < $1.number }
        for index in entries.indices {
            guard let messages = foundMessages[entries[index].number] else { continue }
            entries[index].changeSocketLog { $0 = $0.showing(messages) }
        }
        return responder.journal.summary(with: entries, withAnswers: query.withAnswers, wereMatched: pattern != nil)
    }

    /// The client's messages that the query is for, among those that it has not looked at yet.
    private mutating func newMatches(in log: StubSocketLog, ofEntry number: Int) -> [StubJournalMessage] {
        let lastSeen = max(lastSeenMessages[number] ?? 0, query.messages?.after ?? 0)
        lastSeenMessages[number] = log.keptMessages.last?.number

        let unseen = log.keptMessages.reversed().prefix { $0.number > lastSeen }.reversed()
        return unseen.filter { $0.isFromClient && messageCondition?.matches($0.bytes) != false }
    }

    private static func candidates(for query: JournalQuery, in responder: Responder) throws(StubError)
        -> [StubJournalEntry]
    {
        guard let gate = query.heldAt else { return responder.journal.entries(after: query.after) }

        let heldRequests = responder.gates.requests(at: gate)
        if heldRequests.isEmpty {
            try responder.rules.requireGate(gate)
        }
        return heldRequests.map(\.entry)
    }

    private func matches(_ entry: StubJournalEntry, in responder: Responder) -> Bool {
        guard entry.number > query.after else { return false }
        if query.clientLeft {
            guard entry.clientLeft else { return false }
        }
        if let gate = query.heldAt {
            guard entry.gate == gate, responder.gates.heldRequests[entry.number] != nil else { return false }
        }
        switch query.socketState {
        case .open: guard responder.sockets[entry.number]?.isOpen == true else { return false }
        case .finished: guard entry.webSocket?.isFinished == true else { return false }
        case nil: break
        }
        guard let pattern else { return true }
        return pattern.matchesAsSent(responder.rules.view(of: entry.request))
    }
}
