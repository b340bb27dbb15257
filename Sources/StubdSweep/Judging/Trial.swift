import StubdCore

/// How one call of a service ended.
package enum CallOutcome: Sendable {
    case returned
    case threw(any Error)
    /// It outlived its deadline. Whatever it does later is not heard.
    case hung
}

/// One call in a sandbox of its own, and the requests that it made.
package struct Trial: Sendable {
    package let outcome: CallOutcome
    package let journal: StubJournal

    /// For each pattern that was asked about, the requests that match it.
    let found: [[StubJournalEntry]]
    /// The rules that are marked as expected and that no request matched.
    let unusedRules: [StubRule]

    var hasReturned: Bool { if case .returned = outcome { true } else { false } }

    var isHung: Bool { if case .hung = outcome { true } else { false } }
}

/// The verdict on one row, for one request.
package struct RowResult: Sendable, Equatable {
    package enum Verdict: Sendable, Equatable {
        case passed
        case notApplicable
        case failed(String)
    }

    package let row: String
    /// Nil for a row that is about the whole call.
    package let request: String?
    package let verdict: Verdict

    package init(row: String, request: String? = nil, verdict: Verdict) {
        self.row = row
        self.request = request
        self.verdict = verdict
    }
}
