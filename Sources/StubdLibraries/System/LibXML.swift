private import CStubdLibraries
import StubdCore
import StubdExpressions

/// libxml2, which is loaded on first use.
struct LibXML: XMLLibrary {
    func parse(_ bytes: [UInt8], isUTF8: Bool, keepsNamespaces: Bool) throws(StubError) -> any ParsedXML {
        guard let functions = LibXMLDocument.functions else {
            throw StubError(.unavailable, "reading XML needs libxml2; install it")
        }
        let document = try LibXMLDocument(bytes, isUTF8: isUTF8, functions: functions)
        if !keepsNamespaces { document.removeNamespaces() }
        return document
    }
}

private final class LibXMLDocument: ParsedXML {
    private typealias Node = UnsafeMutablePointer<stubd_xml_node>

    /// Nil if libxml2 is not installed. Sharing the functions is safe, because they are only ever read.
    nonisolated(unsafe) static let functions: stubd_xml? = {
        #if os(Linux)
        let names = ["libxml2.so.2", "libxml2.so.16"]
        #else
        let names = ["/usr/lib/libxml2.2.dylib"]
        #endif

        var xml = stubd_xml()
        return names.contains { stubd_xml_load($0, &xml) == 1 } ? xml : nil
    }()

    /// Entities and the defaults of attributes multiply a document's size, so a document that declares any must be small.
    private static let largestWithDeclarations: Int = 16 << 10
    /// An XPath can find every ancestor of a long text, so the texts of its result have a limit too.
    private static let mostBytesFound: Int = 64 << 20

    private let xml: stubd_xml
    private let document: Node

    init(_ bytes: [UInt8], isUTF8: Bool, functions: stubd_xml) throws(StubError) {
        xml = functions
        // Defaults take their memory during the first reading. Without its zero bytes, UTF-16 can be searched too.
        let isSmall = bytes.count <= Self.largestWithDeclarations
        let tooLarge = StubError(
            .invalidInput, "it declares entities or attributes, and has over \(Self.largestWithDeclarations) bytes")
        guard isSmall || bytes.filter({ $0 != 0 })[...].firstIndex(ofBytes: "<!ATTLIST".bytes) == nil else {
            throw tooLarge
        }

        // This first reading expands no entity, and so loads none.
        let unexpanded = try Self.read(bytes, isUTF8: isUTF8, options: 0, with: functions)
        let entities = Self.siblings(from: functions.doctype(unexpanded)?.pointee.children)
            .filter { $0.pointee.type == STUBD_XML_ENTITY_DECLARATION }
            .map { UnsafeRawPointer($0).assumingMemoryBound(to: stubd_xml_entity.self).pointee.entity_type }
        guard !entities.isEmpty else {
            document = unexpanded
            return
        }

        functions.free_document(unexpanded)
        guard entities.allSatisfy({ $0 == STUBD_XML_INTERNAL_GENERAL_ENTITY }) else {
            throw StubError(.invalidInput, "it declares an external or parameter entity, which stubd does not read")
        }
        guard isSmall else { throw tooLarge }
        document = try Self.read(bytes, isUTF8: isUTF8, options: STUBD_XML_EXPAND_ENTITIES, with: functions)
    }

    deinit { xml.free_document(document) }

    private static func read(_ bytes: [UInt8], isUTF8: Bool, options: Int, with xml: stubd_xml) throws(StubError)
        -> Node
    {
        var options = options | STUBD_XML_NO_NETWORK | STUBD_XML_CDATA_AS_TEXT
        options |= STUBD_XML_NO_ERROR_OUTPUT | STUBD_XML_NO_WARNING_OUTPUT
        if isUTF8 { options |= STUBD_XML_IGNORE_ENCODING }

        stubd_xml_begin(xml)
        if let document = xml.read(bytes, Int32(clamping: bytes.count), nil, nil, Int32(options)) { return document }

        guard let line = xml.last_error()?.pointee.line else { throw StubError(.invalidInput, "it is empty") }
        throw StubError(.invalidInput, "\(lastMessage(of: xml)) on line \(line)")
    }

    private static func lastMessage(of xml: stubd_xml) -> String {
        guard let message = xml.last_error()?.pointee.message else { return "unknown error" }
        return String(cString: message).cut(at: "\n").before.excerpt()
    }

