import StubdCore

/// The bytes that the search for secrets looks at.
private enum Byte {
    static let space: UInt8 = UInt8(ascii: " ")
    static let percent: UInt8 = UInt8(ascii: "%")
    static let backslash: UInt8 = UInt8(ascii: "\\")
    static let equals: UInt8 = UInt8(ascii: "=")

    static func isQuote(_ byte: UInt8) -> Bool { byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "'") }

    static func startsWord(_ byte: UInt8) -> Bool { byte.isUnreserved || byte == percent }

    /// Brackets belong to a word, as in the form field `user[password]`.
    static func continuesWord(_ byte: UInt8) -> Bool {
        startsWord(byte) || byte == UInt8(ascii: "[") || byte == UInt8(ascii: "]")
    }
}

extension SecretNames {
    /// A credential that was found in a text.
    package struct Secret {
        /// The name that marked it as secret, or its kind, such as `JWT`.
        package let name: String
        package let range: Range<Int>
        /// Whether it is a number in JSON, whose replacement must be a number too.
        package let isNumber: Bool

        package init(name: String, range: Range<Int>, isNumber: Bool = false) {
            self.name = name
            self.range = range
            self.isNumber = isNumber
        }
    }

    // These bound, in bytes, how far the search looks ahead from each word.
    private static let maxNameLength: Int = 100
    private static let maxValueLength: Int = 16_384
    private static let maxAuthorityLength: Int = 300
    private static let maxTagLength: Int = 300
    private static let maxPaddingLength: Int = 4

    /// Finds the secrets in JSON or in plain text. Binary data has none.
    package func secrets(in text: [UInt8]) -> [Secret] {
        if let scalars = JSONScalars(text, names: self) {
            return scalars.secrets + scalars.strings.flatMap { secrets(inPlainText: text[$0]) }
        }
        guard text.exactText != nil else { return [] }
        return secrets(inPlainText: text[...])
    }

    /// Finds `name=value` as in a URL or a form, `name: "value"` as in events or GraphQL, elements and fields of XML
    /// and HTML, a URL's password, what follows `Bearer`, and any JSON Web Token.
    package func secrets(inPlainText text: ArraySlice<UInt8>) -> [Secret] {
        var found: [Secret] = []
        var rest = text
        while let start = rest.firstIndex(where: Byte.startsWord) {
            let word = rest[start...].prefix(while: Byte.continuesWord)
            rest = rest[word.endIndex...]

            // An element's name follows "<", or the colon of a prefix as in <w:Password>.
            let isInTag = start > text.startIndex && "<:".utf8.contains(text[start - 1])
            if keepsAny, keeps(word.lossyText), let value = Self.value(at: rest, isInTag: isInTag) {
                rest = rest[value.endIndex...]
                continue
            }

            guard let secret = secret(at: word, followedBy: rest, isInTag: isInTag) else { continue }
            if !keeps(secret.name) { found.append(secret) }
            rest = rest[max(rest.startIndex, secret.range.upperBound)...]
        }
        return found
    }

    /// Finds a secret in the word itself, such as a JWT, or in the text after it, as in `token=…`.
    private func secret(at word: ArraySlice<UInt8>, followedBy rest: ArraySlice<UInt8>, isInTag: Bool) -> Secret? {
        if Self.isJSONWebToken(word) { return Secret(name: "JWT", range: word.indices) }
        if let inner = secret(inPercentEncoded: word) { return Secret(name: inner.name, range: word.indices) }
        if rest.starts(with: "://".utf8) { return Self.password(inAuthorityAt: rest.dropFirst(3)) }
        if word.elementsEqual("Bearer".utf8), rest.first == Byte.space { return Self.bearerToken(at: rest.dropFirst()) }

        guard word.count <= Self.maxNameLength, let value = Self.value(at: rest, isInTag: isInTag) else { return nil }
        let name = PercentEncoding.decode(word).lossyText
        let isSecret = rest.first == Byte.equals ? contains(name, withValue: value) : contains(name)
        return isSecret ? Secret(name: name, range: value.indices) : nil
    }

    /// A token has three parts with dots between them, and the first is Base64 of text that starts with `{"`.
    /// See https://www.rfc-editor.org/rfc/rfc7519#section-3.
    private static func isJSONWebToken(_ word: ArraySlice<UInt8>) -> Bool {
        word.starts(with: "eyJ".utf8) && word.count(where: { $0 == UInt8(ascii: ".") }) >= 2
    }

    /// Looks inside a word such as `%2Fa%3Ftoken%3Dx`, which is the URL `/a?token=x` in the query of another URL.
    /// A word that was encoded twice is not searched.
    private func secret(inPercentEncoded word: ArraySlice<UInt8>) -> Secret? {
        guard word.contains(Byte.percent) else { return nil }
        let decoded = PercentEncoding.decode(word)
        guard decoded.contains(Byte.equals), !decoded.contains(Byte.percent) else { return nil }
        return secrets(inPlainText: decoded[...]).first
    }

