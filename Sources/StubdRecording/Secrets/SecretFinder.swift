import StubdCore
import StubdFormats

/// A secret and where it stands.
struct FoundSecret {
    /// The name that marked it as secret, or its kind, such as `JWT`.
    let name: String
    var range: Range<Int>
    /// Its value with any escapes undone.
    let value: [UInt8]
    /// Whether it is a number in JSON, whose replacement must be a number too.
    var isNumber: Bool = false

    init(name: String, range: Range<Int>, in text: ArraySlice<UInt8>) {
        self.name = name
        self.range = range
        value = UnescapedText(text[range])?.bytes ?? Array(text[range])
    }
}

/// Finds secrets in UTF-8 text and in headers: by their names, and by values that are known already.
struct SecretFinder {
    /// JSON inside a JSON string has two levels of escapes, and a page's attribute may add a third.
    private static let mostEscapeLevels: Int = 3

    let names: SecretNames
    var known: KnownSecrets = KnownSecrets()

    func secrets(inBody text: [UInt8]) -> [FoundSecret] {
        // The byte order mark becomes spaces, so that JSON after it is recognised and keeps its offsets.
        let markLength = text.count - text.droppingUTF8Mark.count
        let document = markLength == 0 ? text : Array(repeating: ASCII.space, count: markLength) + text.droppingUTF8Mark
        guard let scalars = JSONScalars(document, names: names) else { return secrets(inPlainText: text[...]) }

        let underSecretKeys = scalars.secrets.map { secret in
            var found = FoundSecret(name: secret.name, range: secret.range, in: text[...])
            found.isNumber = secret.isNumber
            return found
        }
        return underSecretKeys + scalars.strings.flatMap { secrets(inJSONString: text[$0]) }
    }

    /// For a body in which names mean nothing, such as a script or an image.
    func knownSecrets(in bytes: ArraySlice<UInt8>) -> [FoundSecret] {
        known.occurrences(in: bytes).map { FoundSecret(name: $0.name, range: $0.range, in: bytes) }
    }

    func secrets(inMultipart body: ArraySlice<UInt8>) -> [FoundSecret] {
        secrets(among: FormField.all(inMultipart: body), in: body)
    }

    func secrets(inHeader name: String, _ value: [UInt8]) -> [FoundSecret] {
        if name.equalsIgnoringCase("Content-Type") || names.keeps(name) { return [] }

        let text = value[...]
        if name.equalsIgnoringCase("Cookie") { return cookies(in: text, atMost: .max) + knownSecrets(in: text) }
        // After the first pair of a Set-Cookie come its attributes, which a client needs.
        if name.equalsIgnoringCase("Set-Cookie") { return cookies(in: text, atMost: 1) + knownSecrets(in: text) }
        if names.contains(name) { return [FoundSecret(name: name, range: value.indices, in: text)] }
        return secrets(inPlainText: text)
    }

    /// Searches the text as it is, and again with its escapes undone.
    private func secrets(inPlainText text: ArraySlice<UInt8>, escapeLevel: Int = 0) -> [FoundSecret] {
        var found = names.secrets(inPlainText: text).map { FoundSecret(name: $0.name, range: $0.range, in: text) }
        found += secrets(among: FormField.all(inHTML: text), in: text)
        found += knownSecrets(in: text)

        guard escapeLevel < Self.mostEscapeLevels, let unescaped = UnescapedText(text) else { return found }
        return found + secrets(in: unescaped, escapeLevel: escapeLevel + 1)
    }

    /// A string with escapes is only searched with those undone, or a replacement could cut one in two.
    private func secrets(inJSONString string: ArraySlice<UInt8>) -> [FoundSecret] {
        guard string.contains(UInt8(ascii: "\\")), let unescaped = UnescapedText(string) else {
            return secrets(inPlainText: string)
        }
        return secrets(in: unescaped, escapeLevel: 1)
    }

    private func secrets(in unescaped: UnescapedText, escapeLevel: Int) -> [FoundSecret] {
        secrets(inPlainText: unescaped.bytes[...], escapeLevel: escapeLevel).map { secret in
            var inSource = secret
            inSource.range = unescaped.sourceRange(of: secret.range)
            return inSource
        }
    }

    private func secrets(among fields: [FormField], in text: ArraySlice<UInt8>) -> [FoundSecret] {
        fields
            .filter { !names.keeps($0.name) && ($0.isPassword || names.contains($0.name, withValue: text[$0.value])) }
            .map { FoundSecret(name: $0.name, range: $0.value, in: text) }
    }

    /// The value of each `name=value` pair. A pair with no `=` is all value.
    private func cookies(in header: ArraySlice<UInt8>, atMost count: Int) -> [FoundSecret] {
        let cookies = header.split(separator: UInt8(ascii: ";")).prefix(count).map { pair in
            guard let equalsSign = pair.firstIndex(of: UInt8(ascii: "=")) else {
                return FoundSecret(name: "Cookie", range: pair.indices, in: header)
            }
            let name = pair[..<equalsSign].lossyText.trimmed
            return FoundSecret(name: name, range: equalsSign + 1..<pair.endIndex, in: header)
        }
        return cookies.filter { !names.keeps($0.name) }
    }
}
