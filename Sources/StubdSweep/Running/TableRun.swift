import StubdCore

/// Runs a service through a table: first `success`, to learn its requests, and then each row on each of them.
package struct TableRun: Sendable {
    private enum Target: Sendable {
        case observed(ObservedRequest)
        /// With `success` left out, there is nothing to go by but what the type names. Nil is every request.
        case named(StubMatcher?)
        case port
    }

    /// A row whose failure was not met is run again this often, in case its request changes from run to run.
    private static let extraTries: Int = 2

    private let runner: TrialRunner
    private let judge: Judge
    private var plan: TablePlan { runner.plan }

    package init(runner: TrialRunner, judge: Judge) {
        self.runner = runner
        self.judge = judge
    }

    /// The results in the order of the table. What goes wrong with stubd itself is a failed row, never a pass.
    package func results() async -> [RowResult] {
        guard plan.reasonToSkipSuccess == nil else {
            return await rows(
                on: plan.requests.isEmpty ? [.named(nil)] : plan.requests.map(Target.named), stallTimeout: 1)
        }
        var targets: [Target] = []
        var slowestAnswer: Duration = .zero
        let verdict: RowResult.Verdict = await Self.failingOnError {
            let (trial, found): (Trial, [[StubJournalEntry]]) = try await runner.run(
                TablePlan.success, forcing: nil, searches: plan.requests)
            let verdict: RowResult.Verdict = judge.success(trial)
            let entries: [StubJournalEntry] = trial.journal.entries
            if verdict == .passed, let (unmade, _) = zip(plan.requests, found).first(where: \.1.isEmpty) {
                let made: String = ObservedRequest.distinct(entries, in: entries).prefix(10).map(\.label).listed("and")
                return .failed("`failingRequests` names \(unmade.summary), which the call never sent; it sent \(made)")
            }
            targets = ObservedRequest.distinct(found.isEmpty ? entries : found.flatMap { $0 }, in: entries).map(
                Target.observed)
            slowestAnswer = entries.compactMap(\.ruleAnswer?.delay).max() ?? .zero
            return verdict
        }
        let success: [RowResult] = [RowResult(row: TablePlan.success, verdict: verdict)]
        guard verdict == .passed else { return success }
        // A rule's own delay must not look like the stall.
        return success + (await rows(on: targets, stallTimeout: 1 + Int(slowestAnswer.inSeconds.rounded())))
    }

    private func rows(on targets: [Target], stallTimeout: Int) async -> [RowResult] {
        let work: [(row: RowPlan, target: Target)] = plan.rows.flatMap { row in
            (row.failure == .noConnection ? [.port] : targets).map { (row, $0) }
        }
        var results: [RowResult?] = Array(repeating: nil, count: work.count)
        await withTaskGroup(of: (Int, RowResult).self) { group in
            for (index, item) in work.enumerated() {
                let timeout: Int = item.row.failure.stalls ? stallTimeout : TrialRunner.patientTimeout
                group.addTask { (index, await result(of: item.row, on: item.target, timeout: timeout)) }
                if !plan.overlaps || plan.isSerial, let (index, result) = await group.next() { results[index] = result }
            }
            for await (index, result) in group { results[index] = result }
        }
        return results.compactMap { $0 }
    }

    private func result(of row: RowPlan, on target: Target, timeout: Int) async -> RowResult {
        let request: String? =
            switch target {
            case .observed(let request): request.label
            case .named(let matcher): matcher?.summary
            case .port: nil
            }
        let verdict: RowResult.Verdict = await Self.failingOnError {
            switch target {
            case .observed(let request): try await self.verdict(of: row, on: request, timeout: timeout)
            case .named(let matcher): try await self.verdict(of: row, onNamed: matcher, timeout: timeout)
            case .port: try await verdictOfRefusal(row)
            }
        }
        return RowResult(row: row.failure.name, request: request, verdict: verdict)
    }

    private func verdict(of row: RowPlan, on request: ObservedRequest, timeout: Int) async throws -> RowResult.Verdict {
        guard request.admits(row.failure) else { return .notApplicable }
        var forced: ForcedFailure = request.aim(row.failure)
        var unmetRuns: [[StubJournalEntry]] = []
        for triesLeft in (0...Self.extraTries).reversed() {
            let trial: Trial = try await runner.run(row.failure.name, forcing: forced, timeout: timeout).trial
            if trial.journal.forced == 0, trial.journal.misses == 0, !trial.isHung, triesLeft > 0 {
                if let looser = request.aim(row.failure, despiteChangesIn: unmetRuns + [trial.journal.entries]) {
                    unmetRuns.append(trial.journal.entries)
                    forced = looser
                    continue
                }
                // On a busy machine, the short timeout can end the call before it gets to this request.
                if row.failure.stalls { continue }
            }
            return judge.row(row, on: request.label, trial, wasMet: trial.journal.forced > 0)
        }
        return .failed("the row was never judged")
    }

    private func verdict(of row: RowPlan, onNamed matcher: StubMatcher?, timeout: Int) async throws -> RowResult.Verdict
    {
        let (trial, found): (Trial, [[StubJournalEntry]]) = try await runner.run(
            row.failure.name, forcing: ForcedFailure(row.failure, request: matcher), timeout: timeout,
            searches: [matcher ?? .any])
        let chosen: [StubJournalEntry] = found.flatMap { $0 }
        if !chosen.isEmpty, !chosen.contains(where: { row.failure.applies(toMethod: $0.method, answer: $0.ruleAnswer) })
        {
            return .notApplicable
        }
        let label: String = ObservedRequest.distinct(chosen, in: chosen).first?.label ?? matcher?.summary ?? "a request"
        return judge.row(row, on: label, trial, wasMet: trial.journal.forced > 0)
    }

    /// A refused connection leaves no trace, so it counts as met if the service is known to reach its sandbox.
    private func verdictOfRefusal(_ row: RowPlan) async throws -> RowResult.Verdict {
        var reachesSandbox: Bool = plan.reasonToSkipSuccess == nil
        if !reachesSandbox {
            reachesSandbox =
                try await runner.run(row.failure.name, forcing: ForcedFailure(.badRequest)).trial.journal.total > 0
        }
        let trial: Trial = try await runner.run(row.failure.name, forcing: ForcedFailure(row.failure)).trial
        return judge.row(row, on: "a request", trial, wasMet: reachesSandbox)
    }

    private static func failingOnError(_ body: () async throws -> RowResult.Verdict) async -> RowResult.Verdict {
        do {
            return try await body()
        } catch is CancellationError {
            return .failed("not run, since the test was cancelled")
        } catch {
            return .failed("could not be run: \(error)")
        }
    }
}
