// These ask more of a client than the full table does, so they are only tried under `thorough` or when they are named.
extension StubFailure {
    /// A 500 with the rule's own headers and body. It finds a client that never looks at the status.
    public static let disguisedError: StubFailure = StubFailure(
        "disguised-error", .replaceStatus(500), "a 500 with the rule's own headers and body")

    /// A stream that ends cleanly after half of its items. It finds a client that treats half an answer as complete.
    public static let earlyEnd: StubFailure = StubFailure(
        "early-end", .endEarly, "half of a stream's items, then its proper end", needs: .stream)

    /// A reset, on a connection that has served an earlier request.
    ///
    /// It finds a library that sends a POST again by itself.
    public static let staleConnection: StubFailure = StubFailure(
        "stale-connection", .end(.reset, at: .beforeResponse), "a TCP reset, on a connection that was used before",
        needs: .reusedConnection)

    /// A 200 with GraphQL's `errors`, and no data.
    public static let graphQLErrors: StubFailure = StubFailure(
        "graphql-errors", .answer(.json(JSON.object(["errors": graphQLErrorList(path: nil)]).text)),
        "a 200 with GraphQL errors and no data", needs: .graphQL)

    /// A 200 with both part of the data and GraphQL's `errors`.
    public static let graphQLPartial: StubFailure = StubFailure(
        "graphql-partial", .damage(.graphQLPartial), "a 200 with part of the data beside GraphQL errors",
        needs: .graphQLData)

    /// What `thorough` adds for the requests that are GraphQL.
    package static let graphQLRows: [StubFailure] = [.graphQLErrors, .graphQLPartial]

    /// Whether a config may define a failure of this name.
    ///
    /// The built-in names of release 0.1.0 are reserved. Later ones are not, because a config may use them already.
    package var mayBeRedefined: Bool {
        guard effect != nil else { return true }
        let unreserved: [StubFailure] =
            [.disguisedError, .earlyEnd, .staleConnection, .connectTimeout] + Self.graphQLRows + Self.protocolRows
        return unreserved.contains(self)
    }

    /// The value of `errors` in a GraphQL response. See https://spec.graphql.org/October2021/#sec-Errors.
    package static func graphQLErrorList(path: [JSON]?) -> JSON {
        let error = JSON.object([
            "message": .string("stubd failed this operation on purpose"),
            "path": path.map(JSON.array),
            "extensions": .object(["code": .string("INTERNAL_SERVER_ERROR")]),
        ])
        return .array([error])
    }
}

extension [StubFailure] {
    /// The full table and 3 more. It is the default table under `thorough`.
    public static let thorough: [StubFailure] = full + [.disguisedError, .earlyEnd, .staleConnection]
}
