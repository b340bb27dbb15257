import StubdCore

extension TextCondition {
    /// The condition in words, as it stands after "expected" in a miss report.
    func expectation(quoting: Bool = true) -> String { source.expectation(quoting: quoting) }
}

extension StubText {
    fileprivate func expectation(quoting: Bool) -> String {
        let text = quoting ? operand.quoted : operand.excerpt()
        let inner = parts.map { $0.expectation(quoting: quoting) }
        switch test {
        case .equals: return text
        case .ignoringCase: return "\(text) in any case"
        case .contains: return "text that contains \(text)"
        case .prefix: return "text that starts with \(text)"
        case .suffix: return "text that ends with \(text)"
        case .regex: return "a whole match of \(text)"
        case .base64: return "the bytes of the Base64 \(text)"
        case .sha256: return "the bytes with the SHA-256 digest \(operand.excerpt())"
        case .absent: return "none"
        case .present: return "any value"
        case .jsonPath: return "JSON with \(inner.first ?? "something") at \(operand.excerpt())"
        case .jsonLike: return "JSON like \(operand.excerpt())"
        case .xml: return "the XML \(operand.excerpt())"
        case .xPath: return "XML with \(inner.first ?? "something") at \(operand.excerpt())"
        case .before: return "a time before \(operand.excerpt())"
        case .after: return "a time after \(operand.excerpt())"
        case .sameTime: return "the time \(operand.excerpt())"
        case .prefers: return "a preference for \(operand.excerpt())"
        case .keepPlus: return inner.listed("and")
        case .not: return "anything but \(inner.listed("or"))"
        case .allOf: return inner.listed("and")
        case .anyOf: return inner.listed("or")
        }
    }
}
