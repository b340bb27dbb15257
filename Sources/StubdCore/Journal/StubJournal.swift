/// The requests that arrived, oldest first, and what became of each.
public struct StubJournal: Sendable {
    /// How many requests arrived. It stays exact when old entries make room for new ones.
    public let total: Int
    /// How many of them were misses.
    public let misses: Int
    /// How many of them got a forced failure.
    public let forced: Int
    /// The newest requests, or those of them that were asked for.
    public let entries: [StubJournalEntry]

    package init(total: Int, misses: Int, forced: Int, entries: [StubJournalEntry]) {
        self.total = total
        self.misses = misses
        self.forced = forced
        self.entries = entries
    }

    package var json: JSON {
        .object([
            "total": .int(total), "misses": .int(misses), "forced": .int(forced),
            "entries": .array(entries.map(\.json)),
        ])
    }

    package init?(json: JSON) {
        guard let total = json["total"]?.int, let misses = json["misses"]?.int, let forced = json["forced"]?.int,
            let items = json["entries"]?.items
        else { return nil }
        self.init(total: total, misses: misses, forced: forced, entries: items.compactMap(StubJournalEntry.init(json:)))
        if entries.count != items.count { return nil }
    }
}
