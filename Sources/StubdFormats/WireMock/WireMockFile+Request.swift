import StubdCore
import StubdEngine

extension WireMockFile {
    /// The ways to give the URL. If a request has several, the one that comes first in this list counts.
    static let urlKeys: [String] = ["url", "urlPattern", "urlPath", "urlPathPattern", "urlPathTemplate"]
    private static let unsupportedKeys: [String] = ["customMatcher", "clientIp"]
    private static let places: KeyValuePairs<String, NamedCondition.Place> = [
        "queryParameters": .query, "headers": .headers, "cookies": .cookies, "formParameters": .form,
    ]
    private static let requestKeys: [String] =
        urlKeys + unsupportedKeys + places.map(\.key)
        + [
            "method", "scheme", "host", "port", "pathParameters", "basicAuth", "basicAuthCredentials", "bodyPatterns",
            "multipartPatterns",
        ]

    /// Translates a mapping's `"request"`. See https://wiremock.org/docs/request-matching/.
    func matcher(_ json: JSON?) throws(Unsupported) -> StubMatcher {
        let fields = fields(json, "\"request\"", keys: Self.requestKeys)
        var matcher = try methodMatcher(fields["method"]) && urlMatcher(fields) && originMatcher(fields)

        for (key, place) in Self.places {
            for member in reader.members(fields[key], key.quoted) {
                matcher = try matcher && namedMatcher(member, in: place)
            }
        }
        if let credentials = fields["basicAuthCredentials"] ?? fields["basicAuth"] {
            matcher = matcher && basicAuthMatcher(credentials)
        }
        for pattern in items(fields["bodyPatterns"], "\"bodyPatterns\"") {
            matcher = try matcher && bodyMatcher(pattern)
        }
        for pattern in items(fields["multipartPatterns"], "\"multipartPatterns\"") {
            matcher = try matcher && multipartMatcher(pattern)
        }

        try rejectUnsupported(Self.unsupportedKeys, in: fields)
        return matcher
    }

    private func methodMatcher(_ json: JSON?) -> StubMatcher {
        guard let method = text(json, "\"method\"")?.uppercased() else { return .any }
        switch method {
        case "ANY": return .any
        case "GET_OR_HEAD": return .method("GET", "HEAD")
        // A rule for GET answers HEAD too, and a mapping for GET does not.
        case "GET": return .rawMethod(.equals(method))
        default: return .method(.equals(method))
        }
    }

    private func urlMatcher(_ fields: JSONReader.Fields) throws(Unsupported) -> StubMatcher {
        let key = Self.urlKeys.first { fields[$0] != nil }
        if key != "urlPathTemplate", let json = fields["pathParameters"], json.members?.isEmpty != true {
            reader.reportError(at: json, "\"pathParameters\" needs \"urlPathTemplate\" as the only form of the URL")
        }
        guard let key, let json = fields[key], let text = text(json, key.quoted) else { return .any }

        let lacksSlash = (key == "url" || key == "urlPath") && !text.hasPrefix("/")
        let hasQueryInPath = key == "urlPath" && text.contains("?")
        if lacksSlash || hasQueryInPath {
            reader.reportWarning(
                at: json, "no request can match this; \(key.quoted) starts with \"/\", and only \"url\" has a query")
        }

        switch key {
        case "url": return .target(.equals(text))
        case "urlPattern": return .target(try regex(json, key: key))
        case "urlPath": return .rawPath(.equals(text))
        case "urlPathPattern": return .rawPath(try regex(json, key: key))
        default: return try pathTemplateMatcher(text, parameters: fields["pathParameters"])
        }
    }

    private func pathTemplateMatcher(_ template: String, parameters: JSON?) throws(Unsupported) -> StubMatcher {
        var matcher = WireMockPathTemplate(template).matcher
        for member in reader.members(parameters, "\"pathParameters\"") {
            var test = try condition(member.value)
            // A rule sees a parameter after percent-decoding, so the text that it must equal is decoded too.
            if test.test == .equals { test = .bytes(PercentEncoding.decode(test.operand.bytes[...])) }
            matcher = matcher && .pathParameter(member.key, test)
        }
        return matcher
    }

