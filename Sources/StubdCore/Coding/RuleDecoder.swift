/// Reads the JSON form of rules. Rule files and the admin API both use it, so they are checked in the same way.
///
/// Most methods are named for what they read. They report mistakes to `reader` and go on where they can, so a result
/// may be incomplete. Look at `reader.hasErrors` before using one.
package struct RuleDecoder {
    private static let fileKeys: [String] = ["host", "extras", "lastWins", "rules", "version", "$schema"]
    private static let ruleKeys: [String] = [
        "request", "response", "responses", "priority", "state", "setState", "lastWins", "safeToRepeat",
    ]
    private static let exampleFile: String = #"{"rules": [{"request": "GET /path", "response": {"status": 200}}]}"#

    package let reader: JSONReader
    /// The names of the config's failures, or nil to accept any name.
    private let customFailures: [String]?
    let checks: SyntaxChecks
    let fixtures: FixtureSource

    package init(reader: JSONReader, customFailures: [String]?, checks: SyntaxChecks, fixtures: FixtureSource = .empty)
    {
        self.reader = reader
        self.customFailures = customFailures
        self.checks = checks
        self.fixtures = fixtures
    }

    /// The rules of a whole file, each with the line on which it starts.
    package func ruleFile(_ json: JSON) -> [(rule: StubRule, line: Int)] {
        let isBareRule = json["request"] != nil && json["rules"] == nil
        guard json.members != nil, !isBareRule else {
            reader.reportError(at: json, "rules must stand in a list under \"rules\"; write \(Self.exampleFile)")
            return []
        }

        let fields = reader.fields(json, "a rule file", keys: Self.fileKeys) ?? [:]
        reader.checkFormatVersion(fields["version"])
        let defaultHosts = hosts(fields["host"])
        let defaultExtras = extras(fields["extras"])
        let defaultLastWins = reader.bool(fields["lastWins"], "\"lastWins\"") ?? false

        guard let list = fields["rules"] else {
            reader.reportMissing("rules", in: json, "\"rules\" is missing; write \(Self.exampleFile)")
            return []
        }
        guard let items = list.items else { return reader.reportMismatch(list, "\"rules\"", expected: "a list") ?? [] }

        return items.compactMap { item in
            guard var rule = rule(item) else { return nil }
            if rule.request.hosts.isEmpty { rule.request.hosts = defaultHosts }
            rule.request.extras.merge(defaultExtras) { own, _ in own }
            if item["lastWins"] == nil { rule.lastWins = defaultLastWins }
            return (rule, reader.line(at: item.offset))
        }
    }

    package func rule(_ json: JSON) -> StubRule? {
        guard let fields = reader.fields(json, "a rule", keys: Self.ruleKeys) else { return nil }
        checkRequiredKeys(fields, ofRule: json)

        let request = fields["request"].flatMap { matcher($0) }
        let responseItems = reader.list(fields["response"]) + reader.list(fields["responses"])
        let responses = responseItems.compactMap { response($0, paths: request?.paths ?? []) }

        // The other keys are read even if the rule is unusable, so that their mistakes are reported too.
        var rule = StubRule(request: request ?? .any, responses: responses)
        rule.priority = reader.int(fields["priority"], "\"priority\"") ?? 0
        rule.requiredState = requiredState(fields["state"])
        rule.newState = stateChanges(fields["setState"], "\"setState\"")
        rule.lastWins = reader.bool(fields["lastWins"], "\"lastWins\"") ?? false
        rule.isSafeToRepeat = reader.bool(fields["safeToRepeat"], "\"safeToRepeat\"") ?? false

        guard request != nil, !responses.isEmpty else { return nil }
        return rule
    }

    /// Reads the name of a failure, which is built in or from the config.
    package func failure(_ json: JSON?) -> StubFailure? {
        guard let json, let name = reader.string(json, "\"failure\"") else { return nil }

        let failure = StubFailure(name, custom: customFailures ?? [])
        if let customFailures, let problem = failure.unknownNameMessage(custom: customFailures) {
            reader.reportError(at: json, problem)
            return nil
        }
        return failure
    }

    /// A rule needs a `request`, and either one `response` or a list of `responses`.
    private func checkRequiredKeys(_ fields: JSONReader.Fields, ofRule json: JSON) {
        if fields["request"] == nil {
            reader.reportMissing("request", in: json, "this rule has no \"request\"; add one, such as \"GET /path\"")
        }

        switch (fields["response"], fields["responses"]) {
        case (nil, nil):
            reader.reportMissing(
                "response", in: json, "this rule has no \"response\"; add one, such as {\"status\": 200}")
        case (_?, let responses?):
            reader.reportError(at: responses, "this rule has both \"response\" and \"responses\"; keep one")
        case (let response?, nil):
            if response.items != nil {
                reader.reportError(at: response, "\"response\" is a list; for a sequence, call it \"responses\"")
            }
        case (nil, let responses?):
            let items = responses.items ?? []
            if items.isEmpty {
                reader.reportError(
                    at: responses, "\"responses\" must be a list of one or more; for just one, use \"response\"")
            }
        }
    }

    // MARK: Helpers

    /// The items of a list, or a lone value as a list of one. An empty list is reported as an error.
    func nonEmptyList(_ json: JSON?, _ name: String) -> [JSON] {
        if let json, json.items?.isEmpty == true {
            reader.reportError(at: json, "the list for \(name.quoted) is empty; add an item, or leave the key out")
        }
        return reader.list(json)
    }

    func report(_ finding: RuleChecks.Finding?, at json: JSON) {
        guard let finding else { return }
        if finding.isWarning {
            reader.reportWarning(at: json, finding.message)
        } else {
            reader.reportError(at: json, finding.message)
        }
    }
}

extension JSON.Member {
    /// A placeholder value at the offset of the key, so that a problem can be reported there.
    var keyPosition: JSON { JSON(.null, offset: keyOffset) }
}
