import StubdCore
import StubdEngine

extension WireMockFile {
    private static let unsupportedOperators: [String] = ["matchesJsonSchema", "matchesPathTemplate"]
    private static let operators: [String] =
        [
            "equalTo", "binaryEqualTo", "contains", "doesNotContain", "matches", "doesNotMatch", "absent", "anything",
            "equalToJson", "matchesJsonPath", "and", "or", "not", "equalToXml", "matchesXPath", "before", "after",
            "equalToDateTime",
        ] + unsupportedOperators
    /// stubd's name for each placeholder of JsonUnit, which WireMock uses to compare JSON.
    private static let placeholders: [String: String] = [
        "ignore": "any", "ignore-element": "optional", "any-string": "any-string", "any-number": "any-number",
        "any-boolean": "any-boolean", "regex": "regex",
    ]
    private static let maxConditionDepth: Int = 16

    /// Translates a test of one value, such as `{"equalTo": "text"}`. See https://wiremock.org/docs/request-matching/.
    ///
    /// After it reports an error, the result is only a stand-in, because a mapping with an error is left out.
    /// - Parameter isBody: Whether the value is a request's body.
    func condition(_ json: JSON, isBody: Bool = false, depth: Int = 0) throws(Unsupported) -> StubText {
        guard let member = try operatorMember(of: json, depth: depth) else { return .present }
        let key = member.key
        let operand = member.value

        func string() -> String { reader.string(operand, key.quoted) ?? "" }
        func nested(_ parts: [JSON]) throws(Unsupported) -> [StubText] {
            try parts.map { (part) throws(Unsupported) in try condition(part, isBody: isBody, depth: depth + 1) }
        }
        /// WireMock treats an empty body as a missing value, and a rule treats it as empty text. So a test that empty
        /// text would pass must also require a body.
        func rejectingEmptyBody(_ test: StubText) -> StubText {
            let acceptsEmptyText =
                test.test == .regex ? translation.context.regex(test.operand, matches: "") : test.operand.isEmpty
            return isBody && acceptsEmptyText ? .allOf([.present, test]) : test
        }

        switch key {
        case "equalTo":
            return rejectingEmptyBody(isTrue(json["caseInsensitive"]) ? .ignoringCase(string()) : .equals(string()))
        case "binaryEqualTo":
            if let bytes = Base64.decode(string()) { return .bytes(bytes) }
            return reader.reportMismatch(operand, key.quoted, expected: "Base64") ?? .present
        case "contains": return rejectingEmptyBody(.contains(string()))
        case "doesNotContain": return .not(rejectingEmptyBody(.contains(string())))
        case "matches": return rejectingEmptyBody(try regex(operand, key: key))
        case "doesNotMatch": return .not(rejectingEmptyBody(try regex(operand, key: key)))
        case "absent":
            if operand.bool == false {
                reader.reportWarning(
                    at: operand, "WireMock reads this as true, and so does stubd; use \"matches\": \".*\"")
            }
            return .absent
        case "anything": return .anyOf([.present, .absent])
        case "and": return .allOf(try nested(items(operand, key.quoted)))
        case "or": return .anyOf(try nested(items(operand, key.quoted)))
        case "not": return .not(.anyOf(try nested([operand])))
        case "equalToJson":
            let expected = try translatingPlaceholders(in: expectedJSON(operand), at: operand)
            return .jsonLike(
                expected.text, ignoreOrder: isTrue(json["ignoreArrayOrder"]),
                ignoreExtras: isTrue(json["ignoreExtraElements"]))
        case "matchesJsonPath": return try jsonPathCondition(operand, depth: depth)
        case "equalToXml": return checked(try xmlCondition(string(), options: json), at: operand)
        case "matchesXPath": return try xPathCondition(operand, options: json, depth: depth)
        case "before": return try timeCondition(.before, string(), options: json)
        case "after": return try timeCondition(.after, string(), options: json)
        case "equalToDateTime": return try timeCondition(.sameTime, string(), options: json)
        default: throw Unsupported(key.quoted, at: operand)
        }
    }

