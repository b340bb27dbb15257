import StubdCore

/// An XPath 1.0 expression (https://www.w3.org/TR/xpath-10/).
///
/// Without namespaces of its own it goes by local names, so `//Body` and `//s:Body` both find `<soap:Body>`.
package struct XPath: Sendable {
    private let expression: String
    private let namespaces: [String: String]
    private let usesNamespaces: Bool
    private let stepLimit: Int

    package init(_ source: String, namespaces: [String: String] = [:], context: WorkContext) throws(StubError) {
        self.namespaces = namespaces
        usesNamespaces = !namespaces.isEmpty || source.contains("namespace-uri") || Self.asksForPrefixedName(source)
        expression = namespaces.isEmpty ? Self.withoutPrefixes(source) : source
        stepLimit = context.limits.xPathSteps

        // Trying it out finds an unknown function too, unless that stands in a predicate.
        let sample = XMLSource("<a/>".bytes, context: context)
        _ = try sample.document(keepingNamespaces: usesNamespaces)
        do {
            _ = try find(in: sample, asMarkup: false)
        } catch {
            throw StubError(.invalidInput, "bad XPath \(source.quoted): \(error); fix it")
        }
    }

    /// - Parameter asMarkup: Whether an element that is found is written as XML. Otherwise it gives its text.
    package func find(in source: XMLSource, asMarkup: Bool) throws(StubError) -> XPathResult {
        let document = try source.document(keepingNamespaces: usesNamespaces)
        return try document.find(expression, namespaces: namespaces, asMarkup: asMarkup, stepLimit: stepLimit)
    }

    /// Whether it calls `name()`, as opposed to `local-name()`.
    private static func asksForPrefixedName(_ source: String) -> Bool {
        source.replacing("local-name(", with: "").contains("name(")
    }

    private static func withoutPrefixes(_ source: String) -> String {
        let colon = UInt8(ascii: ":")
        let bytes = source.bytes
        var output: [UInt8] = []
        var openQuote: UInt8?

        for (index, byte) in bytes.enumerated() {
            if byte == openQuote {
                openQuote = nil
            } else if openQuote == nil, "'\"".utf8.contains(byte) {
                openQuote = byte
            }

            // Two colons follow the name of an axis.
            let isSingleColon = byte == colon && output.last != colon && bytes[(index + 1)...].first != colon
            guard openQuote == nil, isSingleColon else {
                output.append(byte)
                continue
            }
            while let last = output.last, last.isUnreserved || !last.isASCIIByte { output.removeLast() }
        }
        return output.lossyText
    }
}
