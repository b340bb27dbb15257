import StubdCore

/// Decides what a flow did about a row's failure. It is a pure function of the evidence, for tables and sweeps alike.
///
/// How the run ended gives a first verdict. Comparing its requests with the `reference` then shows a recovery, an
/// unsafe retry or a retry storm. Here "the clean run" stands for that reference, which in a second round is a run
/// under the first failure alone.
struct Judge {
    /// Clients' timers may fire a little early.
    private static let timerSlack: Duration = .milliseconds(20)

    let evidence: Evidence
    let reference: Reference
    let history: RunHistory
    /// The first request that got the row's failure.
    let failed: StubJournalEntry

    static func judge(_ evidence: Evidence) -> Judgement {
        var judgement = Judgement(outcome: outcome(of: evidence))
        if case .programmingError = evidence.trial.outcome { judgement.hasProgrammingError = true }
        judgement.metMiss = evidence.trial.journal.misses > 0
        judgement.attempts = evidence.failedRequests.count
        judgement.doubt = doubt(aboutJournalOf: evidence)
        guard let reference = evidence.reference, let failed = evidence.failedRequests.first else { return judgement }

        let history = RunHistory(
            evidence.trial.journal.entries, catalogue: reference.catalogue, settings: evidence.trial.settings)
        let judge = Judge(evidence: evidence, reference: reference, history: history, failed: failed)
        if judgement.outcome == .swallowed {
            if evidence.row.entry?.webSocket != nil {
                judge.judgeSocket(updating: &judgement)
            } else if judge.hasRecovered {
                judgement.outcome = .recovered
                judgement.doubt = judgement.doubt ?? judge.abandonedStream
            } else {
                judgement.remarkOnSwallowing = judge.adviceOnPossibleRetry
            }
        }
        judgement.unsafeRepeat = judge.unsafeRepeat
        judgement.storm = judge.storm
        judgement.doubt = judgement.doubt ?? judge.unplacedWrite ?? judge.writeWithNextCount
        judgement.attempts = judge.attemptsFromFailure.count + judge.droppedFailures
        judgement.honoursRetryAfter = judge.honoursRetryAfter
        return judgement
    }

    /// All attempts at the operation that failed.
    var attemptsAtFailed: [StubJournalEntry] { history.operation(of: failed).map(history.attempts(at:)) ?? [] }

    /// The failed request and the later attempts at its operation. Every request that got the row's failure is
    /// included, even if a counter such as `attempt=2` makes it a different operation.
    var attemptsFromFailure: [StubJournalEntry] {
        let operation = history.operation(of: failed)
        return history.entries.filter { entry in
            entry.isForced(inSecondRound: evidence.row.isSecondRound)
                || (entry.number > failed.number && history.operation(of: entry) == operation)
        }
    }

    /// The verdict from how the run ended. `judge` later turns `swallowed` into `recovered` if it finds the retry.
    private static func outcome(of evidence: Evidence) -> StubVerdict {
        switch evidence.trial.outcome {
        case .crashed, .programmingError: .crashed
        case .hung: .hung
        case .threw: evidence.wasMet ? .reported : .notFired
        case .returned: evidence.wasMet ? .swallowed : .notFired
        }
    }

    private static func doubt(aboutJournalOf evidence: Evidence) -> Judgement.Finding? {
        let journal = evidence.trial.journal
        if journal.misses > 0 {
            let request = journal.entries.first { $0.miss != nil }?.shortLabel ?? "a request"
            return Judgement.Finding(
                cause: "miss \(request)",
                message: "\(request) matched no rule, so the flow got stubd's miss report, which no real server sends; "
                    + "add a rule for that request")
        }
        if journal.dropped > 0 {
            return Judgement.Finding(
                cause: "overflow",
                message: "it made \(journal.total) requests, more than the journal keeps; "
                    + "bound its retries, or raise limits.journalEntries and limits.journalBytes in the config")
        }
        return evidence.row.observation.doubt.map { Judgement.Finding(cause: "second clean run", message: $0) }
    }

    /// How many requests got a forced failure and have since been dropped from the journal.
    private var droppedFailures: Int { evidence.trial.journal.forced - history.entries.count(where: \.isForced) }

    private var honoursRetryAfter: Bool? {
        guard let wait = evidence.row.traits.retryAfter else { return nil }
        let attempts = attemptsFromFailure
        let pauses = zip(attempts, attempts.dropFirst()).filter(\.0.isForced).map { $1.time - $0.time }
        return pauses.isEmpty ? nil : pauses.allSatisfy { $0 >= wait - Self.timerSlack }
    }
}