    private func originMatcher(_ fields: JSONReader.Fields) throws(Unsupported) -> StubMatcher {
        var matcher = StubMatcher.any
        if let scheme = text(fields["scheme"], "\"scheme\"") { matcher = .scheme(.equals(scheme)) }
        if let host = fields["host"] {
            // A request to localhost matches a rule whatever host the rule names, which is not so in WireMock. Under
            // "not", a rule's host is compared strictly, so negating twice gives WireMock's behaviour.
            matcher = matcher && !(!.host(try condition(host)))
        }
        if let port = int(fields["port"], "\"port\"") { matcher = matcher && .url(.regex(Self.urlRegex(port: port))) }
        return matcher
    }

    /// A regex for the URLs that name the port, or whose scheme implies it.
    private static func urlRegex(port: Int) -> String {
        let explicit = "[a-z]+://[^/]*:\(port)/.*"
        switch port {
        case 80: return explicit + "|http://[^/:]*/.*"
        case 443: return explicit + "|https://[^/:]*/.*"
        default: return explicit
        }
    }

    private func basicAuthMatcher(_ json: JSON) -> StubMatcher {
        let fields = fields(json, "the credentials", keys: ["username", "password"])
        let username = text(fields["username"], "\"username\"") ?? "null"
        let password = text(fields["password"], "\"password\"") ?? "null"
        // WireMock 2 ignores case in the whole header, even in its Base64.
        return .header("Authorization", .ignoringCase("Basic " + Base64.encode("\(username):\(password)".bytes)))
    }

    private func bodyMatcher(_ pattern: JSON) throws(Unsupported) -> StubMatcher {
        let condition = try condition(pattern, isBody: true)
        if [.jsonPath, .jsonLike, .xml, .xPath].contains(condition.test) {
            return StubMatcher { $0.bodyTests = [condition] }
        }
        return .body(condition)
    }

    /// Translates the test of one query item, header, cookie or form field, which may have several values.
    private func namedMatcher(_ member: JSON.Member, in place: NamedCondition.Place) throws(Unsupported) -> StubMatcher
    {
        func requiring(_ values: NamedCondition.Values) -> StubMatcher {
            StubMatcher { $0.named = [NamedCondition(place, member.key, values)] }
        }

        guard let list = member.value["hasExactly"] ?? member.value["includes"] else {
            return requiring(.any(try condition(member.value, in: place)))
        }
        let isExact = member.value["hasExactly"] != nil
        let conditions = try items(list, "the conditions").map { (json) throws(Unsupported) in
            try condition(json, in: place)
        }

        // In WireMock one value may meet several conditions, whereas `.exactly` pairs each condition with a value of
        // its own. The two agree only if every condition asks for a different text.
        if isExact, Set(conditions.filter { $0.test == .equals }).count == conditions.count {
            return requiring(.exactly(conditions))
        }

        // Otherwise the number of values is checked first, and then each condition by itself.
        let valueCount = requiring(isExact ? .exactly(conditions.map { _ in .present }) : .any(.present))
        return conditions.reduce(valueCount) { matcher, condition in matcher && requiring(.any(condition)) }
    }

    private func condition(_ json: JSON, in place: NamedCondition.Place) throws(Unsupported) -> StubText {
        let test = try condition(json)
        switch place {
        // A missing cookie meets only `absent`, whereas a missing header also meets `doesNotContain`.
        case .cookies where [.not, .anyOf, .allOf].contains(test.test): return .allOf([.present, test])
        // WireMock 3 does not read the `+` of a time zone as a space.
        case .query where test.mayNeedTimeZone: return StubText(.keepPlus, parts: [test])
        default: return test
        }
    }
}

extension StubText {
    fileprivate var mayNeedTimeZone: Bool {
        if [.before, .after, .sameTime].contains(test) { return true }
        return (operand.contains("+") && operand.contains(":")) || parts.contains(where: \.mayNeedTimeZone)
    }
}
