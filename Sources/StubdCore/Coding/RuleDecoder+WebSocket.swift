extension RuleDecoder {
    /// The keys that say what a message is. A message has one of them.
    private static let messageKinds: [String] = ["body", "json", "base64", "file", "ping", "close", "failure"]

    func webSocket(_ json: JSON) -> StubResponse.WebSocket? {
        guard let fields = reader.fields(json, "\"webSocket\"", keys: ["onOpen", "replies", "subprotocols"]) else {
            return nil
        }

        var socket = StubResponse.WebSocket()
        socket.onOpen = messages(fields["onOpen"])
        let replies = reader.list(fields["replies"])
        socket.replies = replies.compactMap(reply)
        if let catchAll = replies.dropLast().first(where: { $0.members?.map(\.key) == ["send"] }) {
            reader.reportWarning(
                at: catchAll, "this reply takes every message, so later ones are never used; put it last")
        }
        for item in reader.list(fields["subprotocols"]) {
            guard let name = reader.string(item, "a subprotocol") else { continue }
            report(RuleChecks.finding(inSubprotocol: name), at: item)
            socket.subprotocols.append(name)
        }
        return socket
    }

    /// Reads the body of an admin call that sends on open sockets.
    package func webSocketCommand(_ json: JSON, _ verb: WebSocketCommand.Verb) -> WebSocketCommand? {
        let ownKeys: [String] =
            switch verb {
            case .send: ["messages"]
            case .close: ["code", "reason"]
            case .drop: []
            }
        guard let fields = reader.fields(json, "the body", keys: ownKeys + ["request", "number"]) else { return nil }

        var command = WebSocketCommand(messages: [])
        command.request = fields["request"].flatMap { matcher($0) }
        command.number = reader.int(fields["number"], "\"number\"", in: 1 ... .max)
        switch verb {
        case .send:
            if reader.list(fields["messages"]).isEmpty {
                reader.reportMissing("messages", in: json, "there is nothing to send; write {\"messages\": [\"hi\"]}")
            }
            command.messages = messages(fields["messages"])
        case .close:
            let close = StubMessage(closing(code: fields["code"], reason: fields["reason"]))
            report(RuleChecks.finding(inMessage: close), at: json)
            command.messages = [close]
        case .drop:
            command.messages = [.failure(.wsDrop)]
        }
        return command
    }

    /// Reads a condition on a message. That is any condition on text, or `json` or `jsonContains` as in a request.
    func messageCondition(_ json: JSON) -> StubText? {
        guard let members = json.members, !members.isEmpty else { return condition(json, "message") }
        guard members.count == 1, ["json", "jsonContains"].contains(members[0].key) else {
            // A misspelled key gets its own advice.
            let isMeantAsCondition = members.contains { Spelling.closest(to: $0.key, in: Self.conditionKeys) != nil }
            if isMeantAsCondition || members.contains(where: { Self.conditionKeys.contains($0.key) }) {
                return condition(json, "message")
            }
            reader.reportError(at: json, "this is no condition; to match a JSON message, write {\"jsonContains\": …}")
            return nil
        }
        let isSubset = members[0].key == "jsonContains"
        return checkSyntax(of: .jsonLike(members[0].value.text, ignoreExtras: isSubset), at: json)
    }

    private func reply(_ json: JSON) -> StubMessageReply? {
        guard let fields = reader.fields(json, "a reply", keys: ["message", "send"]) else { return nil }
        if fields["send"] == nil {
            reader.reportMissing("send", in: json, "this reply has no \"send\"; add a list, such as [\"pong\"]")
        }
        return StubMessageReply(
            condition: fields["message"].flatMap(messageCondition), messages: messages(fields["send"]))
    }

    private func messages(_ json: JSON?) -> [StubMessage] {
        guard let json else { return [] }
        let messages = reader.list(json).compactMap(message)
        report(RuleChecks.finding(inOrderOf: messages), at: json)
        return messages
    }

    private func message(_ json: JSON) -> StubMessage? {
        if let text = json.string { return .text(text) }

        let kinds = Self.messageKinds.filter { json[$0] != nil }
        guard kinds.count == 1, let value = json[kinds[0]] else {
            let keys = Self.messageKinds.map(\.quoted).listed("or")
            reader.reportError(
                at: json, "a message is a string, or has just one of \(keys); to send JSON, write {\"json\": …}")
            return nil
        }

        let keys = Self.messageKinds + ["reason", "delay", "fragmentSize"]
        let fields = reader.fields(json, "a message", keys: keys) ?? [:]
        if let reason = fields["reason"], fields["close"] == nil {
            reader.reportError(at: reason, "only a \"close\" has a \"reason\"; remove it")
        }
        guard let content = content(value, ofKind: kinds[0], reason: fields["reason"]) else { return nil }

        var message = StubMessage(content)
        message.delay = reader.duration(fields["delay"], "\"delay\"") ?? .zero
        message.fragmentSize = reader.int(fields["fragmentSize"], "\"fragmentSize\"", in: 1 ... .max)
        report(RuleChecks.finding(inMessage: message), at: json)
        return message
    }

    private func content(_ json: JSON, ofKind kind: String, reason: JSON?) -> StubMessage.Content? {
        switch kind {
        case "close": return closing(code: json, reason: reason)
        case "ping": return reader.string(json, "\"ping\"").map { .ping($0.bytes) }
        case "failure": return reader.string(json, "\"failure\"").map { .failure(StubFailure($0)) }
        default: break
        }

        switch body(json, key: kind, needsContent: true) {
        case .json(let text): return .json(utf8: text)
        case .text(let text): return .text(utf8: text)
        case .bytes(let bytes): return .binary(bytes)
        case .file(let path, let bytes): return content(bytes, ofFile: path, at: json)
        default: return nil
        }
    }

    /// A file's extension decides whether it is a text message. Its bytes cannot, since binary data may be UTF-8.
    private func content(_ bytes: [UInt8], ofFile path: String, at json: JSON) -> StubMessage.Content? {
        let type = MediaType.essence(MediaType.ofFile(path))
        guard type.hasPrefix("text/") || type.hasSuffix("json") || type.hasSuffix("xml") else { return .binary(bytes) }

        let text = Array(bytes.asUTF8.droppingUTF8Mark)
        guard text.exactText != nil else {
            reader.reportError(at: json, "\(path.quoted) is not UTF-8, as a text message must be; save it as that")
            return nil
        }
        return .text(utf8: text)
    }

    private func closing(code: JSON?, reason: JSON?) -> StubMessage.Content {
        .close(
            code: reader.int(code, "the code of a close") ?? WebSocketCloseCode.normal,
            reason: reader.string(reason, "\"reason\"") ?? "")
    }
}
