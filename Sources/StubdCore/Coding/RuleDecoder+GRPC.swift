extension RuleDecoder {
    private static let grpcKeys: [String] = ["messages", "status", "statusMessage", "answerAfter", "staysOpen"]

    func grpc(_ json: JSON, interval: Duration) -> StubResponse.GRPC? {
        guard let fields = reader.fields(json, "\"grpc\"", keys: Self.grpcKeys) else { return nil }

        var call = StubResponse.GRPC()
        call.messages = reader.list(fields["messages"]).compactMap(grpcMessage)
        call.interval = interval
        call.status = fields["status"].flatMap(grpcStatus) ?? .ok
        call.statusMessage = reader.string(fields["statusMessage"], "\"statusMessage\"") ?? ""
        call.answerPoint = fields["answerAfter"].flatMap(answerPoint)
        call.staysOpen = reader.bool(fields["staysOpen"], "\"staysOpen\"") ?? false
        return call
    }

    private func grpcMessage(_ json: JSON) -> StubPiece? {
        // Base64 may have blanks, but a string that has one is far more likely meant as text.
        if let text = json.string, !text.contains(" ") { return base64(json).map { .data($0) } }

        let kinds = ["base64", "file"].filter { json[$0] != nil }
        guard kinds.count == 1, let value = json[kinds[0]] else {
            reader.reportError(
                at: json,
                "a gRPC message is Base64, or has \"base64\" or \"file\"; stubd does not encode protobuf, "
                    + "so make the bytes with `protoc --encode`")
            return nil
        }

        let fields = reader.fields(json, "a gRPC message", keys: ["base64", "file", "delay"]) ?? [:]
        let delay = reader.duration(fields["delay"], "\"delay\"")
        return body(value, key: kinds[0], needsContent: true).map { .data($0.content, after: delay) }
    }

    private func grpcStatus(_ json: JSON) -> StubGRPCStatus? {
        if let code = json.int, let status = StubGRPCStatus(code: code) { return status }
        guard let name = json.string else {
            let expected = "a name such as \"NOT_FOUND\", or a code from 0 to \(StubGRPCStatus.names.count - 1)"
            return reader.reportMismatch(json, "a gRPC status", expected: expected)
        }
        if let status = StubGRPCStatus(name: name) { return status }

        let allNames = "use " + StubGRPCStatus.names.listed("or")
        let advice = Spelling.advice(for: name.uppercased(), in: StubGRPCStatus.names, otherwise: allNames)
        reader.reportError(at: json, "unknown gRPC status \(name.quoted); \(advice)")
        return nil
    }

    private func answerPoint(_ json: JSON) -> StubGRPCAnswerPoint? {
        if let point = StubGRPCAnswerPoint.all.first(where: { $0.name == json.string }) { return point }

        let names = StubGRPCAnswerPoint.all.map(\.name.quoted).listed("or")
        return reader.reportMismatch(json, "\"answerAfter\"", expected: names)
    }
}
