extension StubRule {
    /// What a rule file with these rules holds.
    package static func ruleFile(_ rules: [StubRule]) throws(StubError) -> JSON {
        .object(["rules": .array(try rules.map { (rule) throws(StubError) in try rule.encoded() })])
    }

    package func encoded() throws(StubError) -> JSON {
        let answers: [JSON] = try responses.map { (response) throws(StubError) in try response.encoded() }
        return .object([
            "request": try request.encoded(),
            "response": answers.count == 1 ? answers[0] : nil,
            "responses": answers.count == 1 ? nil : .array(answers),
            "priority": priority == 0 ? nil : .int(priority),
        ])
    }
}

extension StubMatcher {
    package func encoded() throws(StubError) -> JSON {
        func nested(_ matchers: [StubMatcher]) throws(StubError) -> JSON? {
            matchers.isEmpty ? nil : .array(try matchers.map { (matcher) throws(StubError) in try matcher.encoded() })
        }
        return .object([
            "method": .oneOrMany(methods.map(\.json)), "scheme": .oneOrMany(schemes.map(\.json)),
            "host": .oneOrMany(hosts.map(\.json)), "path": .oneOrMany(paths.map(\.json)), "target": target?.json,
            "query": encoded(.query), "headers": encoded(.headers), "cookies": encoded(.cookies),
            "form": encoded(.form), "body": body?.json,
            "json": try json.map(parseInline), "jsonContains": try jsonContains.map(parseInline),
            "anyOf": try nested(anyOf), "allOf": try nested(allOf), "not": try nested(noneOf),
        ])
    }

    /// The matcher in a few words, for messages.
    package var summary: String {
        if self == .any { return "any request" }
        if methods.count <= 1, let path = paths.first?.operand {
            let short: String = (methods.map(\.operand) + [path]).joined(separator: " ")
            if StubMatcher(short) == self { return short.excerpt() }
        }
        return ((try? encoded().text) ?? "a request with invalid JSON").excerpt()
    }

    private func encoded(_ place: NamedCondition.Place) -> JSON? {
        let members: [JSON.Member] = named.filter { $0.place == place }.map { condition in
            switch condition.values {
            case .any(let text): JSON.Member(condition.name, text.json)
            case .exactly(let texts): JSON.Member(condition.name, .array(texts.map(\.json)))
            }
        }
        return members.isEmpty ? nil : JSON(.object(members))
    }
}

extension StubResponse {
    func encoded() throws(StubError) -> JSON {
        var headers: StubHeaders = headers
        var content: [String: JSON] = [:]
        switch body {
        case .empty: break
        case .unavailable(let problem): throw StubError(.invalidInput, problem)
        case .text(let text): content["body"] = .string(text)
        case .bytes(let bytes): content["base64"] = .string(Base64.encode(bytes))
        case .file(let path, _): content["file"] = .string(path)
        case .json(let text):
            let value: JSON = try parseInline(text)
            if value.bytes == text.bytes {
                content["json"] = value
            } else {
                // Inline JSON loses its white space, and these bytes must arrive as they were given.
                content["body"] = .string(text)
                headers = headers.filling(from: ["Content-Type": MediaType.json])
            }
        }
        return .object([
            "status": status == 200 ? nil : .int(status), "headers": headers.isEmpty ? nil : headers.json,
            "json": content["json"], "body": content["body"], "base64": content["base64"], "file": content["file"],
            "delay": delay == .zero ? nil : .string(delay.text),
            "bandwidth": bandwidth.map { .string("\($0.bytesPerSecond)B/s") },
            "failure": failure.map { .string($0.name) }, "gate": gate.map(JSON.string),
        ])
    }
}

private func parseInline(_ text: String) throws(StubError) -> JSON {
    do {
        return try JSON.parse(text.bytes)
    } catch {
        throw StubError(
            .invalidInput,
            "a rule's JSON is not valid at byte \(error.offset + 1) of \(text.excerpt()): \(error.message). "
                + "To send broken JSON, use .text or the failure .malformedJSON")
    }
}
