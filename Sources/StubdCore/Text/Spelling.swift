/// Finds what a mistyped word was meant to be.
package enum Spelling {
    /// Longer words are compared by their start, which bounds the work that a request can cause.
    private static let longestWord: Int = 64

    /// The number of insertions, deletions, changes and swaps of neighbours that turn one word into the other.
    package static func distance(_ first: [UInt8], _ second: [UInt8]) -> Int {
        if first == second { return 0 }
        let rows: Int = min(first.count, longestWord)
        let columns: Int = min(second.count, longestWord)
        if rows == 0 || columns == 0 { return rows + columns }
        var older: [Int] = Array(0...columns)
        var previous: [Int] = Array(0...columns)
        var current: [Int] = Array(0...columns)
        for row in 1...rows {
            current[0] = row
            for column in 1...columns {
                let change: Int = first[row - 1] == second[column - 1] ? 0 : 1
                var best: Int = min(previous[column] + 1, current[column - 1] + 1, previous[column - 1] + change)
                if row > 1, column > 1, first[row - 1] == second[column - 2], first[row - 2] == second[column - 1] {
                    best = min(best, older[column - 2] + 1)
                }
                current[column] = best
            }
            swap(&older, &previous)
            swap(&previous, &current)
        }
        return max(1, previous[columns])
    }

    package static func closest(to word: String, in candidates: [String]) -> String? {
        let typed: [UInt8] = word.lowercased().bytes
        return candidates.map { (word: $0, distance: distance(typed, $0.lowercased().bytes)) }
            .filter { $0.distance <= max(1, (typed.count + 1) / 3) }
            .min { $0.distance < $1.distance }?.word
    }

    /// `did you mean "status"?`, or else `fallback`, or else the list of choices.
    package static func advice(for word: String, in candidates: [String], otherwise fallback: String? = nil) -> String {
        if let meant = closest(to: word, in: candidates) { return "did you mean \(meant.quoted)?" }
        return fallback ?? "use \(candidates.map(\.quoted).listed("or"))"
    }
}
