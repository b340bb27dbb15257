/// The requests that arrived, oldest first, and what became of each.
///
/// ```swift
/// let journal = try await stub.journal()
/// #expect(journal.misses == 0)
/// #expect(journal.entries.map(\.path) == ["/login", "/receipts"])
/// ```
public struct StubJournal: Sendable {
    private static let mostEntriesInMessage: Int = 20
    private static let mostBodyBytesInMessage: Int = 1000
    private static let mostSocketMessagesShown: Int = 10

    /// How many requests arrived. It stays exact when old entries make room for new ones.
    public let total: Int
    /// How many of them matched no rule.
    public let misses: Int
    /// How many of them got a forced failure, which is one that applies whatever the rules say.
    public let forced: Int
    /// How many of the oldest are no longer kept.
    public let dropped: Int
    /// The requests that are still kept, oldest first. After a search, it has only those that match.
    public let entries: [StubJournalEntry]

    package init(total: Int, misses: Int, forced: Int, dropped: Int, entries: [StubJournalEntry]) {
        self.total = total
        self.misses = misses
        self.forced = forced
        self.dropped = dropped
        self.entries = entries
    }

    /// A list of the requests that arrived, for the end of a message about an expected request that never came.
    package var arrivals: String {
        guard total > 0 else { return "no request arrived" }

        let shown = entries.prefix(Self.mostEntriesInMessage)
        var message = "\(counted(total, "request")) arrived:"
        for entry in shown {
            message += "\n  " + entry.description.split(separator: "\n").joined(separator: "\n  ")
            if !entry.body.isEmpty {
                message += "\n    body: \(entry.body.prefix(Self.mostBodyBytesInMessage).lossyText.excerpt())"
            }
            for socketMessage in entry.webSocket?.keptMessages.suffix(Self.mostSocketMessagesShown) ?? [] {
                message += "\n    \(socketMessage)"
            }
        }
        if total > shown.count {
            message += "\n  and \(total - shown.count) more"
        }
        return message
    }

    package var json: JSON {
        .object([
            "total": .int(total),
            "misses": .int(misses),
            "forced": .int(forced),
            "dropped": .int(dropped),
            "entries": .array(entries.map(\.json)),
        ])
    }

    package init?(json: JSON) {
        guard let total = json["total"]?.int,
            let misses = json["misses"]?.int,
            let forced = json["forced"]?.int,
            let dropped = json["dropped"]?.int,
            let items = json["entries"]?.items
        else { return nil }

        let entries = items.compactMap(StubJournalEntry.init(json:))
        guard entries.count == items.count else { return nil }
        self.init(total: total, misses: misses, forced: forced, dropped: dropped, entries: entries)
    }
}
