/// A condition on a piece of text. A string literal means "equal to this".
///
/// ```swift
/// let search: StubMatcher = .query("page", "2") && .query("q", .contains("tea")) && .header("Cookie", .absent)
/// ```
public struct StubText: Sendable, Hashable, ExpressibleByStringInterpolation {
    /// The kind of condition. The raw values are keys in a rule file, except that `equals` is written as a plain value,
    /// and `present` as `{"absent": false}`.
    package enum Test: String, CaseIterable {
        case equals, contains, prefix, suffix, regex, base64, sha256, ignoringCase, absent, present
        case jsonPath, jsonLike, xml, xPath
        case before, after, sameTime, prefers, keepPlus
        case not, allOf, anyOf
    }

    /// A setting of a test. The raw value is its key in a rule file.
    package enum Option: String {
        case ignoreOrder, ignoreExtras, ignoreNamespaces, placeholders
        case namespaces, markup
        case format, truncateExpected, truncateActual
    }

    package let test: Test
    /// The text that the test uses, such as the prefix, the regex or the JSONPath.
    package let operand: String
    /// The nested conditions of `not`, `allOf` and `anyOf`. For `jsonPath` and `xPath`, the condition on the value
    /// found, if any. For `prefers`, the media types on offer.
    package let parts: [StubText]
    /// A switch that is on has the value `true`, and one that is off has none. `namespaces` is a JSON object.
    private let options: [Option: String]

    package init(_ test: Test, _ operand: String = "", parts: [StubText] = [], options: [Option: String?] = [:]) {
        self.options = options.compactMapValues { $0 }
        self.test = test
        self.operand = operand
        self.parts = parts
    }

    /// The text is equal to the literal.
    public init(stringLiteral text: String) { self.init(.equals, text) }

    /// The text is this, byte for byte.
    public static func equals(_ text: String) -> StubText { StubText(.equals, text) }

    /// The text is this, in upper or lower case.
    public static func ignoringCase(_ text: String) -> StubText { StubText(.ignoringCase, text) }

    /// The value is these bytes, which need not be text.
    public static func bytes(_ bytes: some Sequence<UInt8>) -> StubText {
        let content = Array(bytes)
        if let text = content.exactText { return .equals(text) }
        return StubText(.base64, Base64.encode(content))
    }

    /// The value has this SHA-256 digest, in hex digits. The first four digits or more are enough.
    public static func sha256(_ digest: String) -> StubText { StubText(.sha256, digest.lowercased()) }

    /// The text holds this somewhere.
    public static func contains(_ text: String) -> StubText { StubText(.contains, text) }

    /// The text starts with this.
    public static func prefix(_ text: String) -> StubText { StubText(.prefix, text) }

    /// The text ends with this.
    public static func suffix(_ text: String) -> StubText { StubText(.suffix, text) }

    /// The whole text matches this PCRE2 pattern.
    public static func regex(_ pattern: String) -> StubText { StubText(.regex, pattern) }

    /// The request has no such header, query item, cookie or form field. For a body, it means that the body is empty.
    public static let absent: StubText = StubText(.absent)

    /// The request has the header, query item, cookie or form field, with any value. A body must not be empty.
    public static let present: StubText = StubText(.present)

    /// The text is JSON in which the JSONPath finds something. If `value` is given, something found must meet it.
    public static func jsonPath(_ path: String, _ value: StubText? = nil) -> StubText {
        guard let value else { return StubText(.jsonPath, path) }
        return StubText(.jsonPath, path, parts: [value])
    }

    /// The text is JSON like this, in which a placeholder such as `"${any-string}"` stands for a value.
    public static func jsonLike(_ text: String, ignoreOrder: Bool = false, ignoreExtras: Bool = false) -> StubText {
        StubText(.jsonLike, text, options: switches([.ignoreOrder: ignoreOrder, .ignoreExtras: ignoreExtras]))
    }

    /// The condition does not hold. A missing header, query item, cookie or form field meets this.
    public static func not(_ condition: StubText) -> StubText { StubText(.not, parts: [condition]) }

    /// One and the same value meets all of these.
    public static func allOf(_ conditions: [StubText]) -> StubText {
        conditions.count == 1 ? conditions[0] : StubText(.allOf, parts: conditions)
    }

    /// The value meets one of these.
    public static func anyOf(_ conditions: [StubText]) -> StubText {
        conditions.count == 1 ? conditions[0] : StubText(.anyOf, parts: conditions)
    }

    package func option(_ option: Option) -> String? { options[option] }

    package func has(_ option: Option) -> Bool { options[option] != nil }

    package static func switches(_ switches: [Option: Bool]) -> [Option: String?] {
        switches.mapValues { $0 ? "true" : nil }
    }

    /// The names in braces, if this is a path. `/users/{user}/receipts/{id}` has `user` and `id`.
    package var parameterNames: [String] {
        guard test == .equals else { return [] }
        let pieces = operand.utf8.split(separator: UInt8(ascii: "{"), omittingEmptySubsequences: false)
        return pieces.dropFirst().map { $0.lossyText.cut(at: "}").before }
    }
}
