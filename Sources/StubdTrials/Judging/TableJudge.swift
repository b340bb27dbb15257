import StubdCore

/// Compares a judged row with what its table expects, such as the error to throw. If the row fails, it writes the
/// message that says what to change.
struct TableJudge {
    private struct Problem {
        /// Rows with the same cause are reported together.
        let cause: String
        let message: String
        /// Set if the problem is that the call threw this error.
        var wrongError: (any Error)?
    }

    private static let shownRequests: Int = 5

    let expectations: TableExpectations
    let isThorough: Bool
    let wording: Wording

    func judge(_ evidence: Evidence, _ judgement: Judgement, updating result: inout RowResult) {
        let event = Self.event(in: evidence)
        var problem = self.problem(evidence, judgement, event: event)
        if problem == nil, let strictProblem = thoroughProblem(evidence, judgement, event: event) {
            // These problems normally fail a row only under `thorough`. The exception is an unsafe retry under
            // `stale-connection`: that failure exists to find one, and without `thorough` it only runs if it is listed.
            if isThorough || (judgement.unsafeRepeat != nil && evidence.row.traits.needs == .reusedConnection) {
                problem = strictProblem
            } else {
                result.problemUnderThorough = strictProblem.message
            }
        }
        result.tableProblem = problem?.message
        result.cause = problem?.cause ?? ""
        result.wrongErrorName = problem?.wrongError.map(expectations.nameOfError)
    }

    /// Why the row fails in any table, with or without `thorough`. Nil if there is no such reason.
    private func problem(_ evidence: Evidence, _ judgement: Judgement, event: String) -> Problem? {
        let trial = evidence.trial
        let request = Self.request(of: evidence)
        let expected = expectation(for: evidence.row)
        let hint = expectations.hint.map { "\n  \($0)" } ?? ""
        if trial.journal.misses > 0 {
            let lead = evidence.wasMet ? "after \(event), " : ""
            return Problem(cause: judgement.doubt?.cause ?? "miss", message: lead + trial.journal.firstMissReport)
        }
        guard evidence.wasMet else {
            return Problem(
                cause: "not met \(request)",
                message:
                    "the call \(wording.ending(of: trial)) without having met the failure: \(request) never reached this row's stub. "
                    + "Build the service anew in call(_:), with no cache or token from an earlier call\(Self.requests(in: trial))"
            )
        }
        switch trial.outcome {
        case .hung, .crashed, .programmingError:
            let advice = adviceForHang(evidence)
            return Problem(
                cause: "hung \(request) \(evidence.row.traits.stalls)",
                message: "the call \(wording.ending(of: trial)) (\(event)). \(advice)")
        case .returned:
            // A client is right to send a safe request again when a kept connection turns out to be dead.
            let mayRecover = evidence.row.traits.needs == .reusedConnection
            let hasRecovered = judgement.outcome == .recovered || Self.wasAnsweredWithoutReference(evidence)
            guard expected.reasonToAccept == nil, !(mayRecover && hasRecovered) else { return nil }
            return Problem(
                cause: "succeeded \(request)\(evidence.row.name.afterSuffix)",
                message: "expected \(expected.description), but the call succeeded (\(event))\(hint)")
        case .threw(let error):
            guard !expected.isExpected(error, false) else { return nil }
            return wrongError(error, expected: expected, event: event, note: hint)
        }
    }

    /// What only `thorough` fails a row for.
    private func thoroughProblem(_ evidence: Evidence, _ judgement: Judgement, event: String) -> Problem? {
        if let finding = judgement.unsafeRepeat {
            return Problem(cause: finding.cause, message: "unsafe-retry (\(event)): the call ended \(finding.message)")
        }
        let expected = expectation(for: evidence.row)
        if case .threw(let error) = evidence.trial.outcome {
            if !expected.isExpected(error, true) {
                return wrongError(error, expected: expected, event: event, note: "; their payloads differ")
            }
            if let reason = expected.reasonToAccept, !evidence.row.isSecondRound {
                return Problem(
                    cause: "threw in spite of \(reason)",
                    message:
                        "expected the call to succeed, because \(reason), but it threw \(wording.describe(error)) (\(event)). "
                        + "Mend that, or take the row out of `accepting`" + Self.adviceOnOptionalRequests(evidence))
            }
        }
        let verdict: StubVerdict = judgement.storm == nil ? .undecided : .retryStorm
        return (judgement.storm ?? judgement.doubt).map { finding in
            Problem(cause: finding.cause, message: "\(verdict) (\(event)): \(finding.message)")
        }
    }

