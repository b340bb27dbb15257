import StubdCore

/// The routes of one path, each filed under one exact value that it requires of a request.
///
/// Many rules can share a path: recorded pages differ in a query item, and GraphQL or JSON-RPC calls in a value of the
/// body. A lookup lists the values that the request has, and visits only the routes that are filed under those.
struct ValueIndex: Sendable {
    private var routesByKey: [Int: [Route]] = [:]

    // What the routes are filed under. A lookup decodes no other part of a request.
    private var places: Set<NamedCondition.Place> = []
    private var usesParts: Bool = false
    private var usesGraphQL: Bool = false
    private var usesAddress: Bool = false
    private var usesBody: Bool = false
    /// The `pathHash` of each leaf.
    private var leafPaths: Set<Int> = []
    /// By their spelling.
    private var jsonPaths: [String: JSONPath] = [:]

    /// Returns false, and does nothing, if the route requires no exact value.
    mutating func insert(_ route: Route) -> Bool {
        let choices = route.rule.pattern.otherConditions.flatMap(\.requiredValues).map { (value: $0, key: $0.key) }
        // The value that has the fewest routes so far does the most to narrow a lookup.
        let rarest = choices.min { routeCount(under: $0.key) < routeCount(under: $1.key) }
        guard let rarest else { return false }

        routesByKey[rarest.key, default: []].append(route)
        switch rarest.value {
        case .named(let place, _, _): places.insert(place)
        case .part: usesParts = true
        case .graphQLName, .graphQLVariable: usesGraphQL = true
        case .address: usesAddress = true
        case .body: usesBody = true
        case .jsonLeaf(let leaf): leafPaths.insert(leaf.pathHash)
        case .atJSONPath(let path, let spelling, _): jsonPaths[spelling] = path
        }
        return true
    }

    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        // A request can have the same value many times, as in a list.
        var visitedKeys: Set<Int> = []
        forEachValue(of: view) { value in
            let key = value.key
            guard let routes = routesByKey[key], visitedKeys.insert(key).inserted else { return }
            routes.forEach(visit)
        }
    }

    private func routeCount(under key: Int) -> Int { routesByKey[key]?.count ?? 0 }

    private func forEachValue(of view: RequestView, _ visit: (RequiredValue) -> Void) {
        for place in places {
            for pair in view.pairs(in: place) {
                visit(.named(place, name: pair.name, value: pair.value))
            }
        }
        if usesParts {
            for part in view.parts ?? [] {
                visit(.part(view.text(of: part)))
            }
        }
        if usesGraphQL, let call = view.graphQL {
            for value in [call.name, call.id] { visit(.graphQLName((value ?? "").bytes)) }
            call.variables.forEachLeaf { visit(.graphQLVariable($0)) }
        }
        if usesAddress {
            for address in [view.target] + view.urls {
                visit(.address(address))
            }
        }
        if usesBody {
            visit(.body(view.body))
            if view.text != view.body { visit(.body(view.text)) }
        }
        if !leafPaths.isEmpty || !jsonPaths.isEmpty, let json = try? view.json.get() {
            forEachLeaf(of: json, visit)
            forEachValueAtJSONPaths(of: json, in: view, visit)
        }
    }

    private func forEachLeaf(of json: JSON, _ visit: (RequiredValue) -> Void) {
        guard !leafPaths.isEmpty else { return }
        json.forEachLeaf { leaf in
            if leafPaths.contains(leaf.pathHash) { visit(.jsonLeaf(leaf)) }
        }
    }

    private func forEachValueAtJSONPaths(of json: JSON, in view: RequestView, _ visit: (RequiredValue) -> Void) {
        guard !jsonPaths.isEmpty else { return }
        guard view.allowsSlowWork else {
            view.hasSkippedSlowWork = true
            return
        }

        for (spelling, path) in jsonPaths {
            guard case .success(let found?) = path.find(in: json) else { continue }
            for text in found.comparedTexts(splittingList: true) {
                visit(.atJSONPath(path, spelling: spelling, value: text.bytes))
            }
        }
    }
}
