import StubdCore

/// A `StubMatcher` that has been compiled into conditions.
struct RequestPattern: Sendable {
    /// Lists that hold just one common method. Most rules have no other condition, and sharing one list among them
    /// saves each lookup two reads from memory that is not in the processor's cache.
    private static let sharedMethodConditions: [String: [Condition]] = [
        "GET": [.exactMethod("GET")],
        "POST": [.exactMethod("POST")],
        "PUT": [.exactMethod("PUT")],
        "PATCH": [.exactMethod("PATCH")],
        "DELETE": [.exactMethod("DELETE")],
    ]

    let hosts: [HostPattern]
    let paths: [PathPattern]
    /// Every condition except the hosts and the paths, with the cheapest to check first.
    private(set) var otherConditions: [Condition] = []
    /// What a condition on `target` or `rawPath` implies about the path. The index and miss reports use it.
    private let impliedPath: PathPattern?

    // MARK: Compiling

    init(_ matcher: StubMatcher, context: WorkContext) throws(StubError) {
        try self.init(matcher, outerPaths: [], context: context)
    }

    /// The pattern of a rule, which also checks the states that the rule requires.
    init(_ rule: StubRule, context: WorkContext) throws(StubError) {
        try self.init(rule.request, context: context)

        let states = rule.requiredState.sorted { $0.key < $1.key }
        otherConditions.insert(contentsOf: states.map { .state(name: $0.key, values: $0.value) }, at: 0)

        if otherConditions.count == 1, case .exactMethod(let name) = otherConditions[0],
            let shared = Self.sharedMethodConditions[name]
        {
            otherConditions = shared
        }
    }

    /// - Parameter outerPaths: For a matcher inside `anyOf`, `allOf` or `not`, the paths of the enclosing matcher.
    ///   If the inner matcher has no paths of its own, its path parameters refer to `outerPaths`.
    private init(_ matcher: StubMatcher, outerPaths: [StubText], context: WorkContext) throws(StubError) {
        hosts = try matcher.hosts.map { (host) throws(StubError) in try HostPattern(host, context: context) }
        paths = try matcher.paths.map { (path) throws(StubError) in try PathPattern(path, context: context) }
        if let raw = matcher.rawPath ?? matcher.target {
            impliedPath = try PathPattern(impliedBy: raw, context: context)
        } else {
            impliedPath = nil
        }

        let parameterPaths = matcher.paths.isEmpty ? outerPaths : matcher.paths
        try addMethodConditions(of: matcher, context: context)
        try addURLConditions(of: matcher, context: context)
        try addNamedConditions(of: matcher, parameterPaths: parameterPaths, context: context)
        try addExtrasConditions(of: matcher, context: context)
        try addBodyConditions(of: matcher, context: context)
        if let graphQL = matcher.graphQL { try addConditions(of: graphQL, context: context) }
        try addNestedConditions(of: matcher, parameterPaths: parameterPaths, context: context)
    }

    /// Each part that is given counts as one condition, so that the rule which says more wins.
    private mutating func addConditions(of graphQL: GraphQLCondition, context: WorkContext) throws(StubError) {
        otherConditions.append(.graphQLOperation(nil))
        if let operation = graphQL.operation {
            otherConditions.append(.graphQLOperation(try TextCondition(operation, context: context)))
        }
        if let id = graphQL.id {
            otherConditions.append(.graphQLID(try TextCondition(id, context: context)))
        }
        if let variables = graphQL.variables {
            otherConditions.append(.graphQLVariables(try JSON(ofRule: variables)))
        }
    }

    private mutating func addMethodConditions(of matcher: StubMatcher, context: WorkContext) throws(StubError) {
        if matcher.methods.count == 1, matcher.methods[0].test == .equals {
            otherConditions.append(.exactMethod(matcher.methods[0].operand))
        } else if !matcher.methods.isEmpty {
            otherConditions.append(.method(try TextCondition.compile(matcher.methods, context: context)))
        }
        if let rawMethod = matcher.rawMethod {
            otherConditions.append(.rawMethod(try TextCondition(rawMethod, context: context)))
        }
    }

    private mutating func addURLConditions(of matcher: StubMatcher, context: WorkContext) throws(StubError) {
        if !matcher.schemes.isEmpty {
            otherConditions.append(.scheme(try TextCondition.compile(matcher.schemes, context: context)))
        }
        if let rawPath = matcher.rawPath {
            otherConditions.append(.rawPath(try TextCondition(rawPath, context: context)))
        }
        if var target = matcher.target {
            // `/a?` and `/a` count as the same target, in a rule as in a request.
            if target.test == .equals {
                target = .equals(target.operand.withoutEmptyQuery)
            }
            otherConditions.append(.target(try TextCondition(target, context: context)))
        }
        if let url = matcher.url {
            otherConditions.append(.url(try TextCondition(url, context: context)))
        }
    }