    private static func siblings(from first: Node?) -> [Node] {
        guard let first else { return [] }
        return Array(sequence(first: first) { $0.pointee.next })
    }

    private static func childElements(of node: Node) -> [Node] {
        siblings(from: node.pointee.children).filter { $0.pointee.type == STUBD_XML_ELEMENT }
    }

    /// Takes ownership of a text that libxml2 has made.
    private func string(taking text: UnsafeMutablePointer<CChar>?) -> String {
        guard let text else { return "" }
        defer { xml.release.pointee?(text) }
        return String(cString: text)
    }

    /// The declarations stay with their elements, which own them.
    func removeNamespaces() {
        var pending = Self.childElements(of: document)
        while let element = pending.popLast() {
            for node in [element] + Self.siblings(from: element.pointee.attributes) { node.pointee.name_space = nil }
            pending += Self.childElements(of: element)
        }
    }

    // MARK: The tree

    lazy var root: XMLTree = Self.childElements(of: document).first.map(tree(of:)) ?? .text("")

    /// libxml2 refuses a document that nests more than 256 deep, which bounds this recursion.
    private func tree(of element: Node) -> XMLTree {
        var attributes: [XMLTree.Name: String] = [:]
        for attribute in Self.siblings(from: element.pointee.attributes) {
            attributes[name(of: attribute)] = string(taking: xml.text(attribute))
        }

        var children: [XMLTree] = []
        // A comment may split a text in two.
        var text = ""
        for child in Self.siblings(from: element.pointee.children) {
            if child.pointee.type == STUBD_XML_TEXT { text += string(taking: xml.text(child)) }
            guard child.pointee.type == STUBD_XML_ELEMENT else { continue }
            children += XMLTree.textUnlessBlank(text) + [tree(of: child)]
            text = ""
        }
        return .element(name(of: element), attributes: attributes, children: children + XMLTree.textUnlessBlank(text))
    }

    private func name(of node: Node) -> XMLTree.Name {
        let uri = node.pointee.name_space?.pointee.uri
        return XMLTree.Name(local: String(cString: node.pointee.name), namespace: uri.map { String(cString: $0) } ?? "")
    }

    // MARK: XPath

    func find(_ expression: String, namespaces: [String: String], asMarkup: Bool, stepLimit: Int) throws(StubError)
        -> XPathResult
    {
        guard let context = xml.new_context(document) else { throw StubError(.unavailable, "out of memory") }
        defer { xml.free_context(context) }
        for (prefix, uri) in namespaces { _ = xml.bind_prefix(context, prefix, uri) }
        stubd_xpath_limit_steps(xml, context, UInt(max(1, stepLimit)))

        stubd_xml_begin(xml)
        guard let result = xml.evaluate(document, expression, context) else {
            throw StubError(.invalidInput, Self.lastMessage(of: xml))
        }
        defer { xml.free_result(result) }

        let isTrue = xml.is_true(result) != 0
        guard result.pointee.type == STUBD_XPATH_NODE_SET else {
            return XPathResult(isTrue: isTrue, texts: [string(taking: xml.result_text(result))])
        }

        let nodeSet = result.pointee.node_set?.pointee
        var texts: [String] = []
        var byteCount = 0
        for case let node? in UnsafeBufferPointer(start: nodeSet?.nodes, count: Int(nodeSet?.count ?? 0)) {
            let isMarkup = asMarkup && node.pointee.type == STUBD_XML_ELEMENT
            let text = isMarkup ? markup(of: node) : string(taking: xml.text(node))
            byteCount += text.utf8.count
            guard byteCount <= Self.mostBytesFound else { throw StubError(.invalidInput, "it finds too much text") }
            texts.append(text)
        }
        return XPathResult(isTrue: isTrue, texts: texts)
    }

    private func markup(of element: Node) -> String {
        // A copy declares the namespaces that the element has from its ancestors.
        guard let copy = xml.copy_node(element, document, 1) else { return "" }
        defer { xml.free_node(copy) }
        guard let buffer = xml.new_buffer() else { return "" }
        defer { xml.free_buffer(buffer) }

        _ = xml.write_node(buffer, document, copy, 0, 0)
        return xml.buffer_text(buffer).map { String(cString: $0) } ?? ""
    }
}
