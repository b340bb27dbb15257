#if os(Linux) || os(macOS)
import StubdCore

/// A text condition, ready to run. It compares bytes, since Swift's strings treat different spellings as equal.
struct TextTest: Sendable {
    let source: StubText
    private let operand: [UInt8]
    private let pattern: Pattern?

    init(_ source: StubText) throws(StubError) {
        self.source = source
        operand = source.test == .base64 ? Base64.decode(source.operand) ?? [] : source.operand.bytes
        pattern = source.test == .regex ? try Pattern(source.operand) : nil
    }

    /// - Parameter value: Nil if the request has no such value.
    func matches(_ value: [UInt8]?) -> Bool {
        guard let value else { return source.test == .absent }
        switch source.test {
        case .equals, .base64: return value == operand
        case .contains: return operand.isEmpty || value.firstRange(of: operand) != nil
        case .prefix: return value.starts(with: operand)
        case .suffix: return value.suffix(operand.count).elementsEqual(operand)
        case .regex: return pattern?.match(value) == .match
        case .absent: return false
        case .present: return true
        }
    }

    func givesUp(on value: [UInt8]) -> Bool { pattern?.match(value) == .gaveUp }

    /// How a miss report words the condition.
    func expectation(quoting: Bool = true) -> String {
        let operand: String = quoting ? source.operand.quoted : source.operand.excerpt()
        switch source.test {
        case .equals: return operand
        case .contains: return "text that contains \(operand)"
        case .prefix: return "text that starts with \(operand)"
        case .suffix: return "text that ends with \(operand)"
        case .regex: return "a whole match of \(operand)"
        case .base64: return "the bytes of the Base64 \(operand)"
        case .absent: return "none"
        case .present: return "any value"
        }
    }
}
#endif
