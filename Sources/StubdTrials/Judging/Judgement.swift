import StubdCore

/// What the judge saw in a row.
struct Judgement: Sendable {
    /// A problem or a doubt, other than how the run ended. Rows with the same one become one finding of the report.
    struct Finding: Sendable {
        /// Rows with the same cause are reported together.
        let cause: String
        /// What was seen, and what to change or declare.
        let message: String
    }

    /// How the run ended, with no regard to the findings below.
    var outcome: StubVerdict
    var unsafeRepeat: Finding?
    var storm: Finding?
    /// Why stubd cannot rule out a bug. It makes a row `undecided` that would otherwise pass.
    var doubt: Finding?
    /// For a `swallowed` row, what its WebSocket lost, or what to list under `volatile` if a later request was meant as
    /// the retry.
    var remarkOnSwallowing: String?
    /// Whether the row crashed of a mistake that the runtime named, such as a `TypeError`, as opposed to a signal or an
    /// exit code that `--error-exit` does not list.
    var hasProgrammingError: Bool = false
    /// Whether some request of the run matched no rule.
    var metMiss: Bool = false
    /// How often the failed request came, counting the one that failed.
    var attempts: Int = 0
    /// Nil if no retry followed an answer with `Retry-After`.
    var honoursRetryAfter: Bool?

    /// The first verdict that fits. `retry-storm` and `undecided` only replace an outcome that passes.
    var verdict: StubVerdict {
        if outcome == .crashed || outcome == .hung { return outcome }
        if unsafeRepeat != nil { return .unsafeRetry }
        guard outcome.passes else { return outcome }
        if storm != nil { return .retryStorm }
        return doubt == nil ? outcome : .undecided
    }

    /// This judgement without its current verdict, as when the user accepts that verdict. The next one that fits then
    /// shows, such as `retry-storm` after `swallowed`.
    var withVerdictAccepted: Judgement {
        var rest = self
        switch verdict {
        case .unsafeRetry: rest.unsafeRepeat = nil
        case .retryStorm: rest.storm = nil
        case .undecided: rest.doubt = nil
        default: rest.outcome = .reported
        }
        return rest
    }

    /// The finding that the verdict rests on.
    var finding: Finding? {
        switch verdict {
        case .unsafeRetry: unsafeRepeat
        case .retryStorm: storm
        case .undecided: doubt
        default: nil
        }
    }
}
