import StubdCore

/// Reads the saved examples of a Postman collection, version 2.0 or 2.1 (https://schema.postman.com).
///
/// As on Postman's mock servers, a request gets the nearest example of its method and path, and can choose another with
/// the header `x-mock-response-name` or `x-mock-response-code`.
struct PostmanCollection {
    private struct Example {
        let json: JSON
        let request: PostmanRequest
        let response: StubResponse
    }

    let translation: Translation

    func translate(_ root: JSON) {
        var unanswered: [JSON] = []
        let examples = examples(in: root, variables: PostmanVariables(), unanswered: &unanswered)
        for item in unanswered {
            _ = translation.attempt("request") { () throws(Unsupported) -> Void? in
                throw Unsupported(at: item, because: "\((item["name"]?.string ?? "it").quoted) has no saved example")
            }
        }

        var groups = Dictionary(grouping: examples, by: \.request.endpoint)
        for example in examples {
            if let group = groups.removeValue(forKey: example.request.endpoint) { addRules(forOneEndpoint: group) }
        }
    }

    /// - Parameter item: A collection, a folder or a request.
    private func examples(in item: JSON, variables outer: PostmanVariables, unanswered: inout [JSON]) -> [Example] {
        let variables = outer.adding(item["variable"])
        guard let request = item["request"] else {
            return (item["item"]?.items ?? []).flatMap {
                examples(in: $0, variables: variables, unanswered: &unanswered)
            }
        }

        let saved = item["response"]?.items ?? []
        if saved.isEmpty { unanswered.append(item) }
        return saved.compactMap { json in
            translation.attempt("example") { () throws(Unsupported) in
                let original = json["originalRequest"].flatMap { $0["url"] == nil && $0.string == nil ? nil : $0 }
                return Example(
                    json: json,
                    request: try PostmanRequest(
                        original ?? request, variables: variables, context: translation.context),
                    response: try Self.response(of: json, variables: variables))
            }
        }
    }

    private static func response(of example: JSON, variables: PostmanVariables) throws(Unsupported) -> StubResponse {
        let code = example["code"].flatMap { $0.isNull ? nil : $0 } ?? .int(200)
        guard let status = code.int ?? Int(code.string ?? ""), (200...999).contains(status) else {
            throw Unsupported("the status \(code.summary)", at: code)
        }

        let enabledHeaders = example["header"]?.items?.filter { $0["disabled"]?.bool != true } ?? []
        let pairs: [JSON] = enabledHeaders.map { header in
            .object([
                "name": header["key"], "value": header["value"].map { .string(variables.filled($0.stringOrText)) },
            ])
        }
        var headers = HAREntryReader.headers(.array(pairs))
        // The body is saved as text.
        headers["Content-Encoding"] = nil
        if example["_postman_previewlanguage"]?.string?.lowercased() == "json" {
            headers = headers.filling(from: ["Content-Type": MediaType.json])
        }

        let body = StubResponse.allowsBody(status) ? variables.filled(example["body"]?.string ?? "") : ""
        return .recorded(status: status, headers: headers, body: body.bytes)
    }

    private func addRules(forOneEndpoint examples: [Example]) {
        let endpoint = examples[0].request.endpoint
        // Of examples for the same request, a success is the usual one.
        let ordered = examples.filter { $0.response.status < 400 } + examples.filter { $0.response.status >= 400 }
        let bodiesDiffer = Set(examples.map(\.request.body)).count > 1

        var matchers: Set<StubMatcher> = []
        func add(_ example: Example, matching matcher: StubMatcher, priority: Int = 0) {
            guard matchers.insert(matcher).inserted else { return }
            var rule = StubRule.when(matcher, example.response)
            rule.priority = priority
            translation.add("example", at: example.json) { rule }
        }

        // One operation's example must not answer another operation.
        if let usual = ordered.first(where: { $0.request.body.graphQL == nil }) { add(usual, matching: endpoint) }
        for example in ordered {
            let body = bodiesDiffer || example.request.body.graphQL != nil ? example.request.body : .any
            if examples.count > 1 || body != .any {
                add(example, matching: endpoint && example.request.arguments && body)
            }
            if let operation = example.request.body.graphQL?.operation {
                add(example, matching: endpoint && .graphQL(operation))
            }
        }

        for example in ordered where examples.count > 1 {
            if let name = example.json["name"]?.string {
                add(example, matching: endpoint && .header("x-mock-response-name", .equals(name)), priority: 2)
            }
            add(
                example, matching: endpoint && .header("x-mock-response-code", "\(example.response.status)"),
                priority: 1)
        }
    }
}
