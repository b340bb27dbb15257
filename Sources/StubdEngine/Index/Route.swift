import StubdCore

/// A rule with one of its hosts and one of its paths. The index holds routes, and the winner is chosen among them.
final class Route: Sendable {
    /// How specific a route's host is. The lower value wins.
    enum HostRank: Comparable {
        case exact
        /// `*.suffix`, or a text condition such as a regex.
        case wildcard
        /// The rule names no host.
        case anyHost
        /// The rule has `lastWins`, so it loses to every ordinary rule of its batch and priority. Among such rules the
        /// last in file order wins, as in WireMock.
        case lastWins
    }

    /// What decides the winner among matching routes, most important first. The lower rank wins. `Selection` breaks a
    /// tie, mostly by file order.
    struct Rank: Comparable {
        /// The rules that are added together at run time make one batch. The newer batch wins, and files come last.
        let batch: Int
        /// The higher priority wins.
        let priority: Int
        let host: HostRank
        /// The more specific path wins. See `PathPattern.specificity`.
        let path: [UInt8]
        /// The route with more conditions wins. Its host and path do not count, but a port in its host counts as one.
        /// Nor do `extras` count, or every recorded rule would beat the rule that a user writes to replace it.
        let conditionCount: Int

        static func < (left: Rank, right: Rank) -> Bool {
            if left.batch != right.batch { return left.batch > right.batch }
            if left.priority != right.priority { return left.priority > right.priority }
            if left.host != right.host { return left.host < right.host }
            if left.path != right.path { return left.path.lexicographicallyPrecedes(right.path) }
            return left.conditionCount > right.conditionCount
        }
    }

    // A lookup reads these five. Some repeat what the rule or the other properties hold, because among thousands of
    // rules each further object that a lookup reads is a miss in the processor's cache.
    let rule: CompiledRule
    let cost: MatchingCost
    private let namesHost: Bool
    private let otherConditions: [Condition]
    private let plainPath: PlainPath?

    let rank: Rank
    /// Nil if the rule names no host.
    let host: HostPattern?
    /// Nil if the rule names no path.
    let path: PathPattern?

    init(rule: CompiledRule, host: HostPattern?, path: PathPattern?) {
        self.rule = rule
        self.host = host
        self.path = path
        cost = rule.pattern.cost
        namesHost = host != nil
        plainPath = path.flatMap(PlainPath.init)
        otherConditions = rule.pattern.otherConditions
        rank = Self.rank(of: rule, host: host, path: path)
    }

    func matches(_ view: RequestView) -> Bool {
        guard matchesHost(of: view), matchesPath(of: view) else { return false }
        return otherConditions.allSatisfy { $0.holds(for: view, ignoringHost: view.matchesAnyHost) }
    }

    private func matchesHost(of view: RequestView) -> Bool {
        if view.matchesAnyHost || !namesHost { return true }
        return host?.matches(view.request) == true
    }

    private func matchesPath(of view: RequestView) -> Bool {
        if let plainPath { return plainPath.matches(view) }
        return path?.matches(view) != false
    }

    private static func rank(of rule: CompiledRule, host: HostPattern?, path: PathPattern?) -> Rank {
        let batch = rule.ranksWithFiles ? 0 : rule.batch
        // It does not matter how specific a `lastWins` rule is, so all those of one batch and priority tie.
        if rule.source.lastWins {
            return Rank(batch: batch, priority: rule.source.priority, host: .lastWins, path: [], conditionCount: 0)
        }

        var hostRank = HostRank.anyHost
        var conditionCount = rule.pattern.otherConditions.count - rule.source.request.extras.count
        if let host {
            hostRank = host.isExact ? .exact : .wildcard
            if host.port != nil {
                conditionCount += 1
            }
        }
        return Rank(
            batch: batch, priority: rule.source.priority, host: hostRank,
            path: path?.specificity ?? PathPattern.noPathSpecificity, conditionCount: conditionCount)
    }
}
