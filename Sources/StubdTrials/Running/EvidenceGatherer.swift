import StubdCore

/// Runs one row until there is something to judge.
///
/// One run is usually enough. The row runs again, with a better aim, if the failure did not hit its request or if a
/// retry escaped the failure. `RequestTargeter` does the aiming.
struct EvidenceGatherer: Sendable {
    /// What to do after a run of a row.
    private enum NextStep {
        case judge
        case runAgain
        /// The run shows that the failure does not apply to the request.
        case notApplicable
    }

    /// The limit on how often a row is run again, for any reason.
    private static let extraRuns: Int = 8
    /// The lower limit for a row whose short timeout may have ended the flow before it got to the row's request.
    private static let extraRunsOfAStall: Int = 2

    let plan: TrialPlan
    let runner: TrialRunner

    /// Nil if the run shows that the failure does not apply.
    func evidence(for row: PlannedRow) async throws -> Evidence? {
        switch row.target {
        case .request(let entry): try await evidence(for: row, on: entry)
        case .matcher(let matcher): try await evidence(for: row, onMatcher: matcher)
        case .port: try await evidenceOfRefusal(row)
        }
    }

    /// Runs a mutation's row again with the answer unchanged, as the control of an experiment.
    func control(for evidence: Evidence) async throws -> Evidence {
        var unchanged = evidence
        unchanged.forced.change = .unchanged
        unchanged.trial = try await run(evidence.row, forcing: unchanged.forced)
        unchanged.wasMet = unchanged.trial.journal.forced > 0
        return unchanged
    }

    private func evidence(for row: PlannedRow, on entry: StubJournalEntry) async throws -> Evidence? {
        let targeter = RequestTargeter(
            at: entry, in: row.observation, reach: reach(of: row), followsFailover: !acceptsSuccess(in: row))
        guard var targeter else {
            throw StubError(.unavailable, "stubd lost track of \(row.name.request); this is a bug in stubd")
        }

        var runs = 0
        while true {
            var forced = targeter.forced(row.given, traits: row.traits)
            forced.change = row.mutation?.change
            var trial = try await run(row, forcing: forced)
            runs += 1

            switch nextStep(for: row, after: trial, runs: runs, updating: &targeter) {
            case .runAgain: continue
            case .notApplicable: return nil
            case .judge: break
            }

            let wasMet = Self.metFailure(of: row, in: trial)
            if row.traits.failsHandshake { trial = trial.countingRejectedHandshakes(asAttemptsAt: entry) }
            let reference = row.observation.reference
            return Evidence(
                row: row, forced: forced, trial: trial, wasMet: wasMet,
                reference: targeter.hasLearned ? reference.with(targeter.catalogue) : reference)
        }
    }

    /// - Parameter runs: How often the row has run, counting `trial`.
    private func nextStep(
        for row: PlannedRow, after trial: Trial, runs: Int, updating targeter: inout RequestTargeter
    ) -> NextStep {
        let entries = trial.journal.entries
        let wasMet = Self.metFailure(of: row, in: trial)
        if !wasMet, row.traits.needs == .reusedConnection {
            // If the request came and was not failed, it came on a new connection. In a second round it may not come at
            // all, since the first failure can have another effect when connections stay open.
            if row.isSecondRound || targeter.wasReached(in: entries) { return .notApplicable }
        }
        if wasMet, row.traits.needs == .webSocket, trial.wasSpared(bySocketFailureOf: row) { return .notApplicable }
        guard trial.journal.misses == 0, !trial.isHung, runs <= Self.extraRuns else { return .judge }

        if wasMet {
            // The flow met the failure. If it still succeeded, a retry may have escaped the failure.
            guard trial.hasReturned, !acceptsSuccess(in: row) else { return .judge }
            return targeter.catchRetry(in: entries) ? .runAgain : .judge
        }
        if trial.hasReturned, targeter.isRepeat(thatDidNotComeIn: entries) { return .notApplicable }
        if targeter.widen(afterMissingIn: entries) { return .runAgain }

        // On a busy machine, the short timeout can end the call early, which is not the service's fault.
        let mayHaveTimedOutEarly = row.timing.timeout < RunTiming.patientTimeout && !trial.hasReturned
        return mayHaveTimedOutEarly && runs <= Self.extraRunsOfAStall ? .runAgain : .judge
    }

    /// Whether the table accepts success in this row. The failure is then not extended to a failover or to a retry that
    /// escaped it, so that the flow can succeed.
    private func acceptsSuccess(in row: PlannedRow) -> Bool {
        plan.expectations?.row(for: row).reasonToAccept != nil
    }

    private static func metFailure(of row: PlannedRow, in trial: Trial) -> Bool {
        row.isSecondRound ? trial.journal.entries.contains(where: \.facts.metSecondFailure) : trial.journal.forced > 0
    }

    /// Runs a row of a table that skips `success`. With no clean run, only this run can show whether the failure
    /// applies. Nil if it applies to none of the matching requests that came.
    private func evidence(for row: PlannedRow, onMatcher matcher: StubMatcher?) async throws -> Evidence? {
        let isOnce = row.traits.needs == .reusedConnection
        let forced = ForcedFailure(row.given, request: matcher, times: isOnce ? 1 : nil)
        let trial = try await runner.run(
            RunRequest(row: row.name.failure, forced: forced, timing: row.timing, searches: [matcher ?? .any]))
        let chosen = trial.journal.entries.filter { trial.found[0].contains($0.number) }
        let traits = trial.settings.traits(of: row.failure)
        let canShow = isOnce ? trial.journal.forced > 0 : chosen.contains(where: traits.canShow(on:))
        guard canShow || chosen.isEmpty else { return nil }
        return Evidence(row: row, forced: forced, trial: trial, wasMet: trial.journal.forced > 0, reference: nil)
    }

    /// Runs a row whose port refuses connections.
    ///
    /// A refused connection leaves no journal entry, so the failure counts as met if the flow is known to reach its
    /// sandbox. The clean run shows that. If there was none, an extra run with the port open does.
    private func evidenceOfRefusal(_ row: PlannedRow) async throws -> Evidence {
        var reachesSandbox = !row.observation.runs.isEmpty
        if !reachesSandbox {
            reachesSandbox = try await run(row, forcing: ForcedFailure(.badRequest)).journal.total > 0
        }
        let forced = ForcedFailure(row.given)
        let trial = try await run(row, forcing: forced)
        return Evidence(row: row, forced: forced, trial: trial, wasMet: reachesSandbox, reference: nil)
    }

    private func reach(of row: PlannedRow) -> RequestTargeter.Reach {
        if row.mutation != nil || row.traits.needs == .reusedConnection { return .once }
        if plan.isTable { return .everyAttempt }
        return plan.isPersistent ? .fromThenOn : .once
    }

    /// Runs the flow with the row's own failure. In a second round, the first failure is forced too.
    private func run(_ row: PlannedRow, forcing own: ForcedFailure) async throws -> Trial {
        var forced = own
        if let first = row.observation.firstFailure {
            forced = first.forced
            forced.second = [own]
        }
        // A crash prints this name for use in `STUBD_ROW`, which for a table takes a failure with no request.
        let name = plan.isTable ? row.name.failure + row.name.afterSuffix : row.name.description
        return try await runner.run(
            RunRequest(
                row: name, forced: forced, timing: row.timing, requestCount: max(1, row.observation.entries.count)))
    }
}
