// These read the bodies of the admin API's calls.
extension RuleDecoder {
    package func forcedFailure(_ json: JSON) -> ForcedFailure? {
        let keys = ["failure", "body", "request", "rule", "host", "skip", "times", "trial"]
        guard let fields = reader.fields(json, "the body", keys: keys) else { return nil }

        let trial = fields["trial"]
        let change = trial?["change"].map(JSONChange.init(json:))
        if let body = fields["body"], fields["failure"] != nil {
            reader.reportError(at: body, "give \"failure\" or \"body\", not both")
        }
        if fields["failure"] == nil, fields["body"] == nil, change == nil {
            reader.reportMissing("failure", in: json, "\"failure\" is missing; write {\"failure\": \"server-error\"}")
        }

        // `changedBody` stays if there is a `body` or a `change`. Otherwise the named failure replaces it below.
        var forced = ForcedFailure(.changedBody)
        forced.request = fields["request"].flatMap { matcher($0) }
        forced.rule = reader.string(fields["rule"], "\"rule\"")
        forced.skip = reader.int(fields["skip"], "\"skip\"", in: 0 ... .max) ?? 0
        forced.times = reader.int(fields["times"], "\"times\"", in: 1 ... .max)
        forced.body = reader.string(fields["body"], "\"body\"")
        forced.change = change
        if !forced.changesBody {
            guard let named = failure(fields["failure"]) else { return nil }
            forced.failure = named
        }

        forced.host = hostName(fields["host"])
        forced.operation = trial?["operation"].map(OperationSelector.init(json:))
        if let second = trial?["second"].flatMap(forcedFailure) {
            forced.second = [second]
        }
        return forced
    }

    package func forcedSpeed(_ json: JSON) -> ForcedSpeed? {
        let keys = ["bandwidth", "delay", "host", "rule"]
        guard let fields = reader.fields(json, "the body", keys: keys) else { return nil }

        if fields["bandwidth"] == nil, fields["delay"] == nil {
            reader.reportMissing(
                "bandwidth", in: json, "give \"bandwidth\" or \"delay\", as in {\"bandwidth\": \"3g\"}")
        }
        return ForcedSpeed(
            bandwidth: fields["bandwidth"].flatMap(bandwidth),
            delay: reader.duration(fields["delay"], "\"delay\"") ?? .zero,
            host: hostName(fields["host"]),
            rule: reader.string(fields["rule"], "\"rule\""))
    }

    package func gateCommand(_ json: JSON, _ verb: GateCommand.Verb, gate: String) -> GateCommand? {
        guard let fields = reader.fields(json, "the body", keys: ["number", "response"]) else { return nil }

        if let number = fields["number"], verb != .release {
            reader.reportError(at: number, "only a release takes \"number\"")
        }
        if let response = fields["response"], verb == .close {
            reader.reportError(at: response, "closing takes no \"response\"")
        }

        let number = reader.int(fields["number"], "\"number\"", in: 1 ... .max)
        let response = fields["response"].flatMap { fixedResponse($0, "a response that leaves a gate") }
        return GateCommand(verb, gate: gate, number: number, response: response)
    }

    package func journalQuery(_ json: JSON) -> JournalQuery? {
        let socketKeys = ["webSocket", "message", "afterMessage"]
        let keys = ["request", "after", "heldAt", "clientLeft", "withAnswers", "count", "timeout"] + socketKeys
        guard let fields = reader.fields(json, "the body", keys: keys) else { return nil }

        var query = JournalQuery(
            request: fields["request"].flatMap { matcher($0) },
            after: reader.int(fields["after"], "\"after\"", in: 0 ... .max) ?? 0,
            heldAt: reader.string(fields["heldAt"], "\"heldAt\""),
            clientLeft: reader.bool(fields["clientLeft"], "\"clientLeft\"") ?? false,
            withAnswers: reader.bool(fields["withAnswers"], "\"withAnswers\"") ?? false,
            count: reader.int(fields["count"], "\"count\"", in: 1 ... .max) ?? 1,
            timeout: reader.duration(fields["timeout"], "\"timeout\"") ?? .zero)
        query.socketState = fields["webSocket"].flatMap(socketState)
        if fields["message"] != nil || fields["afterMessage"] != nil {
            query.messages = JournalQuery.Messages(
                condition: fields["message"].flatMap(messageCondition),
                after: reader.int(fields["afterMessage"], "\"afterMessage\"", in: 0 ... .max) ?? 0)
        }
        return query
    }

    private func socketState(_ json: JSON) -> JournalQuery.SocketState? {
        if let name = json.string, let state = JournalQuery.SocketState(rawValue: name) { return state }

        let names = JournalQuery.SocketState.allCases.map(\.rawValue.quoted).listed("or")
        return reader.reportMismatch(json, "\"webSocket\"", expected: names)
    }

    /// Reads one host. Unlike the host of a rule, it must be a string.
    private func hostName(_ json: JSON?) -> String? {
        guard reader.string(json, "\"host\"") != nil else { return nil }
        return hosts(json).first?.operand
    }
}