    /// Adds the conditions on query items, headers, cookies, form fields and path parameters.
    private mutating func addNamedConditions(of matcher: StubMatcher, parameterPaths: [StubText], context: WorkContext)
        throws(StubError)
    {
        for named in matcher.named {
            switch named.values {
            case .any(let text) where named.place == .pathParameters:
                let parameters = try PathParameters(of: parameterPaths, context: context)
                let condition = try TextCondition(text, context: context)
                otherConditions.append(.pathParameter(parameters, name: named.name, condition))
            case .any(let text):
                let condition = try TextCondition(text, context: context)
                otherConditions.append(.anyValue(named.place, name: named.name, condition))
            case .exactly(let texts):
                let conditions = try TextCondition.compile(texts, context: context)
                otherConditions.append(.allValues(named.place, name: named.name, conditions))
            }
        }
    }

    private mutating func addExtrasConditions(of matcher: StubMatcher, context: WorkContext) throws(StubError) {
        for place in ExtrasPlace.allCases where matcher.extras[place] != nil {
            otherConditions.append(.onlyNames(try AllowedNames(in: place, of: matcher, context: context)))
        }
    }

    private mutating func addBodyConditions(of matcher: StubMatcher, context: WorkContext) throws(StubError) {
        for condition in matcher.parts {
            otherConditions.append(.parts(try PartPattern(condition, context: context)))
        }
        if let body = matcher.body {
            otherConditions.append(.body(try TextCondition(body, context: context)))
        }
        if let text = matcher.json {
            otherConditions.append(.json(try JSON(ofRule: text), JSONComparison(allowsExtras: false)))
        }
        if let text = matcher.jsonContains {
            otherConditions.append(.json(try JSON(ofRule: text), .subset))
        }
        otherConditions += try TextCondition.compile(matcher.bodyTests, context: context).map(Condition.body)
    }

    private mutating func addNestedConditions(of matcher: StubMatcher, parameterPaths: [StubText], context: WorkContext)
        throws(StubError)
    {
        func compile(_ matchers: [StubMatcher]) throws(StubError) -> [RequestPattern] {
            try matchers.map { (matcher) throws(StubError) in
                try RequestPattern(matcher, outerPaths: parameterPaths, context: context)
            }
        }

        if !matcher.anyOf.isEmpty {
            otherConditions.append(.anyOf(try compile(matcher.anyOf)))
        }
        otherConditions += try compile(matcher.allOf).flatMap(\.conditions)
        otherConditions += try compile(matcher.noneOf).map(Condition.not)
    }

    // MARK: Paths

    /// The paths that the pattern names, or else the one that its `target` or `rawPath` implies. `MissReport` uses
    /// these paths to measure how near a rule is to an unmatched request.
    var statedOrImpliedPaths: [PathPattern] {
        guard paths.isEmpty, let impliedPath else { return paths }
        return [impliedPath]
    }

    /// Every matching request fits one of these paths. They include the paths that the pattern names only in `target`
    /// or inside `anyOf`.
    var possiblePaths: [[PathPattern.Segment]] {
        let ownPaths = statedOrImpliedPaths
        if !ownPaths.isEmpty {
            return ownPaths.map(\.segments)
        }
        for case .anyOf(let patterns) in otherConditions {
            return patterns.flatMap(\.possiblePaths)
        }
        return [[.anyDepth]]
    }

    // MARK: Matching

    /// All of its conditions, starting with the hosts and the paths.
    var conditions: [Condition] {
        let hostConditions: [Condition] = hosts.isEmpty ? [] : [.host(hosts)]
        let pathConditions: [Condition] = paths.isEmpty ? [] : [.path(paths)]
        return hostConditions + pathConditions + otherConditions
    }

    var cost: MatchingCost { conditions.highestCost(\.cost) }

    /// Whether matching can take long even for a small request, if it is given no budget.
    var mayBeSlow: Bool { cost > .low }

    /// - Parameter ignoringHost: Whether a host condition counts as met, because the request came to localhost.
    func matches(_ view: RequestView, ignoringHost: Bool) -> Bool {
        conditions.allSatisfy { $0.holds(for: view, ignoringHost: ignoringHost) }
    }

    /// Matches by the method that the client sent, even if the view has since fallen back from HEAD to GET.
    func matchesAsSent(_ view: RequestView) -> Bool {
        let savedMethod = view.method
        defer { view.method = savedMethod }

        view.method = view.request.method
        return matches(view, ignoringHost: view.matchesAnyHost)
    }
}
