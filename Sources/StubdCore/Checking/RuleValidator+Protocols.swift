extension RuleValidator {
    /// Records what is wrong with a rule's WebSocket, and returns it in its normal form.
    func check(_ socket: StubResponse.WebSocket, isTemplate: Bool) -> StubResponse.WebSocket {
        var normalized = socket
        normalized.onOpen = check(socket.onOpen, isTemplate: isTemplate)
        for (index, reply) in socket.replies.enumerated() {
            if let condition = reply.condition { check(condition) }
            normalized.replies[index].messages = check(reply.messages, isTemplate: isTemplate)
        }
        for name in socket.subprotocols { record(RuleChecks.finding(inSubprotocol: name)) }
        return normalized
    }

    func check(_ messages: [StubMessage], isTemplate: Bool) -> [StubMessage] {
        record(RuleChecks.finding(inOrderOf: messages))
        return messages.map { check($0, isTemplate: isTemplate) }
    }

    func check(trailers: StubHeaders) {
        for (name, value) in trailers {
            record(RuleChecks.finding(inTrailerName: name))
            record(RuleChecks.finding(inHeader: name, value: value))
        }
        record(RuleChecks.finding(inSizeOf: trailers))
    }

    private func check(_ message: StubMessage, isTemplate: Bool) -> StubMessage {
        record(RuleChecks.finding(inMessage: message))
        check(message.delay, named: "delay")
        check(message.fragmentSize, named: "fragmentSize", in: 1 ... .max)
        guard case .json(let content) = message.content else { return message }

        // JSON with white space reaches a daemon as text, so it becomes text here too.
        var normalized = message
        if compactJSON(content.lossyText, mustBeValid: !isTemplate)?.bytes != content {
            normalized.content = .text(utf8: content)
        }
        return normalized
    }
}
