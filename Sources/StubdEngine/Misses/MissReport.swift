import StubdCore

/// Explains a miss, which is a request that no rule answers. Usually it finds the rules that the request was probably
/// meant for: those with the lowest cost, in the units of `MissCost`.
enum MissReport {
    private typealias Candidate = (cost: Int, rule: CompiledRule)

    private static let maxShownRules: Int = 3
    /// A rule is shown only if its cost is at most this much above that of the nearest rule.
    private static let maxCostAboveNearest: Int = 50
    private static let maxShownHosts: Int = 20

    /// The miss for a request that matches no rule.
    static func make(for view: RequestView, among indexes: [RuleIndex]) -> StubMiss {
        let candidates = nearestRules(to: view, among: indexes)
        guard let lowestCost = candidates.first?.cost else {
            return StubMiss(
                reason: "there are no rules; add a *.stubs.json file, or add rules at run time", nearest: [])
        }

        let nearest =
            candidates
            .filter { $0.cost <= lowestCost + maxCostAboveNearest }
            .map { candidate in
                chooseMethod(of: view, for: candidate.rule)
                let differences = candidate.rule.pattern.differences(from: view)
                return StubMiss.NearRule(rule: candidate.rule.id, differences: differences)
            }
        return StubMiss(nearest: nearest)
    }

    /// The miss for a CORS preflight from an origin that the config does not list, or nil for any other request.
    ///
    /// It lists no nearest rules, because the fix is a setting and not a rule.
    static func refusedPreflight(_ request: HTTPRequest) -> StubMiss? {
        guard request.isPreflight, let origin = request.headers["Origin"] else { return nil }

        let reason =
            "a browser asks if a page of \(origin.quoted) may call this; list that under \"cors\" in the config"
        return StubMiss(reason: reason, nearest: [])
    }

    /// The miss for a request to localhost that rules of different hosts match equally well. It shows one rule for
    /// each host.
    static func ambiguity(between routes: [Route], for view: RequestView) -> StubMiss {
        var hosts: [String] = []
        var nearest: [StubMiss.NearRule] = []
        for route in routes where hosts.count < maxShownHosts {
            let host = route.host?.text ?? ""
            guard !hosts.contains(host) else { continue }

            let difference = "host: expected \(host), got \(view.request.host.excerpt())"
            hosts.append(host)
            nearest.append(StubMiss.NearRule(rule: route.rule.id, differences: [difference]))
        }

        let reason =
            "rules of \(hosts.listed("and")) match equally well; "
            + "name the host in a Host header, as NAME.localhost, or by a port under \"hosts\""
        return StubMiss(reason: reason, nearest: nearest)
    }

    /// The rules with the lowest costs, lowest first. Of two rules with the same cost, the earlier comes first.
    private static func nearestRules(to view: RequestView, among indexes: [RuleIndex]) -> [Candidate] {
        let distance = PathDistance(from: view)
        var nearest: [Candidate] = []
        // Once the list is full, a rule must cost less than its last one to get in.
        var costToBeat = Int.max

        for rule in indexes.lazy.map(\.rules).joined() where !view.hides(rule) {
            // Most rules can be dismissed by their path alone, which is the cheapest check.
            if let segments = rule.fixedLengthPath, distance.cost(ofSegments: segments) >= costToBeat { continue }
            chooseMethod(of: view, for: rule)
            guard let cost = cost(of: rule.pattern, for: view, distance: distance, below: costToBeat) else { continue }

            let position = nearest.firstIndex { $0.cost > cost } ?? nearest.count
            nearest.insert((cost, rule), at: position)
            if nearest.count > maxShownRules {
                nearest.removeLast()
            }
            if nearest.count == maxShownRules {
                costToBeat = nearest[maxShownRules - 1].cost
            }
        }
        return nearest
    }

    /// A HEAD request may match a rule as HEAD or as GET. This sets the view's method to the one that suits the rule.
    private static func chooseMethod(of view: RequestView, for rule: CompiledRule) {
        guard view.request.method == "HEAD" else { return }

        view.method = "HEAD"
        let acceptsHEAD = rule.pattern.otherConditions.allSatisfy { condition in
            switch condition {
            case .exactMethod, .method: condition.holds(for: view, ignoringHost: true)
            default: true
            }
        }
        if !acceptsHEAD {
            view.method = "GET"
        }
    }

    /// How far a pattern is from the request. Returns nil as soon as the cost reaches `limit`.
    private static func cost(
        of pattern: RequestPattern, for view: RequestView, distance: PathDistance, below limit: Int
    ) -> Int? {
        var cost = pattern.statedOrImpliedPaths.lazy.map(distance.cost).min() ?? 0
        guard cost < limit else { return nil }

        let hostMatters = !view.matchesAnyHost && !pattern.hosts.isEmpty
        if hostMatters, !pattern.hosts.contains(where: { $0.matches(view.request) }) {
            cost += MissCost.wrongHost
        }

        for condition in pattern.otherConditions {
            guard cost < limit else { return nil }
            if condition.holds(for: view, ignoringHost: view.matchesAnyHost) { continue }

            switch condition {
            case .exactMethod, .method, .rawMethod: cost += MissCost.wrongMethod
            default: cost += MissCost.otherCondition
            }
        }
        return cost < limit ? cost : nil
    }
}
