extension RuleDecoder {
    private static let requestKeys: [String] = [
        "method", "scheme", "host", "path", "target", "query", "headers", "cookies", "form", "body", "json",
        "jsonContains", "anyOf", "allOf", "not", "jsonLike", "jsonPath", "pathParameters", "rawMethod", "rawPath",
        "url", "multipart", "extras", "xml", "xPath", "graphQL",
    ]

    /// Reads a request pattern, which is a string such as `"GET /path"` or an object.
    ///
    /// - Parameters:
    ///   - json: The pattern.
    ///   - depth: How many patterns enclose it.
    ///   - outerPaths: The paths of the enclosing pattern. If this pattern has no path of its own, it may name the
    ///     parameters of those paths, such as `id` for `/orders/{id}`.
    package func matcher(_ json: JSON, depth: Int = 0, outerPaths: [StubText] = []) -> StubMatcher? {
        if let text = json.string { return matcher(shortForm: text, at: json) }

        guard json.members != nil, let fields = reader.fields(json, "a request", keys: Self.requestKeys) else {
            return reader.reportMismatch(json, "a request", expected: "a string such as \"GET /path\", or an object")
        }
        guard depth < RuleChecks.deepestNesting else {
            reader.reportError(at: json, RuleChecks.tooDeepMessage(for: "requests"))
            return nil
        }

        var result = StubMatcher.any
        result.methods = conditions(fields["method"], "method", check: checkMethod)
        result.schemes = conditions(fields["scheme"], "scheme", check: checkScheme)
        result.hosts = hosts(fields["host"])
        result.paths = conditions(fields["path"], "path", check: checkPath)

        let paths = result.paths.isEmpty ? outerPaths : result.paths
        checkParameterNames(fields["pathParameters"], in: paths)
        readRawConditions(fields, into: &result)
        result.named = NamedCondition.Place.allCases.flatMap { namedConditions(fields[$0.rawValue], in: $0) }
        result.parts = partConditions(fields["multipart"])
        result.extras = extras(fields["extras"])
        readBodyConditions(fields, into: &result)

        func nestedMatchers(_ key: String) -> [StubMatcher] {
            nonEmptyList(fields[key], key).compactMap { matcher($0, depth: depth + 1, outerPaths: paths) }
        }
        result.anyOf = nestedMatchers("anyOf")
        result.allOf = nestedMatchers("allOf")
        result.noneOf = nestedMatchers("not")
        return result
    }

    func hosts(_ json: JSON?) -> [StubText] {
        conditions(json, "host") { host, json in
            report(RuleChecks.finding(inHost: host), at: json)
            return host
        }
    }

    func extras(_ json: JSON?) -> [ExtrasPlace: [StubText]] {
        let places = ExtrasPlace.allCases
        guard let json, let fields = reader.fields(json, "\"extras\"", keys: places.map(\.rawValue)) else { return [:] }

        var extras: [ExtrasPlace: [StubText]] = [:]
        for place in places {
            guard let names = fields[place.rawValue] else { continue }
            extras[place] = reader.list(names).compactMap { condition($0, place.rawValue) }
        }
        return extras
    }

    private func matcher(shortForm text: String, at json: JSON) -> StubMatcher {
        var matcher = StubMatcher(text)
        matcher.methods = matcher.methods.map { checkMethod($0, at: json) }
        for host in matcher.hosts { report(RuleChecks.finding(inHost: host), at: json) }
        for path in matcher.paths { report(RuleChecks.finding(inPath: path), at: json) }
        return matcher
    }

    /// Reads the conditions on the method and the URL as they were sent.
    private func readRawConditions(_ fields: JSONReader.Fields, into matcher: inout StubMatcher) {
        matcher.rawMethod = fields["rawMethod"].flatMap { condition($0, "rawMethod") }
        matcher.rawPath = fields["rawPath"].flatMap { condition($0, "rawPath") }
        matcher.target = fields["target"].flatMap { condition($0, "target") }
        matcher.url = fields["url"].flatMap { condition($0, "url") }
        if let json = fields["url"], let url = json.string {
            report(RuleChecks.finding(inURL: .equals(url)), at: json)
        }
    }

    private func readBodyConditions(_ fields: JSONReader.Fields, into matcher: inout StubMatcher) {
        matcher.body = fields["body"].flatMap { condition($0, "body") }
        matcher.json = fields["json"]?.text
        matcher.jsonContains = fields["jsonContains"]?.text
        matcher.bodyTests = jsonLikeConditions(fields["jsonLike"]) + jsonPathConditions(fields["jsonPath"])
        matcher.bodyTests += xmlConditions(fields["xml"]) + xPathConditions(fields["xPath"])
        matcher.graphQL = fields["graphQL"].flatMap(graphQLCondition)
    }

    /// Reads one condition or a list of them. `check` reports what is wrong with each, and returns its normal form.
    private func conditions(_ json: JSON?, _ name: String, check: (StubText, JSON) -> StubText) -> [StubText] {
        nonEmptyList(json, name).compactMap { item in
            guard let condition = condition(item, name) else { return nil }
            return check(condition, item)
        }
    }

    /// Reads an object such as that of `headers`, which has a condition or a list of exact values for each name.
    func namedConditions(_ json: JSON?, in place: NamedCondition.Place) -> [NamedCondition] {
        reader.members(json, place.rawValue.quoted).compactMap { member in
            if place == .headers {
                report(RuleChecks.finding(inHeaderName: member.key), at: member.keyPosition)
            }
            let values = nonEmptyList(member.value, member.key).compactMap { condition($0, member.key) }
            guard let first = values.first else { return nil }

            let isList = member.value.items != nil
            guard isList else { return NamedCondition(place, member.key, .any(first)) }

            if place == .pathParameters {
                reader.reportError(at: member.value, "a path parameter has one value; use \"anyOf\"")
            }
            report(RuleChecks.finding(inListOfValues: values), at: member.value)
            return NamedCondition(place, member.key, .exactly(values))
        }
    }

    private func checkParameterNames(_ json: JSON?, in paths: [StubText]) {
        for member in json?.members ?? [] {
            report(RuleChecks.finding(inPathParameter: member.key, of: paths), at: member.keyPosition)
        }
    }

    private func checkMethod(_ method: StubText, at json: JSON) -> StubText {
        report(RuleChecks.finding(inMethod: method), at: json)
        return method.normalizedAsMethod
    }

    private func checkScheme(_ scheme: StubText, at json: JSON) -> StubText {
        report(RuleChecks.finding(inScheme: scheme), at: json)
        return scheme.normalizedAsScheme
    }

    private func checkPath(_ path: StubText, at json: JSON) -> StubText {
        report(RuleChecks.finding(inPath: path), at: json)
        return path
    }
}
