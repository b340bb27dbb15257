import StubdCore
import StubdEngine
import StubdFormats

// These make matchers that hold no secret. To loosen a condition is to make it accept any text in the secret's place,
// so that the rule still matches when the app sends a new token.
extension Redactor {
    /// Matches the method, the path and the query.
    func matcher(for request: HTTPRequest) -> StubMatcher {
        var matcher = StubMatcher.recorded(method: request.method, url: URLParts(request.target))
        let path = matcher.paths.first?.operand ?? "/"
        let segments = path.split(separator: "/", omittingEmptySubsequences: false).map(loosened(segment:))
        let loosenedPath = segments.joined(separator: "/")
        matcher.paths = [.equals(loosenedPath)]

        // A secret with a slash in it spans several segments.
        if withoutKnownSecrets(loosenedPath.bytes) != loosenedPath.bytes {
            let redactedPath = withoutKnownSecrets(loosenedPath.bytes).lossyText.replacing("{secret}", with: Self.mark)
            let decodedPath = PercentEncoding.decode(redactedPath.bytes[...]).lossyText
            matcher.paths = [.regex(Self.regex(ofRedacted: decodedPath))]
        }
        matcher.named = loosened(matcher.named)
        return matcher
    }

    func matcher(ofBody request: HTTPRequest) -> StubMatcher {
        let body = request.unpackedBody(context: context)
        // A body that is still compressed cannot be searched for secrets, so none of it is kept.
        if request.headers["Content-Encoding"] != nil, body == request.body { return .any }

        let type = request.headers["Content-Type"]
        var matcher = StubMatcher.recorded(body: body, type: type, context: context)
        matcher.named = loosened(matcher.named)
        // A form is matched by its fields, which are loosened above. Other matchers may hold the body itself.
        let holdsBody = matcher.json != nil || matcher.body?.operand.isEmpty == false
        guard holdsBody else { return matcher }

        // Conditions are written in UTF-8, so a body in another charset cannot be matched around its secret.
        if let charset = BodyCharset(ofSearchable: body, type: type), charset.decode(body) != body {
            return holdsSecret(body, type: type) ? .any : matcher
        }
        guard holdsSecret(body) else { return matcher }

        let redactedBody = redacted(body)
        if let before = try? context.parseJSON(body), let after = try? context.parseJSON(redactedBody),
            matcher.json != nil
        {
            // A key cannot be loosened, so a body with a secret in a key is matched as text.
            let pattern = Self.jsonPattern(before, redacted: after).withSortedKeys.text
            if withoutKnownSecrets(pattern.bytes) == pattern.bytes { return .jsonLike(pattern) }
        }
        guard let text = redactedBody.exactText else { return .any }
        return .body(.regex(Self.regex(ofRedacted: text)))
    }

    /// A secret in a path's segment becomes the parameter `{secret}`.
    private func loosened(segment: Substring) -> String {
        let decoded = PercentEncoding.decode(ArraySlice(segment.utf8))
        guard holdsSecret(decoded) else { return String(segment) }
        let encoded = PercentEncoding.encode(redacted(decoded)) { $0.isUnreserved || ";=,@".utf8.contains($0) }
        return encoded.replacing(Self.mark, with: "{secret}")
    }

    /// A query item or a form field whose very name holds a secret is dropped.
    private func loosened(_ conditions: [NamedCondition]) -> [NamedCondition] {
        conditions.filter { !holdsSecret($0.name.bytes) }.map { condition in
            let values: NamedCondition.Values =
                switch condition.values {
                case .any(let test): .any(loosened(test, named: condition.name))
                case .exactly(let tests): .exactly(tests.map { loosened($0, named: condition.name) })
                }
            return NamedCondition(condition.place, condition.name, values)
        }
    }

    /// A value that is all secret need only be present. One with a secret in it becomes a regex.
    private func loosened(_ test: StubText, named name: String) -> StubText {
        let value: [UInt8] = test.test == .base64 ? Base64.decode(test.operand) ?? [] : test.operand.bytes
        if names.contains(name, withValue: value) {
            redactedNames.insert(name)
            return .present
        }
        if names.keeps(name) { return test }
        guard holdsSecret(value) else { return test }
        guard let text = redacted(value).exactText, text != Self.mark else { return .present }
        return .regex(Self.regex(ofRedacted: text))
    }

    /// A regex in which each `REDACTED` stands for any text. A secret number in JSON has become 0, so a 0 after a key
    /// stands for any number.
    private static func regex(ofRedacted text: String) -> String {
        text.regexEscaped.replacing(mark, with: ".*?").replacing("\":0", with: "\":[-0-9.]+")
    }

    /// The JSON with a placeholder wherever redaction has changed it.
    private static func jsonPattern(_ json: JSON, redacted: JSON) -> JSON {
        if let items = json.items {
            return .array(zip(items, redacted.children).map { jsonPattern($0, redacted: $1) })
        }
        if let members = json.members {
            let patterns = zip(members, redacted.children).map { member, redactedValue in
                JSON.Member(member.key, jsonPattern(member.value, redacted: redactedValue))
            }
            return JSON(.object(patterns))
        }

        guard let text = redacted.string else { return json.text == redacted.text ? json : .string("${any}") }
        if text == mark { return .string("${any}") }
        if text.contains(mark) { return .string("${regex}" + regex(ofRedacted: text)) }
        // Text such as "${any}", which a rule would treat as a placeholder, is marked as literal.
        return text.hasPrefix("${") ? .string("${text}" + text) : redacted
    }
}
