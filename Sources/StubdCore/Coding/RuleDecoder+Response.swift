extension RuleDecoder {
    private static let responseKeys: [String] =
        ["status", "headers", "trailers"] + bodyKeys
        + ["template", "delay", "randomDelay", "bandwidth", "interval", "dribble", "failure", "gate", "ranges"]

    /// Reads a response, which is the name of a failure or an object.
    ///
    /// - Parameters:
    ///   - json: The response.
    ///   - paths: The paths of its rule, whose parameters a template may name.
    package func response(_ json: JSON, paths: [StubText] = []) -> StubResponse? {
        if json.string != nil { return failureOfResponse(json).map(StubResponse.failure) }

        guard json.members != nil, let fields = reader.fields(json, "a response", keys: Self.responseKeys) else {
            let expected = "a failure's name, or an object such as {\"status\": 200}"
            return reader.reportMismatch(json, "a response", expected: expected)
        }

        let templating = fields["template"].flatMap(templating)
        var response = responseWithBody(fields, isTemplate: templating != nil)
        response.templating = templating

        if let status = reader.int(fields["status"], "\"status\"", in: RuleChecks.statuses) {
            response.status = status
        }
        readHeaders(fields["headers"], into: &response)
        report(RuleChecks.finding(inSizeOf: response.headers), at: fields["headers"] ?? json)

        response.trailers = trailers(fields["trailers"])

        response.servesRanges = reader.bool(fields["ranges"], "\"ranges\"") ?? true
        readTiming(fields, into: &response)
        response.failure = failureOfResponse(fields["failure"])
        if let gateJSON = fields["gate"], let gate = reader.string(gateJSON, "\"gate\"") {
            response.gate = gate
            report(RuleChecks.finding(inGate: gate), at: gateJSON)
        }

        report(RuleChecks.finding(inProtocolOf: response), at: json)
        warnOfUnsentParts(of: response, fields)
        if templating != nil {
            for finding in checks.templates(response, paths) { report(finding, at: json) }
        }
        return response
    }

    /// Reads a response that belongs to no rule: that of a gate command, or of a failure in the config.
    ///
    /// It may not have a gate, a template, a random delay or a WebSocket, since only a rule's response gets those.
    package func fixedResponse(_ json: JSON, _ name: String) -> StubResponse? {
        for key in ["gate", "template", "randomDelay", "webSocket"] {
            if let value = json[key] {
                reader.reportError(at: value, "\(name) cannot have a \(key); put it in the rule")
            }
        }
        return response(json)
    }

    /// Warns of a body or a `Content-Length` that the server will not send as it is written.
    private func warnOfUnsentParts(of response: StubResponse, _ fields: JSONReader.Fields) {
        guard response.body != .empty, !response.body.isWebSocket else { return }

        if let status = fields["status"], !StubResponse.allowsBody(response.status), response.failure == nil {
            reader.reportWarning(at: status, "a \(response.status) has no body, so none is sent; remove it, or use 200")
        }

        guard let headers = fields["headers"], let length = response.headers["Content-Length"] else { return }
        if length != String(response.body.size) {
            reader.reportWarning(
                at: headers, "the body's true length replaces Content-Length; for a short body use truncated-body")
        }
    }

    /// Reads a failure, and refuses one that comes before any request, such as `no-connection`.
    private func failureOfResponse(_ json: JSON?) -> StubFailure? {
        guard let json, let failure = failure(json) else { return nil }
        if let finding = RuleChecks.finding(inFailureOfResponse: failure) {
            report(finding, at: json)
            return nil
        }
        return failure
    }

    /// Each header replaces those of the same name from a `message` file. A header whose value is null is left out.
    private func readHeaders(_ json: JSON?, into response: inout StubResponse) {
        let members = reader.members(json, "\"headers\"")
        // All names are cleared first. In a single loop, `"X-Tag"` would remove the value that `"x-tag"` had added.
        for member in members {
            response.headers[member.key] = nil
        }

        for member in members {
            report(RuleChecks.finding(inHeaderName: member.key), at: member.keyPosition)
            if member.key.equalsIgnoringCase("Content-Type") {
                response.omitsContentType = member.value.isNull
            }
            if member.value.isNull { continue }

            for value in values(ofHeader: member) { response.headers.append(member.key, value) }
        }
    }

    private func trailers(_ json: JSON?) -> StubHeaders {
        guard let json else { return [:] }

        var trailers: StubHeaders = [:]
        for member in reader.members(json, "\"trailers\"") {
            report(RuleChecks.finding(inTrailerName: member.key), at: member.keyPosition)
            for value in values(ofHeader: member) { trailers.append(member.key, value) }
        }
        report(RuleChecks.finding(inSizeOf: trailers), at: json)
        return trailers
    }

    private func values(ofHeader member: JSON.Member) -> [String] {
        reader.list(member.value).compactMap { item in
            guard let value = reader.scalarText(item, "the header \(member.key.quoted)") else { return nil }
            report(RuleChecks.finding(inHeader: member.key, value: value), at: item)
            return value
        }
    }

    /// Reads the value of `template`, which is a Boolean or an object of options.
    private func templating(_ json: JSON) -> StubResponse.Templating? {
        var templating = StubResponse.Templating()
        guard json.members != nil else {
            let isOn = reader.bool(json, "\"template\"") ?? false
            return isOn ? templating : nil
        }

        let fields = reader.fields(json, "\"template\"", keys: ["escape", "body", "parameters", "status"]) ?? [:]
        templating.escaping = fields["escape"].flatMap(escaping)
        templating.fillsBody = reader.bool(fields["body"], "\"body\"") ?? true
        templating.parameters = fields["parameters"]?.text
        templating.status = reader.string(fields["status"], "\"status\"")
        return templating
    }

    private func escaping(_ json: JSON) -> StubResponse.Templating.Escaping? {
        typealias Escaping = StubResponse.Templating.Escaping
        if let name = json.string, let escaping = Escaping(rawValue: name) { return escaping }

        let names = Escaping.allCases.map(\.rawValue.quoted).listed("or")
        return reader.reportMismatch(json, "\"escape\"", expected: names)
    }
}