    /// In a second round the service may report either of the two failures, so any error of the table's type is right.
    private func expectation(for row: PlannedRow) -> TableExpectations.Row {
        let listed = expectations.row(for: row)
        guard row.isSecondRound else { return listed }
        let any = expectations.otherwise
        return TableExpectations.Row(
            description: any.description, reasonToAccept: listed.reasonToAccept, isExpected: any.isExpected)
    }

    private func wrongError(_ error: any Error, expected: TableExpectations.Row, event: String, note: String) -> Problem
    {
        let actual = wording.describe(error)
        // An error's details differ from row to row, so only its name makes the cause.
        return Problem(
            cause: "threw \(actual.cut(at: "(").before)",
            message: "expected \(expected.description), got \(actual) (\(event))\(note)", wrongError: error)
    }

    private func adviceForHang(_ evidence: Evidence) -> String {
        let attempts = evidence.row.isSecondRound ? evidence.failedRequests.count : evidence.trial.journal.forced
        if attempts > 1, !evidence.row.traits.isRedirect {
            return "It tried \(attempts) times; bound its retries, shorten their pauses in tests, or raise `deadline`"
        }
        guard evidence.row.traits.stalls else {
            return
                "Check that this path \(expectations.callsBack ? "calls back" : "returns or throws"), or raise `deadline`"
        }
        return "The service waits longer than that for an answer. Give it stub.session, "
            + "or set the timeout of its own session or request to stub.timeout"
    }

    /// Whether the failed request was retried and answered, in a table that skips `success`. Such a table knows no
    /// operations, so any later answer from the same endpoint counts as the retry.
    private static func wasAnsweredWithoutReference(_ evidence: Evidence) -> Bool {
        guard evidence.reference == nil, let failed = evidence.failedRequests.first else { return false }
        return evidence.trial.journal.entries.contains { entry in
            entry.number > failed.number && entry.gotAnswer && entry.isToSameEndpoint(as: failed)
        }
    }

    private static func adviceOnOptionalRequests(_ evidence: Evidence) -> String {
        guard evidence.row.observation.requests.count > 1 else { return "" }
        return ". If only some requests are optional, give those a table of their own with `failingRequests`"
    }

    private static func request(of evidence: Evidence) -> String {
        switch evidence.row.target {
        case .request(let entry):
            return evidence.row.name.request + (entry.fingerprint.operation.map { " (\($0))" } ?? "")
        case .matcher(let matcher):
            let first = evidence.trial.journal.entries.first { evidence.trial.found[0].contains($0.number) }
            if let first { return first.label(at: first.target) }
            return matcher?.summary ?? "a request"
        case .port:
            return "a request"
        }
    }

    /// What happened to the request, such as `GET /a was answered 500`.
    private static func event(in evidence: Evidence) -> String {
        let request = request(of: evidence)
        let failure = evidence.row.given
        switch failure.effect {
        case .refuse: return "the port refused connections"
        case .ignoreConnection: return "the port let no connection through"
        case .answer(let response) where response.status >= 400: return "\(request) was answered \(response.status)"
        case nil:
            let status = evidence.failedRequests.first?.status
            return "\(request) \(status.map { "was answered \($0)" } ?? "got no answer")"
        default: return "\(request) got \(failure.summary)"
        }
    }

    /// The first few requests of a run, each on a line of its own.
    static func requests(in trial: Trial) -> String {
        let shown = trial.journal.entries.prefix(shownRequests)
        let rest = trial.journal.total - shown.count
        var lines = shown.map(\.description)
        if rest > 0 { lines.append("and \(rest) more") }
        return lines.map { "\n  \($0)" }.joined()
    }
}
