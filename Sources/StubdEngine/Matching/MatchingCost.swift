/// How long a condition can take to check, for a small request.
enum MatchingCost: Comparable {
    case low
    /// It has a regex. That is usually quick, but can use up its whole limit of steps on a short text. A lookup can try
    /// it under a small budget; see `RequestView.match`.
    case regex
    /// It can be slow, and cannot be tried under a small budget.
    case high
}

extension Sequence {
    func highestCost(_ cost: (Element) -> MatchingCost) -> MatchingCost { map(cost).max() ?? .low }
}
