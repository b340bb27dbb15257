import StubdCore

/// Makes `/jobs/{id}:cancel` and `/jobs/{id}.csv` beat `/jobs/{id}`.
///
/// Among rules, a whole `{id}` beats a segment that is only partly a wildcard. So an operation's rules must exclude the
/// paths of the operations that are more specific in this way.
struct OpenAPIPathOrder {
    private enum Segment: Equatable {
        case literal(Substring)
        /// What stands around its parameters. That is nothing for `{id}`, and `.csv` for `{id}.csv`.
        case pattern(literalText: String)
    }

    private struct Entry {
        let operation: OpenAPIOperation
        let segments: [Segment]
    }

    /// The operations that have a segment which is only partly a parameter.
    private let partialEntries: [Entry]

    init(_ operations: [OpenAPIOperation]) {
        partialEntries = operations.map { Entry(operation: $0, segments: Self.segments(of: $0.path)) }.filter { entry in
            entry.segments.contains { segment in
                guard case .pattern(let literalText) = segment else { return false }
                return !literalText.isEmpty
            }
        }
    }

    func matcher(of operation: OpenAPIOperation) -> StubMatcher {
        guard !partialEntries.isEmpty else { return operation.matcher }

        let segments = Self.segments(of: operation.path)
        let winners = partialEntries.filter {
            $0.operation.method == operation.method && Self.beats($0.segments, segments)
        }
        guard !winners.isEmpty else { return operation.matcher }
        return operation.matcher && !StubMatcher { $0.paths = winners.flatMap(\.operation.matcher.paths) }
    }

    private static func segments(of path: String) -> [Segment] {
        path.split(separator: "/").map { segment in
            guard segment.contains("{") else { return .literal(segment) }
            let pieces = segment.split(separator: "{", omittingEmptySubsequences: false)
            return .pattern(
                literalText: pieces[0] + pieces.dropFirst().map { String($0).cut(at: "}").after ?? "" }.joined())
        }
    }

    /// Whether the first segment in which the paths differ is a pattern in both, with more literal text in `winner`.
    private static func beats(_ winner: [Segment], _ loser: [Segment]) -> Bool {
        guard winner.count == loser.count,
            case (.pattern(let winnerText), .pattern(let loserText))? = zip(winner, loser).first(where: { $0 != $1 })
        else { return false }

        return winnerText.count > loserText.count && (loserText.isEmpty || winnerText.contains(loserText))
    }
}
