import StubdCore

/// Rules indexed by host, by path and by one exact value that they require, so that a lookup visits few of them. Rules
/// that agree in all three, such as rules that differ only in a regex, are all visited.
///
/// It is a class so that passing it on copies only one reference. Its `Sendable` is unchecked, and holds because an
/// index is changed only while nothing else refers to it.
final class RuleIndex: @unchecked Sendable {
    /// The most bytes that a host name can have in DNS.
    private static let longestHostName: Int = 253

    private(set) var rules: [CompiledRule] = []
    /// The names of the gates that the rules' responses use.
    private(set) var gates: Set<String> = []
    /// The IP addresses that rules name as their hosts.
    private var ipAddresses: Set<String> = []

    /// The routes whose host is an exact name or `*.suffix`, by that text.
    private var routesByHost: [String: PathTree] = [:]
    /// All the routes of `routesByHost` in one tree, for a request to localhost, which may match the rules of any host.
    private var routesOfAllHosts: PathTree = PathTree()
    /// The routes that name no host, or whose host is a text condition.
    private var routesWithoutHostKey: PathTree = PathTree()
    private var hasWildcardHosts: Bool = false

    init(_ rules: [CompiledRule] = []) {
        for rule in rules {
            insert(rule)
        }
    }

    func insert(_ rule: CompiledRule) {
        rules.append(rule)
        gates.formUnion(rule.responses.compactMap(\.staticReply.gate))
        for route in rule.routes {
            insert(route)
        }
    }

    private func insert(_ route: Route) {
        guard let key = route.host?.key else {
            routesWithoutHostKey.insert(route)
            return
        }

        routesByHost[key, default: PathTree()].insert(route)
        routesOfAllHosts.insert(route)
        if Authority.isIPAddress(key) {
            ipAddresses.insert(key)
        }
        if key.hasPrefix("*") {
            hasWildcardHosts = true
        }
    }

    /// Whether a rule names this IP address as its host.
    func hasRule(forAddress address: String) -> Bool { !ipAddresses.isEmpty && ipAddresses.contains(address) }

    /// Visits every route that matches the request, and possibly some that do not.
    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        if !routesWithoutHostKey.isEmpty {
            routesWithoutHostKey.forEachCandidate(for: view, visit)
        }
        guard !routesOfAllHosts.isEmpty else { return }
        if view.matchesAnyHost {
            routesOfAllHosts.forEachCandidate(for: view, visit)
            return
        }

        let host = view.request.host
        routesByHost[host]?.forEachCandidate(for: view, visit)
        guard hasWildcardHosts else { return }

        // For `a.b.test` this tries `*.b.test` and `*.test`. Only the end of a very long host is searched, because a
        // suffix is at most a dot and the longest name that DNS allows.
        let tail = host.utf8.suffix(Self.longestHostName + 1)
        for index in tail.indices where host.utf8[index] == UInt8(ascii: ".") {
            let wildcardKey = "*" + host.utf8[index...].lossyText
            routesByHost[wildcardKey]?.forEachCandidate(for: view, visit)
        }
    }
}