    /// The first member whose key is an operator. If there is none, it reports an error and returns nil.
    private func operatorMember(of json: JSON, depth: Int) throws(Unsupported) -> JSON.Member? {
        let members = (json.members ?? []).filter { Self.operators.contains($0.key) }
        guard let first = members.first else {
            let advice = Spelling.advice(
                for: json.members?.last?.key ?? "", in: Self.operators,
                otherwise: "write one such as {\"equalTo\": \"text\"}")
            reader.reportError(at: json, "expected a matcher, found \(json.text.excerpt()); \(advice)")
            return nil
        }
        guard depth < Self.maxConditionDepth else { throw Unsupported("a matcher that nests so deep", at: json) }

        for ignored in members.dropFirst() {
            reader.reportWarning(
                at: ignored.value,
                "WireMock reads only \(first.key.quoted) here, and so does stubd; join the two with \"and\"")
        }
        return first
    }

    /// The operand is a path, or an object that has the path under `"expression"` and a test of what it selects.
    private func jsonPathCondition(_ operand: JSON, depth: Int) throws(Unsupported) -> StubText {
        let pathJSON = operand["expression"] ?? operand
        let path = reader.string(pathJSON, "\"matchesJsonPath\", or its \"expression\",") ?? "$"
        let valueTest: StubText? = operand.members == nil ? nil : try condition(operand, depth: depth + 1)

        let test = StubText.jsonPath(path, valueTest)
        if let problem = translation.context.syntaxChecks.condition(.jsonPath(test.operand)) {
            throw Unsupported(at: pathJSON, because: problem)
        }
        return test
    }

    /// Translates a Java regex.
    func regex(_ json: JSON, key: String) throws(Unsupported) -> StubText {
        let source = reader.string(json, key.quoted) ?? ""
        let translated = JavaRegex.translated(source, isJava: true)
        guard let problem = translation.context.problem(inRegex: translated) ?? JavaRegex.strayBrace(in: source) else {
            return .regex(translated)
        }

        // These problems are limits of PCRE2. The regex may well be valid in Java.
        if ["lookbehind", "property", "too large"].contains(where: { problem.contains($0) }) {
            throw Unsupported("the regex \(source.quoted) (\(problem))", at: json)
        }
        reader.reportError(at: json, "bad regex \(source.quoted): \(problem); fix it, or escape what is meant as text")
        return .present
    }

    /// The operand of `equalToJson` is the JSON itself, or a string that holds it.
    private func expectedJSON(_ operand: JSON) -> JSON {
        guard let text = operand.string else { return operand }
        let depthLimit = translation.context.limits.jsonDepth
        if let parsed = try? JSON.parse(text.bytes, as: .foreign, depthLimit: depthLimit) { return parsed.json }
        return reader.reportMismatch(operand, "\"equalToJson\"", expected: "JSON") ?? .null
    }

    /// Rewrites each placeholder such as `${json-unit.any-number}` as stubd's own.
    private func translatingPlaceholders(in json: JSON, at place: JSON) throws(Unsupported) -> JSON {
        if let items = json.items {
            return .array(
                try items.map { (item) throws(Unsupported) in try translatingPlaceholders(in: item, at: place) })
        }
        if let members = json.members {
            let translated = try members.map { (member) throws(Unsupported) in
                JSON.Member(member.key, try translatingPlaceholders(in: member.value, at: place))
            }
            return JSON(.object(translated))
        }
        guard let text = json.string else { return json }

        let isPlaceholder = text.hasPrefix("${json-unit.") || text.hasPrefix("#{json-unit.")
        guard isPlaceholder, case (let tag, let argument?) = text.cut(at: "}") else {
            // Text such as "${any}", which stubd would treat as one of its own placeholders, is marked as literal.
            return text.hasPrefix("${") ? .string("${text}" + text) : json
        }
        guard let name = Self.placeholders[tag.cut(at: ".").after ?? ""] else {
            throw Unsupported("the placeholder \(text.quoted)", at: place)
        }
        // In JsonUnit's regexes a dot does not match a line break, which is what (?-s) says.
        return .string(
            "${\(name)}" + (name == "regex" ? "(?-s)" + JavaRegex.translated(argument, isJava: true) : argument))
    }
}
