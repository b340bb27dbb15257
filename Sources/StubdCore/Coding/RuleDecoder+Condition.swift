extension RuleDecoder {
    static let conditionKeys: [String] = [
        "contains", "prefix", "suffix", "regex", "base64", "ignoringCase", "absent", "jsonPath", "jsonLike", "not",
        "allOf", "anyOf", "sha256", "xml", "xPath", "before", "after", "sameTime", "prefers", "keepPlus",
    ]

    /// Reads a condition on text. That is a value to be equal to, or an object with one key, such as `{"prefix": "a"}`.
    func condition(_ json: JSON, _ name: String, depth: Int = 0) -> StubText? {
        guard let members = json.members else { return reader.scalarText(json, name.quoted).map(StubText.equals) }

        let fields = reader.fields(json, name.quoted, keys: Self.conditionKeys) ?? [:]
        if members.isEmpty || fields.count > 1 {
            reader.reportError(
                at: json, "a condition takes just one of \(Self.conditionKeys.map(\.quoted).listed("or"))")
            return nil
        }
        guard depth < RuleChecks.deepestNesting else {
            reader.reportError(at: json, RuleChecks.tooDeepMessage(for: "conditions"))
            return nil
        }
        guard let (key, value) = fields.first, let test = StubText.Test(rawValue: key) else { return nil }

        func nestedConditions() -> [StubText] {
            nonEmptyList(value, key).compactMap { condition($0, key, depth: depth + 1) }
        }

        switch test {
        case .absent:
            guard let isAbsent = reader.bool(value, "\"absent\"") else { return nil }
            return isAbsent ? .absent : .present
        case .not: return .not(.anyOf(nestedConditions()))
        case .allOf: return .allOf(nestedConditions())
        case .anyOf: return .anyOf(nestedConditions())
        case .jsonPath: return .allOf(jsonPathConditions(value, depth: depth + 1))
        case .jsonLike: return .allOf(jsonLikeConditions(value))
        case .xml: return .allOf(xmlConditions(value))
        case .xPath: return .allOf(xPathConditions(value, depth: depth + 1))
        case .before, .after, .sameTime: return timeCondition(value, test)
        case .prefers: return prefersCondition(value)
        case .keepPlus: return StubText(.keepPlus, parts: [.allOf(nestedConditions())])
        default: return textCondition(test, value)
        }
    }

    /// Reads a path, or an object of paths with a condition for each, or a list of those.
    func jsonPathConditions(_ json: JSON?, depth: Int = 0) -> [StubText] {
        nonEmptyList(json, "jsonPath").flatMap { item in
            pathConditions(in: item, name: "jsonPath", example: "$.id", depth: depth, make: StubText.jsonPath)
        }
    }

    /// Reads an object such as `{"value": [1, 2], "ignoreOrder": true}`, or a list of those.
    func jsonLikeConditions(_ json: JSON?) -> [StubText] {
        nonEmptyList(json, "jsonLike").compactMap(jsonLikeCondition)
    }

    /// Reads a path, or an object of paths with a condition for each.
    func pathConditions(in json: JSON, name: String, example: String, depth: Int, make: (String, StubText?) -> StubText)
        -> [StubText]
    {
        if let path = json.string {
            guard let condition = checkSyntax(of: make(path, nil), at: json) else { return [] }
            return [condition]
        }
        guard let members = json.members, !members.isEmpty else {
            let expected = "a path, or an object such as {\(example.quoted): \"7\"}"
            return reader.reportMismatch(json, name.quoted, expected: expected) ?? []
        }
        return reader.members(json, name.quoted).compactMap { member in
            guard let value = condition(member.value, member.key, depth: depth) else { return nil }
            return checkSyntax(of: make(member.key, value), at: member.keyPosition)
        }
    }

    private func jsonLikeCondition(_ json: JSON) -> StubText? {
        let keys = ["value", "ignoreOrder", "ignoreExtras"]
        guard let fields = reader.fields(json, "\"jsonLike\"", keys: keys) else { return nil }
        guard let value = fields["value"] else {
            reader.reportMissing("value", in: json, "\"jsonLike\" has no \"value\"; put the JSON there")
            return nil
        }

        let condition = StubText.jsonLike(
            value.text,
            ignoreOrder: reader.bool(fields["ignoreOrder"], "\"ignoreOrder\"") ?? false,
            ignoreExtras: reader.bool(fields["ignoreExtras"], "\"ignoreExtras\"") ?? false)
        return checkSyntax(of: condition, at: value)
    }

    /// Reads the operand of a test that takes a piece of text, such as `prefix` or `regex`.
    private func textCondition(_ test: StubText.Test, _ json: JSON) -> StubText? {
        guard let operand = reader.scalarText(json, test.rawValue.quoted) else { return nil }

        if test == .base64 { return base64(json).map(StubText.bytes) }
        if test == .sha256 {
            report(RuleChecks.finding(inDigest: operand), at: json)
            return .sha256(operand)
        }
        if test == .regex, let finding = RuleChecks.finding(inRegex: operand, checks: checks) {
            report(finding, at: json)
            return nil
        }
        return StubText(test, operand)
    }

    /// Returns the condition if the engine accepts it. Otherwise it reports the problem and returns nil.
    func checkSyntax(of condition: StubText, at json: JSON) -> StubText? {
        guard let problem = checks.condition(condition) else { return condition }
        reader.reportError(at: json, problem)
        return nil
    }
}
