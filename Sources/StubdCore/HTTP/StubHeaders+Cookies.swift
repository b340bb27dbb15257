extension StubHeaders {
    /// The names and values in the `Cookie` headers of a request.
    package var cookies: [PercentEncoding.Pair] {
        values(of: "Cookie")
            .flatMap { $0.utf8.split(separator: UInt8(ascii: ";")) }
            .map { Self.parseCookie($0.lossyText) }
    }

    package static func parseCookie(_ cookie: String) -> PercentEncoding.Pair {
        let (name, rawValue) = cookie.cut(at: "=")
        var value = (rawValue ?? "").trimmed.bytes

        // A quoted value (https://www.rfc-editor.org/rfc/rfc6265#section-4.1.1) is matched without its quotes.
        let quote = UInt8(ascii: "\"")
        if value.count > 1, value.first == quote, value.last == quote {
            value = Array(value.dropFirst().dropLast())
        }
        return (name: name.trimmed.bytes, value: value)
    }
}
