import StubdCore

/// The names that a rule with `extras` lets a request have in one place, such as its query.
struct AllowedNames: Sendable {
    let place: ExtrasPlace
    /// How often each name may occur. A second value under a name for which the rule asks once is an extra too.
    private let countByName: [[UInt8]: Int]
    private let patterns: [TextCondition]

    init(in place: ExtrasPlace, of matcher: StubMatcher, context: WorkContext) throws(StubError) {
        self.place = place
        let extras = matcher.extras[place] ?? []
        let asked = matcher.valueCounts(in: place).map { ($0.name.bytes, $0.count) }
        let exactExtras = extras.filter { $0.test == .equals }.map { ($0.operand.bytes, Int.max) }
        countByName = Dictionary(asked + exactExtras, uniquingKeysWith: max)
        patterns = try TextCondition.compile(extras.filter { $0.test != .equals }, context: context)
    }

    var cost: MatchingCost { patterns.highestCost(\.cost) }

    /// The first name that the request must not have, or has too often.
    func firstUnexpectedName(in view: RequestView) -> [UInt8]? {
        var seenCounts: [[UInt8]: Int] = [:]
        return view.names(in: place).first { name in
            seenCounts[name, default: 0] += 1
            if seenCounts[name, default: 0] <= countByName[name, default: 0] { return false }
            return !patterns.contains { $0.matches(name, of: view) }
        }
    }
}
