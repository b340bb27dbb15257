import StubdCore

/// The GraphQL operation that a request asks for (https://graphql.github.io/graphql-over-http/draft/).
struct GraphQLCall {
    /// The keys under which clients send the id of a persisted query, apart from Apollo's `extensions`.
    private static let idKeys: [String] = ["documentId", "doc_id", "queryId"]

    /// Nil for an operation with no name.
    let name: String?
    let variables: JSON
    /// The hash or the id of a persisted query.
    let id: String?

    /// Nil if the request is not one GraphQL call. A batch is not, since its answer has another form.
    init?(in view: RequestView) {
        let fields = Self.fields(of: view)
        func json(_ key: String) -> JSON? {
            // In a query or a form, and from some clients in JSON too, an object stands in a string.
            guard let text = fields[key]?.string else { return fields[key] }
            return try? view.context.parseJSON(text.bytes)
        }

        let givenName = fields["operationName"]?.string.flatMap { $0.isEmpty ? nil : $0 }
        let document = fields["query"]?.string.flatMap(GraphQLDocument.init)
        // Relay sends a plain `id`, which only counts beside `variables`.
        let relayID = fields["variables"] == nil ? nil : fields["id"]
        let ids = [json("extensions")?["persistedQuery"]?["sha256Hash"]] + Self.idKeys.map { fields[$0] } + [relayID]

        id = ids.lazy.compactMap { $0?.string }.first
        guard document != nil || id != nil || givenName != nil else { return nil }
        name = givenName ?? document?.operation(named: nil)?.name
        variables = json("variables").flatMap { $0.isNull ? nil : $0 } ?? .object([:])
    }

    private static func fields(of view: RequestView) -> JSON {
        func object(of pairs: [PercentEncoding.Pair]) -> JSON {
            JSON(.object(pairs.map { JSON.Member($0.name.lossyText, .string($0.value.lossyText)) }))
        }

        if view.body.isEmpty { return object(of: view.query) }
        if let json = try? view.json.get() {
            // Some clients send the operation's name in the URL, and the rest in the body.
            guard !view.query.isEmpty, let members = json.members else { return json }
            return JSON(.object(((object(of: view.query).members ?? []) + members).withoutRepeatedKeys))
        }
        // An upload has the call in one of its parts (https://github.com/jaydenseric/graphql-multipart-request-spec).
        if let part = view.parts?.first(where: { $0.name == "operations" }) {
            return (try? view.context.parseJSON(part.content)) ?? .null
        }

        let isDocument = MediaType.essence(view.request.headers["Content-Type"]) == "application/graphql"
        return object(of: view.query + (isDocument ? [(name: "query".bytes, value: view.text)] : view.form))
    }
}
