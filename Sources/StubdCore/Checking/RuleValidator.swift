/// Checks rules and commands that were made in Swift, with the same result as `RuleDecoder` has for their JSON.
///
/// Each `validate` method throws one error that lists every problem. If there is none, it returns the value in its
/// normal form, in which methods, schemes and the names of failures have their usual spelling: `get` becomes `GET`.
/// Warnings are dropped, because they are meant for `stubd check`.
package final class RuleValidator {
    let checks: SyntaxChecks
    private let customFailures: [String]
    private let jsonDepthLimit: Int
    private var problems: [String] = []

    /// - Parameters:
    ///   - customFailures: The names of the config's failures.
    ///   - checks: The engine's checks of regexes, JSONPaths and templates.
    ///   - jsonDepthLimit: How deep the JSON in a rule may nest.
    package init(customFailures: [String], checks: SyntaxChecks, jsonDepthLimit: Int) {
        self.customFailures = customFailures
        self.checks = checks
        self.jsonDepthLimit = jsonDepthLimit
    }

    package func validate(_ rules: [StubRule]) throws(StubError) -> [StubRule] {
        let normalized = rules.map(check)
        try throwRecordedProblems()
        return normalized
    }

    package func validate(_ forced: ForcedFailure) throws(StubError) -> ForcedFailure {
        var normalized = forced
        if !forced.changesBody {
            normalized.failure = check(forced.failure)
        }
        normalized.request = forced.request.map { check($0) }
        check(forced.skip, named: "skip", in: 0 ... .max)
        check(forced.times, named: "times", in: 1 ... .max)
        try throwRecordedProblems()
        return normalized
    }

    package func validate(_ query: JournalQuery) throws(StubError) -> JournalQuery {
        var normalized = query
        normalized.request = query.request.map { check($0) }
        check(query.after, named: "after", in: 0 ... .max)
        check(query.count, named: "count", in: 1 ... .max)
        if let condition = query.messages?.condition { check(condition) }
        try throwRecordedProblems()
        return normalized
    }

    package func validate(_ command: WebSocketCommand) throws(StubError) -> WebSocketCommand {
        var normalized = command
        normalized.request = command.request.map { check($0) }
        checkNotEmpty(command.messages, named: "messages")
        normalized.messages = check(command.messages, isTemplate: false)
        try throwRecordedProblems()
        return normalized
    }

    package func validate(_ command: GateCommand) throws(StubError) -> GateCommand {
        check(command.number, named: "number", in: 1 ... .max)
        let response = command.response.map(checkGateResponse)
        try throwRecordedProblems()
        return GateCommand(command.verb, gate: command.gate, number: command.number, response: response)
    }

    // MARK: Checks

    private func check(_ rule: StubRule) -> StubRule {
        var normalized = rule
        // The JSON form of a rule has no `isExpected`, so a daemon never sees it. This makes the embedded server agree.
        normalized.isExpected = false
        normalized.request = check(rule.request)
        checkNotEmpty(rule.responses, named: "responses")
        normalized.responses = rule.responses.map { check($0, paths: rule.request.paths) }
        return normalized
    }

    func check(_ number: Int?, named name: String, in range: ClosedRange<Int>) {
        guard let number, !range.contains(number) else { return }
        record("\(name.quoted) must be \(JSONReader.describe(wholeNumberIn: range)), found \(number)")
    }

    func checkNotEmpty(_ list: some Collection, named name: String) {
        if list.isEmpty { record("the list for \(name.quoted) is empty; add an item") }
    }

    /// Looks the failure up among those of the config and the built-in ones, and records a problem if it is neither.
    func check(_ failure: StubFailure) -> StubFailure {
        let resolved = StubFailure(failure.name, custom: customFailures)
        record(resolved.unknownNameMessage(custom: customFailures))
        return resolved
    }

    /// The JSON text without its white space. Invalid JSON gives nil, and with `mustBeValid` also records a problem.
    func compactJSON(_ text: String, mustBeValid: Bool = true) -> String? {
        do {
            return try JSON.parseInRule(text, depthLimit: jsonDepthLimit).text
        } catch {
            if mustBeValid { record(error.description) }
            return nil
        }
    }

    // MARK: Problems

    func record(_ problem: String?) {
        if let problem { problems.append(problem) }
    }

    func record(_ finding: RuleChecks.Finding?) {
        if let finding, !finding.isWarning { record(finding.message) }
    }

    /// Throws if there are problems. It also clears them, so that the validator can be used again.
    private func throwRecordedProblems() throws(StubError) {
        defer { problems = [] }
        guard problems.isEmpty else { throw StubError(.invalidInput, problems.joined(separator: "\n")) }
    }
}
