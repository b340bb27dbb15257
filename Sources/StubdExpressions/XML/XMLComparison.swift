import StubdCore

/// Compares an XML document with an expected one. The prefixes of namespaces, the order of attributes, comments, and
/// white space around texts make no difference.
package struct XMLComparison: Sendable {
    private let expected: XMLTree
    private let ignoresOrder: Bool
    private let keepsNamespaces: Bool
    /// The placeholders in the expected document, by the text that spells each.
    private var placeholders: [String: Placeholder] = [:]

    package init(like condition: StubText, context: WorkContext) throws(StubError) {
        ignoresOrder = condition.has(.ignoreOrder)
        keepsNamespaces = !condition.has(.ignoreNamespaces)
        do {
            expected = try XMLSource(condition.operand.bytes, context: context).document(
                keepingNamespaces: keepsNamespaces
            ).root
        } catch {
            throw StubError(error.kind, "cannot read the XML \(condition.operand.quoted): \(error); fix it")
        }

        var pending = condition.has(.placeholders) ? [expected] : []
        while let tree = pending.popLast() {
            switch tree {
            case .text(let text): placeholders[text] = try Placeholder(text, context: context)
            case .element(_, let attributes, let children): pending += attributes.values.map(XMLTree.text) + children
            }
        }
    }

    /// The first difference, or nil if there is none. Throws if the source is not XML.
    package func difference(from source: XMLSource) throws(StubError) -> String? {
        let actual = try source.document(keepingNamespaces: keepsNamespaces).root
        return difference(expected, actual).map { "at \($0.path.isEmpty ? "/" : $0.path.excerpt()), \($0.text)" }
    }

    private typealias Difference = (path: String, text: String)

    private func difference(_ expected: XMLTree?, _ actual: XMLTree?) -> Difference? {
        switch (expected, actual) {
        case (.text(let text), .text(let actualText)) where accepts(text, actualText):
            return nil
        case (.text(let text), nil) where accepts(text, ""):
            return nil
        case (
            .element(let name, let attributes, let children),
            .element(let actualName, let actualAttributes, let actualChildren)
        )
        where name == actualName:
            let found =
                difference(ofAttributes: attributes, actualAttributes)
                ?? difference(ofChildren: children, actualChildren)
            return found.map { (path: "/\(name.local)\($0.path)", text: $0.text) }
        default:
            return (path: "", text: "expected \(Self.describe(expected)), got \(Self.describe(actual))")
        }
    }

    private func difference(ofAttributes expected: [XMLTree.Name: String], _ actual: [XMLTree.Name: String])
        -> Difference?
    {
        let differing = Set(expected.keys).union(actual.keys).filter { name in
            guard let text = expected[name], let actualText = actual[name] else {
                return expected[name].flatMap { placeholders[$0] }?.isOptional != true
            }
            return !accepts(text, actualText) && !accepts(text.trimmed, actualText.trimmed)
        }
        guard let name = differing.min(by: { $0.local < $1.local }) else { return nil }
        return (
            path: "/@\(name.local)",
            text: "expected \(expected[name]?.quoted ?? "nothing"), got \(actual[name]?.quoted ?? "nothing")"
        )
    }

    private func difference(ofChildren expected: [XMLTree], _ actual: [XMLTree]) -> Difference? {
        if expected.count == 1, case .text(let text) = expected[0], placeholders[text]?.isOptional == true {
            return nil
        }

        var expectedRest = ordered(expected)[...]
        var actualRest = ordered(actual)[...]
        while !expectedRest.isEmpty || !actualRest.isEmpty {
            if let found = difference(expectedRest.popFirst(), actualRest.popFirst()) { return found }
        }
        return nil
    }

    /// The sort is stable, so elements of one name keep their order, as the items of a list must.
    private func ordered(_ children: [XMLTree]) -> [XMLTree] {
        func sortKey(_ tree: XMLTree) -> String {
            guard case .element(let name, _, _) = tree else { return "" }
            return name.local + " " + name.namespace
        }
        return ignoresOrder ? children.sorted { sortKey($0) < sortKey($1) } : children
    }

    private func accepts(_ expected: String, _ actual: String) -> Bool {
        guard let placeholder = placeholders[expected] else { return expected.utf8.elementsEqual(actual.utf8) }
        // XML has no types, so a text counts as a number or a Boolean if it spells one.
        let spelled = try? JSON.parse(actual.bytes)
        return placeholder.accepts(.string(actual))
            || (spelled?.string == nil && spelled.map(placeholder.accepts) == true)
    }

    private static func describe(_ tree: XMLTree?) -> String {
        switch tree {
        case nil: "nothing"
        case .text(let text): text.quoted
        case .element(let name, _, _):
            "<\(name.local.excerpt())>" + (name.namespace.isEmpty ? "" : " of \(name.namespace.excerpt())")
        }
    }
}
