/// The requests that arrived, oldest first, and what became of each.
public struct StubJournal: Sendable {
    /// How many requests arrived. It stays exact when old entries make room for new ones.
    public let total: Int
    /// How many of them were misses.
    public let misses: Int
    /// How many of them got a forced failure.
    public let forced: Int
    /// How many of the oldest are no longer kept.
    public let dropped: Int
    /// The newest requests, or those of them that were asked for.
    public let entries: [StubJournalEntry]

    package init(total: Int, misses: Int, forced: Int, dropped: Int, entries: [StubJournalEntry]) {
        self.dropped = dropped
        self.total = total
        self.misses = misses
        self.forced = forced
        self.entries = entries
    }

    /// What arrived, for the end of a message about what did not.
    package var arrivals: String {
        guard total > 0 else { return "no request arrived" }
        let shown: ArraySlice<StubJournalEntry> = entries.prefix(20)
        let lines: [String] = shown.map { entry in
            let body: String = entry.body.isEmpty ? "" : "\n    body: \(entry.body.prefix(1000).lossyText.excerpt())"
            return "\n  " + entry.description.split(separator: "\n").joined(separator: "\n  ") + body
        }
        return "\(counted(total, "request")) arrived:\(lines.joined())"
            + (total > shown.count ? "\n  and \(total - shown.count) more" : "")
    }

    package var json: JSON {
        .object([
            "total": .int(total), "misses": .int(misses), "forced": .int(forced), "dropped": .int(dropped),
            "entries": .array(entries.map(\.json)),
        ])
    }

    package init?(json: JSON) {
        guard let total = json["total"]?.int, let misses = json["misses"]?.int, let forced = json["forced"]?.int,
            let dropped = json["dropped"]?.int, let items = json["entries"]?.items
        else { return nil }
        self.init(
            total: total, misses: misses, forced: forced, dropped: dropped,
            entries: items.compactMap(StubJournalEntry.init(json:)))
        if entries.count != items.count { return nil }
    }
}
