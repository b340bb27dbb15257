import StubdCore

/// The winner among the rules that match a request.
///
/// The candidates are routes. A `Route` is a rule with one of its hosts and one of its paths, and has a rank that says
/// how specific it is.
enum Selection {
    case rule(CompiledRule)
    /// Rules of different hosts match equally well. That can happen to a request to localhost, which does not say
    /// which host it stands for, and so may match the rules of any.
    case ambiguous([Route])
    case noMatch

    /// Checking more candidates than this counts as slow work.
    private static let mostQuickCandidates: Int = 500

    /// Finds the winner.
    ///
    /// A HEAD request that no rule for HEAD wins usually gets the rule that a GET would get. `view.method` is then
    /// left as GET, while `view.request.method` is still HEAD.
    /// - Parameters:
    ///   - view: The request.
    ///   - added: The rules that a test or the admin API has added.
    ///   - files: The rules that were loaded from files.
    init(for view: RequestView, added: RuleIndex, files: RuleSet) {
        self = Self.bestMatch(for: view, added: added, files: files)
        guard view.request.method == "HEAD", rule?.namesHEAD != true else { return }

        // This is tried even if HEAD has a winner. That may be a rule for any method, which must not take the request
        // away from a more specific rule for GET.
        view.method = "GET"
        let selectionForGET = Self.bestMatch(for: view, added: added, files: files)
        if case .noMatch = selectionForGET { return }

        // Only a more specific rule may take the request from HEAD's own winner. A `lastWins` rule never is one,
        // because it is ranked by its position alone.
        if rule != nil, selectionForGET.rule?.source.lastWins == true { return }
        self = selectionForGET
    }

    var rule: CompiledRule? {
        guard case .rule(let rule) = self else { return nil }
        return rule
    }

    private static func bestMatch(for view: RequestView, added: RuleIndex, files: RuleSet) -> Selection {
        var best: Route?
        var tiedWithBest: [Route] = []
        var checkedCount = 0

        func consider(_ route: Route) {
            // The lower rank wins. Comparing ranks is cheaper than matching, so it comes first.
            if let best, best.rank < route.rank { return }

            checkedCount += 1
            if !view.allowsSlowWork, route.cost == .high || checkedCount > mostQuickCandidates {
                view.hasSkippedSlowWork = true
                return
            }
            guard route.matches(view), !view.hides(route.rule) else { return }

            if let best, best.rank == route.rank {
                tiedWithBest.append(route)
            } else {
                best = route
                tiedWithBest = []
            }
        }

        // An added rule that matches usually beats all the rules of the files.
        added.forEachCandidate(for: view, consider)
        if best?.rule.ranksWithFiles != false {
            files.index.forEachCandidate(for: view, consider)
        }

        guard let winner = best else { return .noMatch }
        if tiedWithBest.isEmpty {
            return .rule(winner.rule)
        }
        return breakTie(between: [winner] + tiedWithBest, for: view)
    }

    /// Chooses among matching routes of the same rank.
    private static func breakTie(between tied: [Route], for view: RequestView) -> Selection {
        var routes = tied.sorted { ($0.rule.batch, $0.rule.order) < ($1.rule.batch, $1.rule.order) }
        // `lastWins` is a part of the rank, so either all of these rules have it or none has.
        if routes[0].rule.source.lastWins {
            routes.reverse()
        } else {
            // A request to localhost matches rules of any host and scheme. Those that name its own come first.
            let strictMatches = routes.filter { $0.host?.matchesStrictly(view.request) == true }
            if !strictMatches.isEmpty {
                routes = strictMatches
            }
            routes = mostExact(of: routes)
        }

        if view.matchesAnyHost, belongToDifferentHosts(routes) {
            return .ambiguous(routes)
        }
        return .rule(routes[0].rule)
    }

    /// Of rules that all have `extras`, those that ask for the most exact values. A recording may have one rule for a
    /// certain id and another for any id, in either order.
    private static func mostExact(of routes: [Route]) -> [Route] {
        guard routes.allSatisfy({ !$0.rule.source.request.extras.isEmpty }) else { return routes }

        let counts = routes.map { $0.rule.pattern.otherConditions.flatMap(\.requiredValues).count }
        let highestCount = counts.max()
        return zip(routes, counts).filter { $1 == highestCount }.map(\.0)
    }

    /// Whether the first route's rule names hosts, and another route's rule names only other hosts.
    private static func belongToDifferentHosts(_ routes: [Route]) -> Bool {
        let firstHosts = Set(routes[0].rule.pattern.hosts.map(\.text))
        guard !firstHosts.isEmpty else { return false }

        return routes.contains { route in
            route.host != nil && firstHosts.isDisjoint(with: route.rule.pattern.hosts.map(\.text))
        }
    }
}
