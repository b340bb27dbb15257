import StubdCore

extension StubJournalEntry {
    mutating func markAsForced(by injection: FailureInjector.Injection) {
        extras.failure = injection.failure
        isForced = true
        trialFacts?.metSecondFailure = injection.isSecondRound
    }

    /// For a request to an upstream whose forced failure turned out not to apply: the call to the upstream failed, or
    /// its response does not suit the failure.
    mutating func markAsNotForced() {
        extras.failure = nil
        isForced = false
    }
}
