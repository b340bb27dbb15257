extension StubMatcher {
    /// The matcher as the object that a rule file has under `request`.
    package func encoded() throws(StubError) -> JSON {
        .object([
            "method": .oneOrMany(try methods.encoded()),
            "rawMethod": try rawMethod?.encoded(),
            "scheme": .oneOrMany(try schemes.encoded()),
            "host": .oneOrMany(try hosts.encoded()),
            "path": .oneOrMany(try paths.encoded()),
            "pathParameters": try encodeNamedConditions(in: .pathParameters),
            "rawPath": try rawPath?.encoded(),
            "target": try target?.encoded(),
            "url": try url?.encoded(),
            "query": try encodeNamedConditions(in: .query),
            "headers": try encodeNamedConditions(in: .headers),
            "cookies": try encodeNamedConditions(in: .cookies),
            "form": try encodeNamedConditions(in: .form),
            "multipart": try encodeParts(),
            "extras": try Self.encoded(extras: extras),
            "body": try body?.encoded(),
            "json": try json.map(JSON.parseInRule),
            "jsonContains": try jsonContains.map(JSON.parseInRule),
            "jsonLike": try encodeBodyTests(.jsonLike),
            "jsonPath": try encodeBodyTests(.jsonPath),
            "xml": try encodeBodyTests(.xml),
            "xPath": try encodeBodyTests(.xPath),
            "graphQL": try graphQL?.encoded(),
            "anyOf": try Self.encodeNested(anyOf),
            "allOf": try Self.encodeNested(allOf),
            "not": try Self.encodeNested(noneOf),
        ])
    }

    /// The matcher in a few words, for messages.
    package var summary: String {
        if self == .any { return "any request" }
        var withoutExtras = self
        withoutExtras.extras = [:]
        if let shortForm = withoutExtras.shortForm { return shortForm.excerpt() }
        guard let json = try? encoded() else { return "a request with invalid JSON" }
        return json.text.excerpt()
    }

    /// The matcher as `METHOD path-or-URL?query`, or nil if that form cannot express all of it.
    var shortForm: String? {
        guard methods.count <= 1, let path = paths.first?.operand else { return nil }

        func escaped(_ text: String) -> String { PercentEncoding.encode(text.utf8, keeping: \.isUnreserved) }
        let queryItems: [String] = named.compactMap { condition in
            guard case .any(let text) = condition.values else { return nil }
            return escaped(condition.name) + "=" + escaped(text.operand)
        }
        let host = hosts.first?.operand ?? ""
        let query = queryItems.isEmpty ? "" : "?" + queryItems.joined(separator: "&")
        let url = host + path + query
        let candidate = (methods.map(\.operand) + [url]).joined(separator: " ")

        // The candidate ignores most kinds of condition, so it only counts if it reads back as the same matcher.
        return StubMatcher(candidate) == self ? candidate : nil
    }

    private func encodeNamedConditions(in place: NamedCondition.Place) throws(StubError) -> JSON? {
        try named.filter { $0.place == place }.encoded()
    }

    private func encodeParts() throws(StubError) -> JSON? {
        var members: [JSON.Member] = []
        for condition in parts {
            let encodedParts = try condition.parts.map { (part) throws(StubError) in try part.encoded() }
            members.append(JSON.Member(condition.name, condition.isExactList ? .array(encodedParts) : encodedParts[0]))
        }
        return .objectUnlessEmpty(members)
    }

    /// The value of the `extras` key of a request or a file.
    package static func encoded(extras: [ExtrasPlace: [StubText]]) throws(StubError) -> JSON? {
        var members: [JSON.Member] = []
        for place in ExtrasPlace.allCases {
            guard let names = extras[place] else { continue }
            members.append(JSON.Member(place.rawValue, .array(try names.encoded())))
        }
        return .objectUnlessEmpty(members)
    }

    /// The value of a matcher's key such as `jsonPath` or `xml`.
    ///
    /// A condition encodes itself as `{"jsonPath": value}`. The matcher writes that key, so only `value` is kept.
    private func encodeBodyTests(_ test: StubText.Test) throws(StubError) -> JSON? {
        let conditions = try bodyTests.filter { $0.test == test }.encoded()
        return .oneOrMany(conditions.compactMap { $0[test.rawValue] })
    }

    private static func encodeNested(_ matchers: [StubMatcher]) throws(StubError) -> JSON? {
        if matchers.isEmpty { return nil }
        return .array(try matchers.map { (matcher) throws(StubError) in try matcher.encoded() })
    }
}

extension GraphQLCondition {
    fileprivate func encoded() throws(StubError) -> JSON {
        .object([
            "operation": try operation?.encoded(), "variables": try variables.map(JSON.parseInRule),
            "id": try id?.encoded(),
        ])
    }
}

extension PartCondition.Part {
    fileprivate func encoded() throws(StubError) -> JSON {
        if fileName == nil, headers.isEmpty { return try (content ?? .present).encoded() }
        return .object([
            "filename": try fileName?.encoded(), "headers": try headers.encoded(), "content": try content?.encoded(),
        ])
    }
}

extension [NamedCondition] {
    fileprivate func encoded() throws(StubError) -> JSON? {
        var members: [JSON.Member] = []
        for condition in self {
            switch condition.values {
            case .any(let text): members.append(JSON.Member(condition.name, try text.encoded()))
            case .exactly(let texts): members.append(JSON.Member(condition.name, .array(try texts.encoded())))
            }
        }
        return .objectUnlessEmpty(members)
    }
}
