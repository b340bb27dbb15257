// WebSockets and gRPC answers as a rule file writes them.

extension StubResponse.WebSocket {
    func encoded(isTemplate: Bool) throws(StubError) -> JSON {
        let encodedReplies = try replies.map { (reply) throws(StubError) in
            JSON.object([
                "message": try reply.condition?.encoded(),
                "send": .array(try reply.messages.encoded(isTemplate: isTemplate)),
            ])
        }
        return .object([
            "subprotocols": subprotocols.isEmpty ? nil : .strings(subprotocols),
            "onOpen": onOpen.isEmpty ? nil : .array(try onOpen.encoded(isTemplate: isTemplate)),
            "replies": replies.isEmpty ? nil : .array(encodedReplies),
        ])
    }
}

extension [StubMessage] {
    func encoded(isTemplate: Bool = false) throws(StubError) -> [JSON] {
        try map { (message) throws(StubError) in try message.encoded(isTemplate: isTemplate) }
    }
}

extension StubMessage {
    fileprivate func encoded(isTemplate: Bool) throws(StubError) -> JSON {
        var members = try encodedContent(isTemplate: isTemplate)
        if let delay = delay.jsonUnlessZero { members.append(JSON.Member("delay", delay)) }
        if let fragmentSize { members.append(JSON.Member("fragmentSize", .int(fragmentSize))) }

        let isPlainText = members.count == 1 && members[0].key == "body"
        return isPlainText ? members[0].value : JSON(.object(members))
    }

    private func encodedContent(isTemplate: Bool) throws(StubError) -> [JSON.Member] {
        switch content {
        case .text(let text):
            return [JSON.Member("body", .string(text.lossyText))]
        case .json(let text):
            guard let value = try JSON.inline(text.lossyText, isTemplate: isTemplate) else {
                return [JSON.Member("body", .string(text.lossyText))]
            }
            return [JSON.Member("json", value)]
        case .binary(let bytes):
            return [JSON.Member("base64", .string(Base64.encode(bytes)))]
        case .ping(let text):
            return [JSON.Member("ping", .string(text.lossyText))]
        case .close(let code, let reason):
            return [JSON.Member("close", .int(code))] + (reason.isEmpty ? [] : [JSON.Member("reason", .string(reason))])
        case .failure(let failure):
            return [JSON.Member("failure", .string(failure.name))]
        }
    }
}

extension StubResponse.GRPC {
    var json: JSON {
        let encodedMessages = messages.map { message in
            let base64 = JSON.string(Base64.encode(message.content))
            guard let delay = message.delay else { return base64 }
            return .object(["base64": base64, "delay": .string(delay.text)])
        }
        return .object([
            "messages": messages.isEmpty ? nil : .array(encodedMessages),
            "status": .string(status.description),
            "statusMessage": statusMessage.isEmpty ? nil : .string(statusMessage),
            "answerAfter": answerPoint.map { .string($0.name) },
            "staysOpen": .trueOrOmitted(staysOpen),
        ])
    }
}