    /// The password of `user:password@host`. See https://www.rfc-editor.org/rfc/rfc3986#section-3.2.1.
    private static func password(inAuthorityAt text: ArraySlice<UInt8>) -> Secret? {
        let authority = text.prefix(maxAuthorityLength).prefix { $0 > Byte.space && !"/?#\"'\\".utf8.contains($0) }
        guard let atSign = authority.lastIndex(of: UInt8(ascii: "@")),
            let colon = authority[..<atSign].firstIndex(of: UInt8(ascii: ":"))
        else { return nil }
        return Secret(name: "password", range: colon + 1..<atSign)
    }

    /// The token must be long and have a digit, so that prose such as "Bearer authentication" is left alone.
    /// See https://www.rfc-editor.org/rfc/rfc6750#section-2.1.
    private static func bearerToken(at text: ArraySlice<UInt8>) -> Secret? {
        let token = text.prefix { $0.isUnreserved || "+/=".utf8.contains($0) }
        guard token.count >= 8, token.contains(where: \.isDigit) else { return nil }
        return Secret(name: "Bearer", range: token.indices)
    }

    // MARK: The value after a name

    /// The value that a name has, if any. `text` starts right after the name.
    private static func value(at text: ArraySlice<UInt8>, isInTag: Bool) -> ArraySlice<UInt8>? {
        if isInTag, text.first == UInt8(ascii: ">") || text.first == Byte.space,
            let tagEnd = text.prefix(maxTagLength).firstIndex(of: UInt8(ascii: ">"))
        {
            return elementContent(at: text[(tagEnd + 1)...])
        }

        var rest = skippingPadding(in: text) { Byte.isQuote($0) || $0 == Byte.backslash || $0 == Byte.space }
        // The value may be in the next attribute, as in <input name="token" value="…">.
        if let first = text.first, Byte.isQuote(first),
            let attribute = ["value", "content"].first(where: { rest.starts(with: $0.utf8) })
        {
            rest = rest.dropFirst(attribute.count)
        }
        guard let sign = rest.popFirst(), "=:".utf8.contains(sign) else { return nil }

        let quoted = skippingPadding(in: rest) { $0 == Byte.space || $0 == Byte.backslash }
        if let quote = quoted.first, Byte.isQuote(quote) {
            let areQuotesEscaped = rest[..<quoted.startIndex].last == Byte.backslash
            return quotedValue(at: quoted, quote: quote, areQuotesEscaped: areQuotesEscaped)
        }

        // Without quotes only `name=value` counts. `name: value` may be prose, and `name==value` is code.
        guard sign == Byte.equals, text.first == sign, rest.first != sign else { return nil }
        return unquotedValue(at: rest)
    }

    private static func skippingPadding(in text: ArraySlice<UInt8>, where isPadding: (UInt8) -> Bool) -> ArraySlice<
        UInt8
    > {
        text.dropFirst(text.prefix(maxPaddingLength).prefix(while: isPadding).count)
    }

    /// The text of an XML element, or of the CDATA section in it. `text` starts after the opening tag.
    private static func elementContent(at text: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
        let inside = text.prefix(maxValueLength)
        let cdataStart = "<![CDATA[".utf8
        if inside.starts(with: cdataStart) {
            guard let cdataEnd = inside.firstRange(of: "]]>".utf8) else { return nil }
            return inside[..<cdataEnd.lowerBound].dropFirst(cdataStart.count)
        }
        let content = inside.prefix { $0 != UInt8(ascii: "<") }
        return content.allSatisfy(\.isBlank) ? nil : content
    }

    /// The text between two quotes, of which `text` starts with the first. The quotes are escaped, as in `\"value\"`,
    /// where the text is itself inside a JSON string.
    private static func quotedValue(at text: ArraySlice<UInt8>, quote: UInt8, areQuotesEscaped: Bool) -> ArraySlice<
        UInt8
    >? {
        let inside = text.dropFirst().prefix(maxValueLength)
        var isEscaped = false
        let closingQuote = inside.firstIndex { byte in
            defer { isEscaped = !isEscaped && byte == Byte.backslash }
            return byte == quote && (areQuotesEscaped || !isEscaped)
        }
        guard let closingQuote else { return nil }
        return inside[..<closingQuote].dropLast(areQuotesEscaped ? 1 : 0)
    }

    private static func unquotedValue(at text: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        let bounded = text.prefix(maxValueLength)
        let end = bounded.indices.first { index in
            let byte = bounded[index]
            if byte <= Byte.space || "&\"'<>#;?".utf8.contains(byte) { return true }
            // A slash may be escaped in a JSON string. Any other escape ends the value.
            return byte == Byte.backslash && bounded[index...].dropFirst().first != UInt8(ascii: "/")
        }
        return bounded[..<(end ?? bounded.endIndex)]
    }
}
