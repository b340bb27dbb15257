// Conditions on XML, on times and on the `Accept` header.
extension StubText {
    /// The text is this XML document. The prefixes of namespaces, the order of attributes, comments, and white space
    /// around texts make no difference.
    ///
    /// - Parameters:
    ///   - text: The document.
    ///   - ignoreOrder: Whether elements with different names may stand in any order.
    ///   - ignoreNamespaces: Whether elements and attributes go by their local names alone.
    ///   - placeholders: Whether a text or an attribute such as `${any}` stands for a value.
    public static func xml(
        _ text: String, ignoreOrder: Bool = false, ignoreNamespaces: Bool = false, placeholders: Bool = false
    ) -> StubText {
        let options = switches([
            .ignoreOrder: ignoreOrder, .ignoreNamespaces: ignoreNamespaces, .placeholders: placeholders,
        ])
        return StubText(.xml, text, options: options)
    }

    /// The text is XML in which the XPath finds something. If `value` is given, something found must meet it.
    ///
    /// Without `namespaces`, which maps prefixes to URIs, elements and attributes go by their local names.
    public static func xPath(_ path: String, _ value: StubText? = nil, namespaces: [String: String] = [:]) -> StubText {
        xPath(path, value, namespaces: namespaces, asMarkup: false)
    }

    /// - Parameter asMarkup: Whether `value` is tried on an element's XML, and not on its text.
    package static func xPath(_ path: String, _ value: StubText?, namespaces: [String: String], asMarkup: Bool)
        -> StubText
    {
        let members = namespaces.sorted { $0.key < $1.key }.map { JSON.Member($0.key, .string($0.value)) }
        var options = switches([.markup: asMarkup && value != nil])
        options[.namespaces] = JSON.objectUnlessEmpty(members)?.text
        return StubText(.xPath, path, parts: [value].compactMap { $0 }, options: options)
    }

    /// The URI of each prefix of an `xPath`.
    package var namespaces: [String: String] {
        let members = option(.namespaces).flatMap { try? JSON.parse($0.bytes) }?.members ?? []
        return Dictionary(members.map { ($0.key, $0.value.string ?? "") }) { _, last in last }
    }

    /// The text is a time before this one, which is ISO 8601, `now` or an offset such as `now -3 days`.
    ///
    /// `format` is the pattern of the request's time, such as `dd/MM/yyyy` or `unix`, if that is not ISO 8601.
    public static func before(_ time: String, format: String? = nil) -> StubText {
        StubText(.before, time, options: [.format: format])
    }

    /// The text is a time after this one. See ``before(_:format:)``.
    public static func after(_ time: String, format: String? = nil) -> StubText {
        StubText(.after, time, options: [.format: format])
    }

    /// The text is this time, in any zone. See ``before(_:format:)``.
    public static func sameTime(_ time: String, format: String? = nil) -> StubText {
        StubText(.sameTime, time, options: [.format: format])
    }

    /// The text is an `Accept` header that chooses this media type from those on offer. A tie goes to the earlier one.
    public static func prefers(_ type: String, among offers: [String]) -> StubText {
        StubText(.prefers, type, parts: offers.map(StubText.equals))
    }
}
