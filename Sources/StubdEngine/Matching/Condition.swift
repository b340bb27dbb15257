import StubdCore

/// One condition that a request must meet.
///
/// The enum is indirect so that the many small cases do not each take as much memory as the largest.
indirect enum Condition: Sendable {
    /// The usual case of `method`, which is quicker to check.
    case exactMethod(String)
    /// The method meets one of the conditions. A HEAD request may count as GET.
    case method([TextCondition])
    /// The method as it was sent, so a HEAD request never counts as GET.
    case rawMethod(TextCondition)
    /// A named state has one of the values, where nil means that it is not set.
    case state(name: String, values: [String?])
    case scheme([TextCondition])
    case host([HostPattern])
    case path([PathPattern])
    case pathParameter(PathParameters, name: String, TextCondition)
    /// The path as it was sent, without percent-decoding.
    case rawPath(TextCondition)
    /// The path and the query as they were sent.
    case target(TextCondition)
    case url(TextCondition)
    /// At least one value of the named query item, header, cookie or form field meets the condition. If the request has
    /// no such value, the condition must accept its absence.
    case anyValue(NamedCondition.Place, name: String, TextCondition)
    /// The named query item, header, cookie or form field has exactly one value for each condition, in any order.
    case allValues(NamedCondition.Place, name: String, [TextCondition])
    case parts(PartPattern)
    case onlyNames(AllowedNames)
    case body(TextCondition)
    case json(JSON, JSONComparison)
    /// The request is GraphQL, and its operation's name meets the condition, if there is one.
    case graphQLOperation(TextCondition?)
    case graphQLID(TextCondition)
    case graphQLVariables(JSON)
    case anyOf([RequestPattern])
    case not(RequestPattern)

    var cost: MatchingCost {
        switch self {
        case .exactMethod, .state, .json, .graphQLVariables:
            .low
        case .graphQLOperation(let text):
            text?.cost ?? .low
        case .graphQLID(let text):
            text.cost
        case .rawMethod(let text), .rawPath(let text), .target(let text), .url(let text), .body(let text),
            .pathParameter(_, _, let text), .anyValue(_, _, let text):
            text.cost
        case .method(let texts), .scheme(let texts), .allValues(_, _, let texts):
            texts.highestCost(\.cost)
        case .host(let hosts):
            // A host is matched without the request's view, which holds the budget for regexes.
            hosts.allSatisfy { $0.nameCondition.cost == .low } ? .low : .high
        case .path(let paths):
            paths.highestCost(\.condition.cost)
        case .parts(let pattern):
            pattern.cost
        case .onlyNames(let allowed):
            allowed.cost
        case .anyOf(let patterns):
            patterns.highestCost(\.cost)
        case .not(let pattern):
            pattern.cost
        }
    }

    /// - Parameter ignoringHost: Whether a host condition counts as met, because the request came to localhost.
    func holds(for view: RequestView, ignoringHost: Bool) -> Bool {
        switch self {
        case .exactMethod(let name):
            return name == view.method
        case .method(let conditions):
            return conditions.contains { $0.matches(view.method.bytes, of: view) }
        case .rawMethod(let condition):
            return condition.matches(view.request.method.bytes, of: view)
        case .state(let name, let values):
            return values.contains(view.state[name])
        case .scheme(let conditions):
            return conditions.contains { $0.matches(view.request.scheme.bytes, of: view) }
        case .host(let hosts):
            return ignoringHost || hosts.contains { $0.matches(view.request) }
        case .path(let paths):
            return paths.contains { $0.matches(view) }
        case .pathParameter(let parameters, let name, let condition):
            return condition.matches(parameters.values(in: view)[name], of: view)
        case .rawPath(let condition):
            return condition.matches(view.request.path.bytes, of: view)
        case .target(let condition):
            return condition.matches(view.target, of: view)
        case .url(let condition):
            return view.urls.contains { condition.matches($0, of: view) }
        case .anyValue(let place, let name, let condition):
            return condition.matchesOne(of: view.values(of: name, in: place), in: view)
        case .allValues(let place, let name, let conditions):
            let values = view.values(of: name, in: place)
            guard values.count == conditions.count else { return false }
            return canPair(conditions, with: values) { $0.matches($1, of: view) }
        case .parts(let pattern):
            return pattern.matches(view)
        case .onlyNames(let allowed):
            return allowed.firstUnexpectedName(in: view) == nil
        case .body(let condition):
            return condition.matchesBody(of: view)
        case .json(let expected, let comparison):
            guard case .success(let actual) = view.json else { return false }
            return comparison.difference(expected, actual, tables: view.jsonKeyTables) == nil
        case .graphQLOperation(let condition):
            guard let call = view.graphQL else { return false }
            return condition?.matches(call.name?.bytes, of: view) ?? true
        case .graphQLID(let condition):
            return condition.matches(view.graphQL?.id?.bytes, of: view)
        case .graphQLVariables(let expected):
            return JSONComparison.subset.difference(expected, view.graphQL?.variables ?? .null) == nil
        case .anyOf(let patterns):
            return patterns.contains { $0.matches(view, ignoringHost: ignoringHost) }
        case .not(let pattern):
            // If the host were ignored here too, "not that host" would reject every request to localhost.
            return !pattern.matches(view, ignoringHost: false)
        }
    }
}
