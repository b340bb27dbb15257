extension StubText {
    /// A string for "equal to", and an object with one key, such as `{"prefix": "a"}`, for any other test.
    package func encoded() throws(StubError) -> JSON {
        let value: JSON
        switch test {
        case .equals:
            return .string(operand)
        case .absent, .present:
            return .object(["absent": .bool(test == .absent)])
        case .contains, .prefix, .suffix, .regex, .base64, .sha256, .ignoringCase:
            value = .string(operand)
        case .not, .allOf, .anyOf, .keepPlus:
            value = .oneOrMany(try parts.encoded()) ?? .array([])
        case .xml:
            value = withOptions([.ignoreOrder, .ignoreNamespaces, .placeholders], operandKey: "value") { _ in
                .bool(true)
            }
        case .before, .after, .sameTime:
            value = withOptions([.format, .truncateExpected, .truncateActual], operandKey: "time", encode: JSON.string)
        case .prefers:
            value = .object(["type": .string(operand), "among": .array(try parts.encoded())])
        case .xPath where has(.namespaces) || has(.markup) || operand == "expression":
            value = .object([
                "expression": .string(operand), "namespaces": try option(.namespaces).map(JSON.parseInRule),
                "markup": .trueOrOmitted(has(.markup)), "value": try parts.encoded().first,
            ])
        case .jsonPath, .xPath:
            if let conditionOnValue = try parts.encoded().first {
                value = JSON(.object([JSON.Member(operand, conditionOnValue)]))
            } else {
                value = .string(operand)
            }
        case .jsonLike:
            value = .object([
                "value": try JSON.parseInRule(operand),
                "ignoreOrder": .trueOrOmitted(has(.ignoreOrder)),
                "ignoreExtras": .trueOrOmitted(has(.ignoreExtras)),
            ])
        }
        return JSON(.object([JSON.Member(test.rawValue, value)]))
    }

    /// The operand by itself if none of the options is set, or else an object.
    private func withOptions(_ options: [Option], operandKey: String, encode: (String) -> JSON) -> JSON {
        let members = options.compactMap { key in option(key).map { JSON.Member(key.rawValue, encode($0)) } }
        return members.isEmpty ? .string(operand) : JSON(.object([JSON.Member(operandKey, .string(operand))] + members))
    }
}

extension [StubText] {
    func encoded() throws(StubError) -> [JSON] {
        try map { (text) throws(StubError) in try text.encoded() }
    }
}
