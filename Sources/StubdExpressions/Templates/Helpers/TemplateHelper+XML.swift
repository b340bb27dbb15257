import StubdCore

/// Helpers that read XML.
extension TemplateHelper {
    static let xmlHelpers: [String: TemplateHelper] = [
        "xPath": xPathHelper(prefix: ""),
        "soapXPath": xPathHelper(prefix: "/Envelope/Body/"),
    ]

    private static func xPathHelper(prefix: String) -> TemplateHelper {
        TemplateHelper(2...2) { (literals) throws(StubError) in
            if let path = literals.arguments[1] { _ = try XPath(prefix + path, context: literals.context) }
        } run: { (input) throws(StubError) in
            let text = input[0].text
            guard !text.isEmpty else { return .text("") }

            let source = input.run.xmlSource(of: text)
            guard (try? source.document(keepingNamespaces: false)) != nil else {
                return .inlineError("\(text) is not valid XML")
            }
            let path = try XPath(prefix + input[1].text, context: input.run.context)
            let found = try path.find(in: source, asMarkup: true).texts
            return found.isEmpty ? .text("") : .values(found)
        }
    }
}
