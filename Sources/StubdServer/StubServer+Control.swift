#if os(Linux) || os(macOS)
import StubdCore
import StubdEngine

extension StubServer: SandboxControl {
    package func makeSandbox(_ options: SandboxOptions) throws(StubError) -> SandboxAddress {
        try makeSandbox(options, reachedAt: nil)
    }

    // What Swift sends is written out and read back, so that it meets the same checks as it would at a daemon.
    package func add(_ rules: [StubRule], to id: String?) throws(StubError) -> [String] {
        try addRules(in: try StubRule.ruleFile(rules).bytes, to: id)
    }

    package func rules(in id: String?) throws(StubError) -> [StubListedRule] {
        try sandbox(id).withResponder { $0 }.rules
    }

    package func removeRule(_ rule: String?, from id: String?) throws(StubError) {
        try sandbox(id).withResponder { (responder) throws(StubError) in try responder.removeRule(rule) }
    }

    package func force(_ failure: ForcedFailure?, on id: String?) throws(StubError) {
        guard let failure else { return try sandbox(id).force(nil) }
        try forceFailure(in: try failure.encoded().bytes, on: id)
    }

    package func journal(of id: String?, matching request: StubMatcher?) throws(StubError) -> StubJournal {
        guard let request else { return try sandbox(id).withResponder { $0 }.journal() }
        return try searchJournal(for: JSON.object(["request": try request.encoded()]).bytes, of: id)
    }

    package func reset(_ id: String?) throws(StubError) { try sandbox(id).reset() }

    func addRules(in body: [UInt8], to id: String?) throws(StubError) -> [String] {
        let sandbox: Sandbox = try sandbox(id)
        let rules: [StubRule] = try decode(body, for: sandbox) { $0.ruleFile($1).map(\.rule) }
        return try sandbox.withResponder { (responder) throws(StubError) in try responder.add(rules) }
    }

    func forceFailure(in body: [UInt8], on id: String?) throws(StubError) {
        let sandbox: Sandbox = try sandbox(id)
        try sandbox.force(try decode(body, for: sandbox) { $0.forcedFailure($1) })
    }

    func searchJournal(for body: [UInt8], of id: String?) throws(StubError) -> StubJournal {
        let sandbox: Sandbox = try sandbox(id)
        let request: StubMatcher = try decode(body, for: sandbox) { decoder, json in
            decoder.reader.fields(json, "the body", keys: ["request"])?["request"].flatMap { decoder.matcher($0) }
                ?? .any
        }
        // The search runs on a copy, so that traffic does not wait for it.
        return try sandbox.withResponder { $0 }.journal(matching: request)
    }

    func decode<Value>(_ body: [UInt8], for sandbox: Sandbox, _ read: (RuleDecoder, JSON) -> Value?) throws(StubError)
        -> Value
    {
        let reader: JSONReader = JSONReader(body, source: "body")
        let decoder: RuleDecoder = RuleDecoder(
            reader: reader, customFailures: sandbox.customFailures, regexFault: Pattern.fault
        ) {
            (_) throws(StubError) in
            throw StubError(
                .invalidInput, "\"file\" only works in rule files; send the bytes as \"json\", \"body\" or \"base64\"")
        }
        guard let value = reader.root().flatMap({ read(decoder, $0) }), !reader.hasErrors else {
            throw StubError(reader.diagnostics)
        }
        return value
    }
}
#endif
