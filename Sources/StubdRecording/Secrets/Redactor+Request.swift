import StubdCore
import StubdEngine
import StubdFormats

// A rule accepts any text where its request has the mark, so that it still matches when the app sends a new token.
extension Redactor {
    /// The request with the mark in the place of each secret. A request that has been redacted may be redacted again.
    func redacted(_ request: SavedRequest) -> SavedRequest {
        var result = request
        result.endpoint.paths = [pathCondition(for: request.path)]
        result.query = request.query.map(redacted(pair:))
        result.body = redacted(request.body, type: request.headers["Content-Type"])

        // No header is written as a whole, so none belongs in the list of what was redacted.
        let namesBefore = redactedNames
        let secretHeaders = zip(request.headers, redacted(request.headers)).filter { $0.value != $1.value }
        result.secretHeaders = Set(secretHeaders.map { original, _ in original.name.lowercased() })
        redactedNames = namesBefore
        return result
    }

    // MARK: The path

    private func pathCondition(for path: String) -> StubText {
        let segments = SavedRequest.pattern(ofPath: path).split(separator: "/", omittingEmptySubsequences: false)
        let pattern = segments.map(redacted(segment:)).joined(separator: "/")
        guard withoutKnownSecrets(pattern.bytes) != pattern.bytes else { return .equals(pattern) }

        // A secret with a slash in it spans several segments.
        let redactedPath = withoutKnownSecrets(pattern.bytes).lossyText.replacing("{secret}", with: Self.mark)
        let decodedPath = PercentEncoding.decode(redactedPath.bytes[...]).lossyText
        return .regex(decodedPath.regexEscaped.replacing(Self.mark, with: ".*?"))
    }

    /// A secret in a path's segment becomes the parameter `{secret}`.
    private func redacted(segment: Substring) -> String {
        let decoded = PercentEncoding.decode(ArraySlice(segment.utf8))
        guard holdsSecret(decoded) else { return String(segment) }
        let encoded = PercentEncoding.encode(redacted(decoded)) { $0.isUnreserved || ";=,@".utf8.contains($0) }
        return encoded.replacing(Self.mark, with: "{secret}")
    }

    // MARK: Named values

    private func redacted(pair: PercentEncoding.Pair) -> PercentEncoding.Pair {
        (name: redacted(pair.name), value: redacted(value: pair.value, named: pair.name.lossyText))
    }

    private func redacted(value: [UInt8], named name: String) -> [UInt8] {
        if names.contains(name, withValue: value) {
            redactedNames.insert(name)
            return Self.mark.bytes
        }
        return names.keeps(name) ? value : marked(value)
    }

    /// Like `redacted`, but a secret number in JSON gets the mark too, and not a 0 that a rule would ask for.
    private func marked(_ text: [UInt8]) -> [UInt8] {
        let redactedText = redacted(text)
        guard redactedText != text else { return text }

        if let before = try? context.parseJSON(text), let after = try? context.parseJSON(redactedText) {
            return Self.marked(before, redacted: after).bytes
        }
        return Array(redactedText.replacing("\":0".utf8, with: "\":\(Self.mark)".utf8))
    }

    private static func marked(_ json: JSON, redacted: JSON) -> JSON {
        if let items = json.items {
            return .array(zip(items, redacted.children).map { marked($0, redacted: $1) })
        }
        if let members = json.members, let redactedMembers = redacted.members {
            let markedMembers = zip(members, redactedMembers).map {
                JSON.Member($1.key, marked($0.value, redacted: $1.value))
            }
            return JSON(.object(markedMembers))
        }
        return json.string == nil && json.text != redacted.text ? .string(mark) : redacted
    }

    // MARK: The body

    private func redacted(_ body: SavedRequest.Body, type: String?) -> SavedRequest.Body {
        switch body {
        case .unknown, .empty, .other(.digest):
            return body
        case .form(let pairs):
            return .form(pairs.map(redacted(pair:)))
        case .parts(let parts):
            return .parts(parts.map(redacted(part:)))
        case .json(let json):
            let text = json.bytes
            let markedText = marked(text)
            guard markedText != text else { return body }
            // A rule cannot ask for any key, so a body with a secret in a key cannot be matched.
            guard let markedJSON = try? context.parseJSON(markedText), !Self.hasMarkInKey(markedJSON) else {
                return .unknown
            }
            return .json(markedJSON)
        case .other(.bytes(let bytes)):
            // Conditions are written in UTF-8, so a body in another charset cannot be matched around its secret.
            let isUTF8 =
                bytes.exactText != nil && BodyCharset(ofSearchable: bytes, type: type)?.decode(bytes) ?? bytes == bytes
            guard isUTF8 else { return holdsSecret(bytes, type: type) ? .unknown : body }
            return .other(.bytes(marked(bytes)))
        }
    }

    private func redacted(part: SavedRequest.Part) -> SavedRequest.Part {
        var result = part
        result.name = part.name.map { redacted($0.bytes).lossyText }
        result.fileName = part.fileName.map { redacted($0.bytes).lossyText }
        if let bytes = part.content?.bytes {
            result.content = .bytes(redacted(value: bytes, named: part.name ?? ""))
        }
        return result
    }

    private static func hasMarkInKey(_ json: JSON) -> Bool {
        let hasOwn = json.members?.contains { $0.key.contains(mark) } ?? false
        return hasOwn || json.children.contains(where: hasMarkInKey)
    }
}
