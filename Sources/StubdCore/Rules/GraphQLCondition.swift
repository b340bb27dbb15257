/// A rule's condition on the GraphQL operation that a request asks for.
package struct GraphQLCondition: Sendable, Hashable {
    package var operation: StubText?
    /// A JSON object that the variables must contain.
    package var variables: String?
    /// The hash or the id of a persisted query.
    package var id: StubText?
}

extension StubMatcher {
    /// The request is GraphQL, by POST or GET, and meets each condition that is given.
    ///
    /// ```swift
    /// let user: StubMatcher = "/graphql" && .graphQL("User", variables: #"{"id": 7}"#)
    /// ```
    ///
    /// - Parameters:
    ///   - operation: The operation's name, from `operationName` or else from the document.
    ///   - variables: A JSON object that the variables must contain.
    ///   - id: The hash or the id of a persisted query.
    public static func graphQL(_ operation: StubText? = nil, variables: String? = nil, id: StubText? = nil)
        -> StubMatcher
    {
        StubMatcher { $0.graphQL = GraphQLCondition(operation: operation, variables: variables, id: id) }
    }
}
