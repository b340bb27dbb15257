import StubdCore

/// The entries that a journal query has found so far. A query that waits is given each new entry as it arrives.
package struct JournalSearch: Sendable {
    package let query: JournalQuery
    private let pattern: RequestPattern?
    private let messageCondition: TextCondition?
    /// The matching entries, by their numbers.
    private var found: [Int: StubJournalEntry] = [:]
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

    /// Whether it has found as many requests as the query waits for.
    package var isSatisfied: Bool { query.tally(of: found.values) >= query.count }

    /// Updates the result with an entry that is new or has changed. One that no longer matches is taken out.
    package mutating func consider(_ entry: StubJournalEntry, in responder: Responder) {
        guard matches(entry, in: responder) else {
            found[entry.number] = nil
            return
        }
        found[entry.number] = query.messages == nil ? entry : keepingOnlyMatchingMessages(of: entry)
    }

    /// The entry with only those of the client's messages that the query is for, or nil if there are none.
    private mutating func keepingOnlyMatchingMessages(of entry: StubJournalEntry) -> StubJournalEntry? {
        guard let log = entry.webSocket else { return nil }

        let lastSeen = max(lastSeenMessages[entry.number] ?? 0, query.messages?.after ?? 0)
        lastSeenMessages[entry.number] = log.keptMessages.last?.number
        let unseen = log.keptMessages.reversed().prefix { $0.number > lastSeen }.reversed()
        let newMatches = unseen.filter { $0.isFromClient && messageCondition?.matches($0.bytes) != false }

        let allMatches = (found[entry.number]?.webSocket?.messages ?? []) + newMatches
        guard !allMatches.isEmpty else { return nil }

        var result = entry
        result.extras.webSocket = log.showing(allMatches)
        return result
    }

    package func result(in responder: Responder) -> StubJournal {
        let entries = found.values.sorted { $0.number < $1.number }
        return responder.journal.summary(with: entries, withAnswers: query.withAnswers, wereMatched: pattern != nil)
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
