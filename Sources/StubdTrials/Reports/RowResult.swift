import StubdCore

/// The result of one row, with all that the reports show of it.
///
/// A sweep's row is a finding by its verdict, and a table's row if it has a `tableProblem`. A finding fails, unless a
/// baseline lists it.
package struct RowResult: Sendable {
    /// A verdict, with what the report says of it.
    private struct Ruling: Sendable {
        let verdict: StubVerdict
        let grounds: String
        let cause: String
    }

    private static let keptRequests: Int = 50
    private static let requestsInFinding: Int = 8

    package let name: RowName
    /// How a baseline names the row.
    let steadyName: String
    /// Such as `query Me`.
    package let operation: String?
    let mutation: Mutation?
    package internal(set) var verdict: StubVerdict = .notApplicable
    /// How often the failed request came, counting the one that failed.
    package private(set) var attempts: Int = 0
    package private(set) var honoursRetryAfter: Bool?
    /// Why the row fails its table.
    package internal(set) var tableProblem: String?
    /// The name of the error that the call threw, if that error is why the row fails its table.
    var wrongErrorName: String?
    /// The error that the flow threw after it met the failure.
    package private(set) var thrownError: (any Error)?
    /// False if an error of stubd's own kept the row from running.
    var couldBeRun: Bool = true
    /// Whether the row is a finding that the baseline lists.
    package internal(set) var isKnown: Bool = false
    /// What `thorough` would have failed a table's row for.
    var problemUnderThorough: String?
    /// Rows with the same cause are reported together.
    package internal(set) var cause: String = ""
    private(set) var acceptedBecause: String?
    /// What fails a sweep's row whatever its verdict: the user's check, `--same-output`, or an upstream's own error.
    private(set) var checkProblem: String?
    private(set) var output: String = ""
    /// The run's requests as the log shows them.
    private(set) var requests: [String] = []
    private let isThorough: Bool
    private let isOfTable: Bool
    /// How the run ended, and why that gives the verdict. It completes "it …".
    private var grounds: String = "was not run"
    /// The other failing verdicts that fit, in order. Each counts only once those before it are accepted. Without
    /// `thorough` this is empty.
    private var lesserRulings: [Ruling] = []
    /// Where in `requests` the failure is.
    private var failedAt: Int = 0

    init(_ row: PlannedRow, isThorough: Bool, isOfTable: Bool) {
        name = row.name
        steadyName = row.steadyName
        self.isOfTable = isOfTable
        operation = row.entry?.fingerprint.operation
        mutation = row.mutation
        self.isThorough = isThorough
        if row.applicability == .sameAsClean {
            grounds = "was not run, since the clean run gets that error too"
        } else if case .cannotShow(let reason) = row.applicability {
            grounds = "was not run, since \(reason)"
        } else if row.traits.needs == .webSocket {
            grounds =
                "had all its messages before the failure, which follows \"onOpen\"; "
                + "to test its reconnecting, have it wait for one of the rule's \"replies\""
        } else if row.traits.needs == .reusedConnection {
            grounds = "sent the request on a new connection"
        }
    }

    /// Whether the row fails if no baseline lists it.
    var isFinding: Bool {
        if isOfTable { return tableProblem != nil }
        return checkProblem != nil || !(verdict.passes(thorough: isThorough) || acceptedBecause != nil)
    }

    package var passes: Bool { !isFinding || isKnown }

    /// Whether it passes only because `thorough` is off.
    package var isInDoubt: Bool { !isFinding && acceptedBecause == nil && !verdict.passes(thorough: true) }

    /// Whether it passes its table only because `thorough` is off.
    package var passesTableInDoubt: Bool { problemUnderThorough != nil }

    /// The request's name, with its operation if known, and in a second round the row that it follows.
    var requestTitle: String { name.request + (operation.map { " (\($0))" } ?? "") + name.afterSuffix }

    /// The verdict's grounds in one line.
    var explanation: String {
        var parts = ["it \(grounds)"]
        if attempts > 1 { parts.append("\(attempts) attempts came") }
        if let honoursRetryAfter {
            parts.append(honoursRetryAfter ? "it honoured Retry-After" : "it ignored Retry-After")
        }
        if let checkProblem { parts.append("the check failed: \(checkProblem)") }
        if let acceptedBecause { parts.append("accepted, because \(acceptedBecause)") }
        if isKnown { parts.append("the baseline lists this finding") }
        return parts.joined(separator: "; ").printable
    }

    /// The name, the verdict, and the requests that show it.
    package var finding: String {
        "\(name)\(operation.map { " (\($0))" } ?? ""): \(verdict): \(explanation)" + requestsFromFailure
    }

    /// The failed request and those that followed it, each on a new line.
    package var requestsFromFailure: String {
        let shown = requests[failedAt...].prefix(Self.requestsInFinding)
        let lines = (shown + (shown.endIndex < requests.count ? ["…"] : [])).flatMap { $0.split(separator: "\n") }
        return lines.map { "\n    \($0)" }.joined()
    }

    mutating func fill(with judgement: Judgement, from evidence: Evidence, wording: Wording) {
        let trial = evidence.trial
        attempts = judgement.attempts
        honoursRetryAfter = judgement.honoursRetryAfter
        output = trial.output
        if evidence.wasMet, case .threw(let error) = trial.outcome { thrownError = error }
        checkProblem = trial.checkProblem ?? Self.outputOrUpstreamProblem(in: evidence)
        keepRequests(of: trial.journal, failed: evidence.failedRequests.first)
        adopt(ruling(on: judgement, from: evidence, wording: wording))

        // Without `thorough`, an acceptance covers its whole row, so that an upgrade turns no suite red.
        guard isThorough else { return }
        var rest = judgement.withVerdictAccepted
        while !rest.verdict.passes(thorough: true) {
            lesserRulings.append(ruling(on: rest, from: evidence, wording: wording))
            rest = rest.withVerdictAccepted
        }
    }

    /// The other failing verdicts that fit the row. Without `thorough` there are none.
    var lesserVerdicts: [StubVerdict] { lesserRulings.map(\.verdict).filter { $0 != verdict } }

    /// Whether the row has this verdict, or would get it once an earlier one is accepted.
    func hasVerdict(_ verdict: StubVerdict) -> Bool {
        self.verdict == verdict || lesserRulings.contains { $0.verdict == verdict }
    }

    /// Lets the row pass if all of its verdicts are accepted. Otherwise the first unaccepted one becomes its verdict.
    /// - Parameter reasons: The accepted verdicts, each with the user's reason.
    mutating func accept(_ reasons: [StubVerdict: String]) {
        guard let reason = reasons[verdict] else { return }
        if let unaccepted = lesserRulings.first(where: { reasons[$0.verdict] == nil }) {
            adopt(unaccepted)
        } else {
            acceptedBecause = reason
        }
    }

    private mutating func adopt(_ ruling: Ruling) {
        verdict = ruling.verdict
        grounds = ruling.grounds
        cause = ruling.cause
    }

    private func ruling(on judgement: Judgement, from evidence: Evidence, wording: Wording) -> Ruling {
        let ending = wording.ending(of: evidence.trial)
        let grounds = ending + Self.reason(for: judgement) + Self.adviceOnErrorBody(evidence, judgement)
        return Ruling(verdict: judgement.verdict, grounds: grounds, cause: cause(of: judgement, ending: ending))
    }

    private func cause(of judgement: Judgement, ending: String) -> String {
        if let checkProblem, judgement.verdict.passes { return "check \(name.request) \(checkProblem.prefix(20))" }
        if let finding = judgement.finding { return finding.cause }
        if judgement.verdict == .crashed { return ending }
        return "\(judgement.verdict) \(requestTitle)"
    }

    private static func reason(for judgement: Judgement) -> String {
        switch judgement.verdict {
        case .unsafeRetry:
            return " \(judgement.finding?.message ?? "")"
        case .undecided, .retryStorm:
            return ", but \(judgement.finding?.message ?? "")"
        case .swallowed:
            let remark = judgement.doubt?.message ?? judgement.remarkOnSwallowing
            return " without ever getting the answer" + (remark.map { "; also, \($0)" } ?? "")
        case .notFired:
            return " without making this request"
        case .rejectedKey:
            return " on a key that it did not know, and servers add keys"
        default:
            return ""
        }
    }

    /// An SDK may rely on the shape of its API's errors. Stripe's does, and crashes on stubd's built-in error body.
    private static func adviceOnErrorBody(_ evidence: Evidence, _ judgement: Judgement) -> String {
        guard judgement.hasProgrammingError, evidence.row.traits.hasErrorBody, !evidence.trial.settings.hasErrorBody
        else { return "" }
        return "; if it relies on the shape of your API's errors, put one under \"errorBody\" in the config"
    }

    private static func outputOrUpstreamProblem(in evidence: Evidence) -> String? {
        let trial = evidence.trial
        guard trial.hasReturned else { return upstreamTrouble(in: trial, against: evidence.row.observation.entries) }
        // A mutation's row is exempt from `--same-output`, since the command may well print the changed field.
        guard evidence.row.mutation == nil, let clean = evidence.row.observation.cleanRun else { return nil }
        return trial.outputDifference(from: clean).map { "\($0) as in the clean run" }
    }

    /// Describes an error that an upstream gave by itself. The flow may have reported that error, and not the row's
    /// failure, so the row proves nothing.
    private static func upstreamTrouble(in trial: Trial, against clean: [StubJournalEntry]) -> String? {
        let troubled = trial.journal.entries.first { entry in
            guard entry.upstream != nil else { return false }
            guard entry.miss == nil else { return true }
            let usual = clean.filter { $0.method == entry.method && $0.path == entry.path }.map(\.status)
            return !entry.isForced && (entry.status ?? 0) >= 400 && !usual.isEmpty && !usual.contains(entry.status)
        }
        return troubled.map {
            "\($0.label(at: $0.path)) got a \($0.status ?? 0) that was not forced, so the row proves nothing; check the upstream"
        }
    }

    /// Keeps the requests around the failure, since a retry loop can make thousands.
    private mutating func keepRequests(of journal: StubJournal, failed: StubJournalEntry?) {
        let failedIndex = journal.entries.firstIndex { $0.number == failed?.number } ?? 0
        let kept = journal.entries.dropFirst(max(0, failedIndex - Self.keptRequests / 2)).prefix(Self.keptRequests)
        failedAt = failedIndex - kept.startIndex
        requests = kept.map(\.description)
        if journal.total > kept.count { requests.append("(\(journal.total - kept.count) more)") }
    }
}
