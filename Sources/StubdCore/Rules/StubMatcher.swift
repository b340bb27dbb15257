/// The requests that a rule answers. A part of the request that the matcher says nothing about can be anything.
///
/// Write a matcher as a string or with the static methods, and combine matchers with `&&`, `||` and `!`:
///
/// ```swift
/// let receipt: StubMatcher = "GET /receipts/{id}"
/// let login: StubMatcher = "POST /login" && .header("X-Key", .prefix("k-"))
/// let edit: StubMatcher = .method("PUT", "PATCH") && !.path("/drafts/**")
/// ```
///
/// A matcher is data and holds no closure. So it can be sent to a daemon, and when a request matches no rule, stubd can
/// say which condition failed.
public struct StubMatcher: Sendable, Hashable, ExpressibleByStringInterpolation {
    // In each of these four lists, one condition must hold. An empty list matches anything.
    package var methods: [StubText] = []
    package var schemes: [StubText] = []
    package var hosts: [StubText] = []
    package var paths: [StubText] = []

    /// A condition on the method as it was sent. Unlike in `methods`, GET does not also match HEAD.
    package var rawMethod: StubText?
    /// A condition on the path as it was sent, with nothing decoded.
    package var rawPath: StubText?
    /// A condition on the path and query together, as they were sent, such as `/receipts?page=2`.
    package var target: StubText?
    package var url: StubText?

    /// The conditions on query items, headers, cookies, form fields and path parameters.
    package var named: [NamedCondition] = []
    package var parts: [PartCondition] = []
    /// The names that a request may have besides those of `named` and `parts`. A place that is not listed may have any.
    package var extras: [ExtrasPlace: [StubText]] = [:]

    package var body: StubText?
    package var json: String?
    package var jsonContains: String?
    /// The `jsonPath`, `jsonLike`, `xml` and `xPath` conditions on the body.
    package var bodyTests: [StubText] = []
    /// It has at most one item. A condition is large and few rules have one, so in an array it takes no room in the rest.
    private var graphQLConditions: [GraphQLCondition] = []

    package var graphQL: GraphQLCondition? {
        get { graphQLConditions.first }
        set { graphQLConditions = [newValue].compactMap { $0 } }
    }

    package var anyOf: [StubMatcher] = []
    package var allOf: [StubMatcher] = []
    package var noneOf: [StubMatcher] = []

    /// Matches every request.
    public static let any: StubMatcher = StubMatcher { _ in }

    /// The path pattern that matches every path.
    package static let anyPath: String = "/**"

    /// The first of its paths that can match more than one request path, as it is written, such as `/orders/{id}`.
    /// It is `anyPath` for a matcher that names no path, and nil if every path is literal.
    package var pathWithWildcard: String? {
        guard !paths.isEmpty else { return Self.anyPath }

        let path = paths.first { $0.test != .equals || $0.operand.contains("*") || $0.operand.contains("{") }
        return path?.operand
    }

    package init(_ configure: (inout StubMatcher) -> Void) { configure(&self) }

    /// Reads `[METHOD] path-or-URL[?query]`, as in a rule file. Mistakes are reported when the rule is added.
    public init(_ request: String) {
        var address = request.trimmed
        let (firstWord, rest) = address.cut(at: " ")
        if let rest, firstWord.isHTTPToken {
            methods = [.equals(firstWord)]
            address = rest.trimmed
        }

        let parts = URLParts(address)
        if let scheme = parts.scheme, let authority = parts.authority {
            hosts = [.equals("\(scheme)://\(authority)")]
        }

        let (path, query) = parts.target.cut(at: "?")
        paths = [.equals(path)]
        named = NamedCondition.all(in: (query ?? "").bytes, place: .query)
    }

    /// Reads `[METHOD] path-or-URL[?query]`.
    public init(stringLiteral request: String) { self.init(request) }
}
