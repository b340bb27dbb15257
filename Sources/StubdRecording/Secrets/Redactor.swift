import StubdCore
import StubdEngine
import StubdFormats

/// Takes secrets out of what is about to be stored in one file, and keeps their names for the report.
final class Redactor {
    /// The text that takes a secret's place.
    static let mark: String = "REDACTED"

    let context: WorkContext
    var redactedNames: Set<String> = []
    private let finder: SecretFinder

    init(_ finder: SecretFinder, context: WorkContext) {
        self.finder = finder
        self.context = context
    }

    var names: SecretNames { finder.names }

    func redacted(_ headers: StubHeaders) -> StubHeaders {
        let pairs = headers.map { name, value in
            (key: name, value: replacing(finder.secrets(inHeader: name, value.bytes), in: value.bytes).lossyText)
        }
        return StubHeaders(pairs)
    }

    /// Replaces the secrets in a body, and leaves every other byte as it is. JSON keeps the types of its values.
    func redacted(_ body: [UInt8], type: String? = nil) -> [UInt8] {
        guard let charset = BodyCharset(ofSearchable: body, type: type) else { return withoutKnownSecrets(body) }

        let text = charset.decode(body)
        let redactedText = replacing(finder.secrets(inBody: text), in: text)
        let redactedBody = redactedText == text ? body : charset.encode(redactedText)
        if case .utf8 = charset { return redactedBody }

        // UTF-8 with one stray byte is read as Latin-1, in which a value that is not ASCII would be missed.
        return withoutKnownSecrets(redactedBody)
    }

    func withoutKnownSecrets(_ bytes: [UInt8]) -> [UInt8] { replacing(finder.knownSecrets(in: bytes[...]), in: bytes) }

    /// Whether redaction would change the text, or the text already has `REDACTED` in it.
    func holdsSecret(_ text: [UInt8], type: String? = nil) -> Bool {
        redacted(text, type: type) != text || text.firstRange(of: Self.mark.utf8) != nil
    }

    /// Secrets that overlap share one replacement.
    private func replacing(_ secrets: [FoundSecret], in text: [UInt8]) -> [UInt8] {
        let sorted = secrets.filter { !$0.range.isEmpty }.sorted { $0.range.lowerBound < $1.range.lowerBound }
        guard !sorted.isEmpty else { return text }

        var output: [UInt8] = []
        var position = 0
        for secret in sorted {
            if secret.range.lowerBound >= position {
                output += text[position..<secret.range.lowerBound]
                output += (secret.isNumber ? "0" : Self.mark).utf8
                redactedNames.insert(secret.name)
            }
            position = max(position, secret.range.upperBound)
        }
        return output + text[position...]
    }
}
