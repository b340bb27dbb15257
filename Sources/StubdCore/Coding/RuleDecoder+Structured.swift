// Reads the conditions on XML, times, `Accept` and GraphQL.
extension RuleDecoder {
    /// Reads a document, an object such as `{"value": "<a/>", "ignoreOrder": true}`, or a list of those.
    func xmlConditions(_ json: JSON?) -> [StubText] {
        nonEmptyList(json, "xml").compactMap { item in
            textWithOptions(
                item, .xml, operandKey: "value", switches: [.ignoreOrder, .ignoreNamespaces, .placeholders])
        }
    }

    /// Reads a time, or an object such as `{"time": "now", "format": "unix"}`.
    func timeCondition(_ json: JSON, _ test: StubText.Test) -> StubText? {
        textWithOptions(json, test, operandKey: "time", texts: [.format, .truncateExpected, .truncateActual])
    }

    /// Reads a path, an object of paths with a condition for each, an object with an `expression`, or a list of those.
    func xPathConditions(_ json: JSON?, depth: Int = 0) -> [StubText] {
        nonEmptyList(json, "xPath").flatMap { item -> [StubText] in
            if item["expression"] != nil { return [xPathWithOptions(item, depth: depth)].compactMap { $0 } }
            return pathConditions(in: item, name: "xPath", example: "//order/@id", depth: depth) { .xPath($0, $1) }
        }
    }

    private func xPathWithOptions(_ json: JSON, depth: Int) -> StubText? {
        guard let fields = reader.fields(json, "\"xPath\"", keys: ["expression", "namespaces", "value", "markup"]),
            let path = reader.string(fields["expression"], "\"expression\"")
        else { return nil }

        var namespaces: [String: String] = [:]
        for member in reader.members(fields["namespaces"], "\"namespaces\"") {
            namespaces[member.key] = reader.string(member.value, "a namespace")
        }
        let value = fields["value"].flatMap { condition($0, "value", depth: depth) }
        let asMarkup = reader.bool(fields["markup"], "\"markup\"") ?? false
        return checkSyntax(of: .xPath(path, value, namespaces: namespaces, asMarkup: asMarkup), at: json)
    }

    /// Reads an object such as `{"type": "text/csv", "among": ["application/json", "text/csv"]}`.
    func prefersCondition(_ json: JSON) -> StubText? {
        guard let fields = reader.fields(json, "\"prefers\"", keys: ["type", "among"]) else { return nil }
        guard let type = reader.string(fields["type"], "\"type\"") else {
            reader.reportMissing("type", in: json, "\"prefers\" has no \"type\"; name a media type")
            return nil
        }
        return .prefers(type, among: reader.list(fields["among"]).compactMap { reader.string($0, "\"among\"") })
    }

    /// Reads an operation's name, or an object such as `{"operation": "User", "variables": {"id": 7}}`.
    func graphQLCondition(_ json: JSON) -> GraphQLCondition? {
        if let name = json.string { return GraphQLCondition(operation: .equals(name)) }
        guard let fields = reader.fields(json, "\"graphQL\"", keys: ["operation", "variables", "id"]) else {
            return nil
        }

        // This reports variables that are no object.
        _ = reader.members(fields["variables"], "\"variables\"")
        return GraphQLCondition(
            operation: fields["operation"].flatMap { condition($0, "operation") }, variables: fields["variables"]?.text,
            id: fields["id"].flatMap { condition($0, "id") })
    }

    /// Reads a test's operand by itself, or an object that has it under `operandKey` beside the test's options.
    private func textWithOptions(
        _ json: JSON, _ test: StubText.Test, operandKey: String, switches: [StubText.Option] = [],
        texts: [StubText.Option] = []
    ) -> StubText? {
        let name = test.rawValue.quoted
        guard json.members != nil else {
            return reader.string(json, name).flatMap { checkSyntax(of: StubText(test, $0), at: json) }
        }

        let fields = reader.fields(json, name, keys: [operandKey] + (switches + texts).map(\.rawValue)) ?? [:]
        guard let operand = reader.string(fields[operandKey], operandKey.quoted) else {
            reader.reportMissing(operandKey, in: json, "\(name) has no \(operandKey.quoted); add it")
            return nil
        }

        var options: [StubText.Option: String?] = [:]
        for option in switches where reader.bool(fields[option.rawValue], option.rawValue.quoted) == true {
            options[option] = "true"
        }
        for option in texts { options[option] = reader.string(fields[option.rawValue], option.rawValue.quoted) }
        return checkSyntax(of: StubText(test, operand, options: options), at: json)
    }
}
