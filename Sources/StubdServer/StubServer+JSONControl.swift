import StubdCore
import StubdEngine

/// The calls by which the admin API controls a sandbox. Each takes a JSON body. An `id` of nil is the main port.
extension StubServer {
    func addRules(in body: [UInt8], to id: String?) throws(StubError) -> [String] {
        let sandbox = try sandbox(id)
        let rules = try decode(body, for: sandbox) { decoder, json in decoder.ruleFile(json).map(\.rule) }
        return try sandbox.withResponder { (responder) throws(StubError) in
            try responder.rules.add(rules, limit: config.limits.rules)
        }
    }

    func forceFailure(in body: [UInt8], on id: String?) throws(StubError) {
        let sandbox = try sandbox(id)
        let failure: ForcedFailure = try decode(body, for: sandbox) { decoder, json in decoder.forcedFailure(json) }
        try sandbox.force(failure)
    }

    func forceSpeed(in body: [UInt8], on id: String?) throws(StubError) {
        let sandbox = try sandbox(id)
        let speed: ForcedSpeed = try decode(body, for: sandbox) { decoder, json in decoder.forcedSpeed(json) }
        try sandbox.withResponder { (responder) throws(StubError) in try responder.force(speed: speed) }
    }

    func operate(_ verb: GateCommand.Verb, gate: String, body: [UInt8], in id: String?) throws(StubError) {
        let sandbox = try sandbox(id)
        let command = try decode(body, for: sandbox) { decoder, json in decoder.gateCommand(json, verb, gate: gate) }
        try sandbox.operate(command)
    }

    /// Returns how many WebSockets got it.
    func send(_ verb: WebSocketCommand.Verb, body: [UInt8], in id: String?) throws(StubError) -> Int {
        let sandbox = try sandbox(id)
        let command = try decode(body, for: sandbox) { decoder, json in decoder.webSocketCommand(json, verb) }
        return try sandbox.withResponder { (responder) throws(StubError) in try responder.send(command) }
    }

    func changeState(in body: [UInt8], of id: String?) throws(StubError) {
        let changes = try decode(body, for: sandbox(id)) { decoder, json in decoder.stateChanges(json, "the body") }
        try changeState(changes, in: id)
    }

    func search(
        in body: [UInt8], of id: String?, for client: Connection?, completion: @escaping SandboxState.SearchCompletion
    ) {
        do {
            let sandbox = try sandbox(id)
            let query = try decode(body, for: sandbox) { decoder, json in decoder.journalQuery(json) }
            try sandbox.search(query, for: client, timers: network.loop, completion: completion)
        } catch {
            completion(.failure(error))
        }
    }

    /// Parses `body` under the sandbox's limits, and has `read` decode it. An empty body counts as `{}`.
    func decode<Value>(
        _ body: [UInt8], for sandbox: Sandbox, _ read: (RuleDecoder, JSON) -> Value?
    ) throws(StubError) -> Value {
        let context = sandbox.context
        let bytes = body.isEmpty ? "{}".bytes : body
        let reader = JSONReader(bytes, source: "body", depthLimit: context.limits.jsonDepth)
        let decoder = RuleDecoder(
            reader: reader, customFailures: sandbox.customFailures, checks: context.syntaxChecks, fixtures: .unavailable
        )

        guard let root = reader.root(), let value = read(decoder, root), !reader.hasErrors else {
            throw StubError(reader.diagnostics)
        }
        return value
    }
}
