/// A condition on a piece of text. A string literal means "equal to this".
public struct StubText: Sendable, Hashable, ExpressibleByStringInterpolation {
    package enum Test: String, CaseIterable {
        case equals, contains, prefix, suffix, regex, base64, absent, present
    }

    package let test: Test
    package let operand: String

    package init(_ test: Test, _ operand: String = "") {
        self.test = test
        self.operand = operand
    }

    /// The text is equal to the literal.
    public init(stringLiteral text: String) { self.init(.equals, text) }

    /// The text is this, byte for byte.
    public static func equals(_ text: String) -> StubText { StubText(.equals, text) }
    /// The value is these bytes, which need not be text.
    public static func bytes(_ bytes: some Sequence<UInt8>) -> StubText {
        let content: [UInt8] = Array(bytes)
        return content.exactText.map(equals) ?? StubText(.base64, Base64.encode(content))
    }
    /// The text holds this somewhere.
    public static func contains(_ text: String) -> StubText { StubText(.contains, text) }
    /// The text starts with this.
    public static func prefix(_ text: String) -> StubText { StubText(.prefix, text) }
    /// The text ends with this.
    public static func suffix(_ text: String) -> StubText { StubText(.suffix, text) }
    /// The whole text matches this PCRE2 pattern.
    public static func regex(_ pattern: String) -> StubText { StubText(.regex, pattern) }
    /// The name is not there, or the body is empty.
    public static let absent: StubText = StubText(.absent)
    /// The name is there with any value, or the body is not empty.
    public static let present: StubText = StubText(.present)

    package var json: JSON {
        switch test {
        case .equals: .string(operand)
        case .absent, .present: .object(["absent": .bool(test == .absent)])
        case .contains, .prefix, .suffix, .regex, .base64: JSON(.object([JSON.Member(test.rawValue, .string(operand))]))
        }
    }
}

/// A condition on a name that can repeat: a query item, a header, a cookie or a form field.
package struct NamedCondition: Sendable, Hashable {
    package enum Place: String, CaseIterable {
        case query, headers, cookies, form
    }

    package enum Values: Hashable {
        /// One of the name's values meets the condition.
        case any(StubText)
        /// The name has just these values, in any order.
        case exactly([StubText])
    }

    package let place: Place
    package let name: String
    package let values: Values

    package init(_ place: Place, _ name: String, _ values: Values) {
        self.place = place
        self.name = name
        self.values = values
    }
}
