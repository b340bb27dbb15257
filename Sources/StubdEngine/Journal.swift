#if os(Linux) || os(macOS)
import StubdCore

/// The newest requests, within a number of entries and of bytes, and exact counts of all of them.
package struct Journal: Sendable {
    private static let largestKeptBody: Int = 1 << 20

    private let entryLimit: Int
    private let byteLimit: Int
    /// Dropped entries become nil and are cut off in bulk, so that making room costs the same at any size.
    private var slots: [StubJournalEntry?] = []
    private var oldest: Int = 0
    private var bytes: Int = 0
    private(set) var total: Int = 0
    private(set) var misses: Int = 0
    private(set) var forced: Int = 0

    package init(entryLimit: Int, byteLimit: Int) {
        self.entryLimit = entryLimit
        self.byteLimit = byteLimit
    }

    var entries: [StubJournalEntry] { slots.compactMap { $0 } }
    var emptied: Journal { Journal(entryLimit: entryLimit, byteLimit: byteLimit) }

    mutating func append(_ entry: inout StubJournalEntry) {
        total += 1
        if entry.miss != nil { misses += 1 }
        if entry.isForced { forced += 1 }
        entry.number = total
        let bodyLimit: Int = min(Self.largestKeptBody, byteLimit / 4)
        if entry.body.count > bodyLimit { entry.request.body = Array(entry.body.prefix(bodyLimit)) }

        slots.append(entry)
        bytes += Self.size(of: entry)
        while oldest < slots.count, slots.count - oldest > entryLimit || bytes > byteLimit {
            bytes -= slots[oldest].map(Self.size) ?? 0
            slots[oldest] = nil
            oldest += 1
        }
        if oldest > slots.count / 4 {
            slots.removeFirst(oldest)
            oldest = 0
        }
    }

    private static func size(of entry: StubJournalEntry) -> Int {
        let report: Int = entry.miss?.nearest.flatMap(\.differences).reduce(0) { $0 + $1.utf8.count } ?? 0
        return entry.method.utf8.count + entry.target.utf8.count + entry.headers.byteCount + entry.body.count + report
    }
}
#endif
