import StubdCore
import StubdFormats

/// A secret and where it stands.
struct FoundSecret {
    /// The name that marked it as secret, or its kind, such as `JWT`.
    let name: String
    var range: Range<Int>
    /// Its value as it stands in the text.
    let spelling: ArraySlice<UInt8>
    /// Whether it is a number in JSON, whose replacement must be a number too.
    let isNumber: Bool

    init(name: String, range: Range<Int>, in text: ArraySlice<UInt8>, isNumber: Bool = false) {
        self.name = name
        self.range = range
        self.isNumber = isNumber
        spelling = text[range]
    }

    /// Its value with any escapes undone, and with no white space around it.
    var value: [UInt8] { Array((UnescapedText(spelling)?.bytes[...] ?? spelling).trimmingBlanks) }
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

        var found = scalars.secrets.map {
            FoundSecret(name: $0.name, range: $0.range, in: text[...], isNumber: $0.isNumber)
        }
        found += scalars.strings.flatMap { secrets(inJSONString: text[$0]) }
        found += scalars.keys.flatMap { knownSecrets(inJSONKey: text[$0]) }
        for number in scalars.numbers {
            guard let name = known.name(of: text[number]) else { continue }
            found.append(FoundSecret(name: name, range: number, in: text[...], isNumber: true))
        }
        return found
    }

    private func knownSecrets(inJSONKey key: ArraySlice<UInt8>) -> [FoundSecret] {
        guard let unescaped = UnescapedText(key) else { return knownSecrets(in: key) }
        return knownSecrets(in: unescaped.bytes[...]).map { secret in
            FoundSecret(name: secret.name, range: unescaped.sourceRange(of: secret.range), in: key)
        }
    }

    /// The secrets in a JSON object that ends a line, as in a server-sent event. Only JSON's own rules find a secret
    /// number, or the values of an object named `credentials`.
    private func secrets(inEmbeddedJSON text: ArraySlice<UInt8>) -> [FoundSecret] {
        guard text.contains(UInt8(ascii: "{")) else { return [] }

        return text.split(whereSeparator: \.isLineEnd).flatMap { line -> [FoundSecret] in
            guard line.trimmingBlanks.last == UInt8(ascii: "}"), let start = line.firstIndex(of: UInt8(ascii: "{")),
                let scalars = JSONScalars(Array(line[start...]), names: names)
            else { return [] }

            return scalars.secrets.map { secret in
                let range = start + secret.range.lowerBound..<start + secret.range.upperBound
                return FoundSecret(name: secret.name, range: range, in: text, isNumber: secret.isNumber)
            }
        }
    }

    /// For a body in which names mean nothing, such as a script or an image.
    func knownSecrets(in bytes: ArraySlice<UInt8>) -> [FoundSecret] {
        known.occurrences(in: bytes).map { FoundSecret(name: $0.name, range: $0.range, in: bytes) }
    }

    func secrets(inMultipart body: ArraySlice<UInt8>) -> [FoundSecret] {
        secrets(among: FormField.all(inMultipart: body), in: body)
    }

    func secrets(inHeader name: String, _ value: [UInt8]) -> [FoundSecret] {
        if names.keeps(name) { return [] }

        let text = value[...]
        if name.equalsIgnoringCase("Content-Type") { return knownSecrets(in: text) }
        if name.equalsIgnoringCase("Cookie") { return cookies(in: text, atMost: .max) + knownSecrets(in: text) }
        // After the first pair of a Set-Cookie come its attributes, which a client needs.
        if name.equalsIgnoringCase("Set-Cookie") { return cookies(in: text, atMost: 1) + knownSecrets(in: text) }
        if names.contains(name) { return [FoundSecret(name: name, range: value.indices, in: text)] }
        return secrets(inPlainText: text)
    }

    /// Searches the text as it is, and again with its escapes undone.
    private func secrets(inPlainText text: ArraySlice<UInt8>, escapeLevel: Int = 0) -> [FoundSecret] {
        var found = secrets(inEmbeddedJSON: text)
        found += names.secrets(inPlainText: text).map { FoundSecret(name: $0.name, range: $0.range, in: text) }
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
