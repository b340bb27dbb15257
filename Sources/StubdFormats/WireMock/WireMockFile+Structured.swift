import StubdCore
import StubdEngine

// Translates the tests of XML, times and multipart bodies.
extension WireMockFile {
    /// The rule's name for each placeholder of XMLUnit, which WireMock uses to compare XML.
    private static let xmlPlaceholders: KeyValuePairs<String, String> = [
        "${xmlunit.ignore}": "${optional}", "${xmlunit.isNumber}": #"${regex}[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"#,
    ]

    /// Reports a condition that does not compile as an error, since WireMock refuses such a mapping too.
    func checked(_ condition: StubText, at json: JSON) -> StubText {
        guard let problem = translation.context.syntaxChecks.condition(condition) else { return condition }
        reader.reportError(at: json, problem)
        return .present
    }

    // MARK: XML

    func xmlCondition(_ document: String, options: JSON) throws(Unsupported) -> StubText {
        for key in ["placeholderOpeningDelimiterRegex", "placeholderClosingDelimiterRegex"] {
            if let json = options[key], !json.isNull { throw Unsupported(key.quoted, at: json) }
        }
        if isTrue(options["ignoreOrderOfSameNode"]) { throw Unsupported("\"ignoreOrderOfSameNode\"", at: options) }

        let exemptions = options["exemptedComparisons"]?.items ?? []
        if let other = exemptions.first(where: { $0.string != "NAMESPACE_URI" }) {
            throw Unsupported("the exempted comparison \(other.summary)", at: other)
        }

        // Unless it is told to be strict, WireMock lets a document with no namespace match one that has some.
        let isStrict = options["namespaceAwareness"]?.string == "STRICT" || document.contains("xmlns")
        let hasPlaceholders = isTrue(options["enablePlaceholders"])
        return .xml(
            hasPlaceholders ? try translatingXMLPlaceholders(in: document, at: options) : document, ignoreOrder: true,
            ignoreNamespaces: !isStrict || !exemptions.isEmpty, placeholders: hasPlaceholders)
    }

    private func translatingXMLPlaceholders(in document: String, at place: JSON) throws(Unsupported) -> String {
        var text = Self.xmlPlaceholders.reduce(document) { $0.replacing($1.key, with: $1.value) }

        // XMLUnit's regex may match any part of the text.
        let opening = "${xmlunit.matchesRegex("
        while let start = text.firstRange(of: opening), let end = text[start.upperBound...].firstRange(of: ")}") {
            let regex = JavaRegex.translated(String(text[start.upperBound..<end.lowerBound]), isJava: true)
            text.replaceSubrange(start.lowerBound..<end.upperBound, with: "${regex}.*?(?:\(regex)).*")
        }

        if let other = text.firstRange(of: "${xmlunit.") {
            let name = String(text[other.lowerBound...]).cut(at: "}").before
            throw Unsupported("the placeholder \((name + "}").quoted)", at: place)
        }
        return text
    }

    /// The operand is a path, or an object that has the path under `"expression"` and a test of what it selects.
    func xPathCondition(_ operand: JSON, options: JSON, depth: Int) throws(Unsupported) -> StubText {
        let pathJSON = operand["expression"] ?? operand
        let path = reader.string(pathJSON, "\"matchesXPath\", or its \"expression\",") ?? "/"
        let valueTest: StubText? = operand.members == nil ? nil : try condition(operand, depth: depth + 1)

        var namespaces: [String: String] = [:]
        for member in (options["xPathNamespaces"] ?? operand["xPathNamespaces"])?.members ?? [] {
            namespaces[member.key] = text(member.value, "a namespace")
        }
        if let problem = translation.context.syntaxChecks.condition(.xPath(path, namespaces: namespaces)) {
            throw Unsupported(at: pathJSON, because: problem)
        }

        // In WireMock a path that finds nothing meets no test, not even `absent`.
        let test = valueTest == .absent ? .not(.present) : valueTest
        return .xPath(path, test, namespaces: namespaces, asMarkup: true)
    }

    // MARK: Times

    func timeCondition(_ test: StubText.Test, _ time: String, options: JSON) throws(Unsupported) -> StubText {
        func option(_ key: String) -> String? {
            guard let json = options[key], !json.isNull else { return nil }
            return text(json, key.quoted)
        }

        var expected = time
        if time.lowercased().hasPrefix("now"), let amount = option("expectedOffset"),
            let unit = option("expectedOffsetUnit")
        {
            expected = "now \(amount) \(unit)"
        }
        let condition = StubText(
            test, expected,
            options: [
                .format: option("actualFormat"), .truncateExpected: option("truncateExpected"),
                .truncateActual: option("truncateActual"),
            ])

        if let problem = translation.context.syntaxChecks.condition(condition) {
            throw Unsupported(at: options, because: problem)
        }
        return condition
    }

    // MARK: Multipart

    /// Translates one item of `"multipartPatterns"`.
    func multipartMatcher(_ json: JSON) throws(Unsupported) -> StubMatcher {
        let fields = fields(
            json, "a multipart pattern", keys: ["name", "fileName", "matchingType", "headers", "bodyPatterns"])

        // `name` is only a label. WireMock's clients ask for a part's name by a test of its `Content-Disposition`.
        var part = PartCondition.Part(fileName: text(fields["fileName"], "\"fileName\"").map(StubText.equals))
        for member in reader.members(fields["headers"], "\"headers\"") {
            part.headers.append(NamedCondition(.headers, member.key, .any(try condition(member.value))))
        }
        let tests = try items(fields["bodyPatterns"], "\"bodyPatterns\"").map { (json) throws(Unsupported) in
            try condition(json)
        }
        if !tests.isEmpty { part.content = .allOf(tests) }

        let isMultipart = StubMatcher.multipart(PartCondition.anyName, .present)
        guard fields["matchingType"]?.string == "ALL" else { return isMultipart && Self.matcher(ofAnyPart: part) }

        // Every part fits if none fails any one of the tests.
        var failing = part.headers.map { header in
            PartCondition.Part(headers: [NamedCondition(.headers, header.name, .any(.not(.allOf(header.values.texts))))]
            )
        }
        if let content = part.content { failing.append(PartCondition.Part(content: .not(content))) }
        if let fileName = part.fileName { failing.append(PartCondition.Part(fileName: .not(fileName))) }
        return failing.reduce(isMultipart) { $0 && !Self.matcher(ofAnyPart: $1) }
    }

    private static func matcher(ofAnyPart part: PartCondition.Part) -> StubMatcher {
        StubMatcher { $0.parts = [PartCondition(PartCondition.anyName, part)] }
    }
}
