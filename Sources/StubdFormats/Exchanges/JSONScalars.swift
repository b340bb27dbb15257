import StubdCore

/// The byte ranges of the strings and secrets in a JSON text, so that one can be replaced with no other byte touched.
package struct JSONScalars {
    /// One JSON value, and the offset in the text at which it was parsed.
    private struct Document {
        let root: JSON
        let start: Int

        /// Nil if the text is not JSON, or is a bare string or number.
        init?(_ text: ArraySlice<UInt8>) {
            guard let root = try? JSON.parse(Array(text), depthLimit: JSON.highestDepthLimit) else { return nil }
            guard root.string == nil, root.double == nil else { return nil }
            self.root = root
            start = text.startIndex
        }
    }

    /// The strings that no name marks as secret, without their quotes.
    package private(set) var strings: [Range<Int>] = []
    /// The keys, without their quotes.
    package private(set) var keys: [Range<Int>] = []
    /// The numbers that no name marks as secret.
    package private(set) var numbers: [Range<Int>] = []
    package private(set) var secrets: [SecretNames.Secret] = []

    /// Nil unless the text is JSON, or has JSON on each line (https://jsonlines.org). A bare string or number does not
    /// count as JSON here.
    package init?(_ text: [UInt8], names: SecretNames) {
        guard let documents = Self.documents(in: text) else { return nil }
        for document in documents { addScalars(of: document, in: text, names: names) }
    }

    private static func documents(in text: [UInt8]) -> [Document]? {
        if let whole = Document(text[...]) { return [whole] }

        var documents: [Document] = []
        for line in text.split(separator: UInt8(ascii: "\n")) where !line.allSatisfy(\.isBlank) {
            guard let document = Document(line) else { return nil }
            documents.append(document)
        }
        return documents
    }

    private mutating func addScalars(of document: Document, in text: [UInt8], names: SecretNames) {
        // This is a cache, because a long list has the same few keys again and again.
        var mayBeSecretByName: [String: Bool] = [:]
        var pending = [(json: document.root, name: "")]

        while let (json, name) = pending.popLast() {
            if json.string != nil, names.keeps(name) { continue }

            let mayBeSecret = mayBeSecretByName[name] ?? names.mayContain(name)
            mayBeSecretByName[name] = mayBeSecret
            let start = document.start + json.offset

            if let members = json.members {
                // Many APIs write a header or a field as {"name": "password", "value": "…"}.
                let nameOfValue = (json["name"] ?? json["key"])?.string
                for member in members {
                    keys.append(Self.rangeOfString(openingAt: document.start + member.keyOffset, in: text))
                    if mayBeSecret, names.isSecret(key: member.key, inObjectNamed: name) {
                        // The value takes the object's secret name, as that of "id" does in {"token": {"id": "…"}}.
                        pending.append((member.value, name))
                    } else if member.key == "value", let nameOfValue {
                        pending.append((member.value, nameOfValue))
                    } else {
                        pending.append((member.value, member.key))
                    }
                }
            } else if let items = json.items {
                pending += items.map { ($0, name) }
            } else if json.string != nil {
                let range = Self.rangeOfString(openingAt: start, in: text)
                if mayBeSecret, names.isSecret(json, named: name) {
                    secrets.append(SecretNames.Secret(name: name, range: range))
                } else {
                    strings.append(range)
                }
            } else if case .number(let digits) = json.value {
                let range = start..<start + digits.utf8.count
                if mayBeSecret, names.isSecret(json, named: name) {
                    secrets.append(SecretNames.Secret(name: name, range: range, isNumber: true))
                } else {
                    numbers.append(range)
                }
            }
        }
    }

    /// The bytes between the quotes. The text has been parsed, so the closing quote is there.
    private static func rangeOfString(openingAt quote: Int, in text: [UInt8]) -> Range<Int> {
        var end = quote + 1
        while text[end] != UInt8(ascii: "\"") {
            end += text[end] == UInt8(ascii: "\\") ? 2 : 1
        }
        return quote + 1..<end
    }
}
