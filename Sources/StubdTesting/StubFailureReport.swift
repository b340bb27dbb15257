import StubdSweep

/// The verdicts on one service.
public struct StubFailureReport: Sendable {
    /// The verdict on one row, for one request.
    public struct Result: Sendable, Hashable {
        /// The row: `success`, or a failure's name.
        public let row: String
        /// The request that was failed, such as `GET /receipts`. Nil for a row that is about the whole call.
        public let request: String?
        /// Why the row failed, or nil if it did not.
        public let problem: String?
        /// False for a row that does not apply to its request, such as `malformed-json` to a 204.
        public let isApplicable: Bool
    }

    /// The verdicts in the order of the table. If `success` failed, it is the only one.
    public let results: [Result]

    /// What `checkFailures()` reports: a line such as `forbidden: expected …` for each row that failed.
    public var problems: [String] { results.compactMap { result in result.problem.map { "\(result.row): \($0)" } } }

    /// Whether no row failed.
    public var passed: Bool { problems.isEmpty }

    init(_ rows: [RowResult]) {
        results = rows.map { row in
            let problem: String? = if case .failed(let problem) = row.verdict { problem } else { nil }
            return Result(
                row: row.row, request: row.request, problem: problem, isApplicable: row.verdict != .notApplicable)
        }
    }
}
