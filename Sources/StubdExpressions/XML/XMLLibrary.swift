import StubdCore

/// An XML parser with XPath 1.0. It must load no external entity, and expand none without bound.
package protocol XMLLibrary: Sendable {
    /// - Parameters:
    ///   - bytes: The document.
    ///   - isUTF8: Whether the encoding that the document declares no longer holds.
    ///   - keepsNamespaces: If false, every element and attribute has only its local name.
    func parse(_ bytes: [UInt8], isUTF8: Bool, keepsNamespaces: Bool) throws(StubError) -> any ParsedXML
}

package protocol ParsedXML: AnyObject {
    var root: XMLTree { get }

    /// Throws if the expression is not valid, or takes more steps than the limit.
    /// - Parameter asMarkup: Whether an element that is found is written as XML. Otherwise it gives its text.
    func find(_ expression: String, namespaces: [String: String], asMarkup: Bool, stepLimit: Int) throws(StubError)
        -> XPathResult
}

package struct XPathResult {
    /// What XPath's `boolean()` makes of it.
    package let isTrue: Bool
    /// One for each node that was found, or else the one number, string or Boolean.
    package let texts: [String]

    package init(isTrue: Bool, texts: [String]) {
        self.isTrue = isTrue
        self.texts = texts
    }
}

/// An element or a text, without comments, processing instructions and the white space around texts.
package indirect enum XMLTree: Sendable {
    package struct Name: Sendable, Hashable {
        let local: String
        let namespace: String

        package init(local: String, namespace: String) {
            self.local = local
            self.namespace = namespace
        }
    }

    case element(Name, attributes: [Name: String], children: [XMLTree])
    case text(String)

    /// A list of one text, or an empty list.
    package static func textUnlessBlank(_ text: String) -> [XMLTree] {
        let trimmed = text.trimmed
        return trimmed.isEmpty ? [] : [.text(trimmed)]
    }
}

/// An XML text that is parsed when it is first needed: at most once with its namespaces, and once without.
package final class XMLSource {
    /// A parsed document can take 50 times its size in memory.
    private static let largestDocument: Int = 8 << 20

    private let bytes: [UInt8]
    private let context: WorkContext
    private var parsed: [Bool: Result<any ParsedXML, StubError>] = [:]

    package init(_ bytes: [UInt8], context: WorkContext) {
        self.bytes = Array(bytes.drop(while: \.isBlank))
        self.context = context
    }

    package func document(keepingNamespaces: Bool) throws(StubError) -> any ParsedXML {
        let result = parsed[keepingNamespaces] ?? Result { () throws(StubError) in try parse(keepingNamespaces) }
        parsed[keepingNamespaces] = result
        return try result.get()
    }

    private func parse(_ keepsNamespaces: Bool) throws(StubError) -> any ParsedXML {
        guard let library = context.libraries.xml else { throw StubError(.unavailable, "this server reads no XML") }
        guard bytes.count <= Self.largestDocument else {
            throw StubError(.invalidInput, "it has more than \(Self.largestDocument) bytes")
        }
        // Text that has been converted from another charset still declares that one.
        let isUTF8 = bytes.exactText != nil && !bytes.contains(0)
        return try library.parse(bytes, isUTF8: isUTF8, keepsNamespaces: keepsNamespaces)
    }
}
