import StubdCore

/// Runs a flow to learn its requests, and which of their values change from run to run.
struct Observer: Sendable {
    let plan: TrialPlan
    let runner: TrialRunner
    let wording: Wording

    /// Runs the flow with no failure, and runs it again if some value may change between runs.
    func observeCleanRun() async throws -> Observation {
        guard plan.expectations?.skipsSuccess != true else {
            return Observation(
                runs: [], settings: try await runner.settings(),
                catalogue: OperationCatalogue(learningFrom: RunPair([])),
                requests: [])
        }
        let request = RunRequest(
            row: TrialPlan.success, searches: plan.searches, keepsAnswers: plan.mutationsPerAnswer > 0)
        let first = try await runner.run(request)
        if let problem = problem(in: first) { throw wording.failure(problem, ofCleanRun: first) }

        var runs = [first]
        var doubt: String?
        if Self.mayVary(first) {
            let second = try await runAgain(request, after: first)
            if let problem = problem(in: second) {
                doubt = try self.doubt(problem, inSecondRun: second, after: first)
            } else {
                try Self.checkSameOutput(first, second)
                runs.append(second)
            }
        }
        return Observation(
            runs: runs, settings: first.settings, catalogue: OperationCatalogue(learningFrom: RunPair(runs)),
            requests: requests(in: runs, among: first.journal.entries), doubt: doubt)
    }

    /// Runs the flow twice under the failure of a first-round row, as the basis of a second round.
    /// - Parameter choose: Picks the requests to try rows on.
    /// - Returns: Nil if either run does not meet the failure, overflows its journal or hangs.
    func observe(
        under failure: FirstFailure, after clean: Observation, choose: (Trial) -> [StubJournalEntry]
    ) async throws -> Observation? {
        let request = RunRequest(
            row: failure.row.description, forced: failure.forced, timing: failure.timing,
            requestCount: clean.entries.count, searches: plan.searches)
        let first = try await runner.run(request)
        let runs = [first, try await runAgain(request, after: first)]
        guard runs.allSatisfy({ $0.journal.forced > 0 && $0.journal.dropped == 0 && !$0.isHung }) else { return nil }
        var catalogue = clean.reference.catalogue
        catalogue.learn(from: RunPair(runs))
        return Observation(
            runs: runs, settings: clean.settings, catalogue: catalogue,
            requests: requests(in: runs, among: choose(first)),
            firstFailure: failure, doubt: clean.doubt, cleanRun: clean.cleanRun)
    }

    private func runAgain(_ request: RunRequest, after first: Trial) async throws -> Trial {
        let clock = ClockValue()
        let values = first.journal.entries.lazy.flatMap(\.fingerprint.fields.values)
        // A time in whole seconds, and a signature over that time, only differ if the next run is in a later second.
        if values.contains(where: clock.countsSeconds) { try await Task.sleep(for: .seconds(1)) }
        return try await runner.run(request)
    }

    /// Picks the requests that get rows from among `chosen`, and names them.
    private func requests(in runs: [Trial], among chosen: [StubJournalEntry]) -> [RequestLabels.Labelled] {
        var numbers = Set(chosen.map(\.number))
        guard let expectations = plan.expectations else {
            return RequestLabels.ofSweep(RunPair(runs)).filter { numbers.contains($0.entry.number) }
        }
        if !expectations.requests.isEmpty { numbers.formIntersection(runs[0].found.joined()) }
        let entries = runs[0].journal.entries
        return RequestLabels.ofTable(entries.filter { numbers.contains($0.number) }, in: entries)
    }

    private func problem(in trial: Trial) -> CleanRunProblem? {
        CleanRunProblem(
            in: trial, mustMake: plan.expectations?.requests ?? [],
            isThorough: plan.isThorough || trial.settings.isThorough)
    }

    /// Handles a second clean run that failed. For a sweep, it returns why each row that would pass is `undecided`.
    ///
    /// It throws if the sweep cannot do without that run, which it may need to name the rows or for `--same-output`.
    private func doubt(_ problem: CleanRunProblem, inSecondRun second: Trial, after first: Trial) throws -> String? {
        // A table raises no such doubt, since it also checks which error each row throws.
        guard !plan.isTable else { return nil }
        guard !Self.needsTwoRunsForLabels(first), first.standardOutput == nil else {
            throw wording.failure(problem, ofCleanRun: second)
        }
        return "a second clean run \(wording.ending(of: second)) after \(counted(second.journal.total, "request")), "
            + "so an error may have another cause; make the flow do the same each time"
    }

    /// Whether it takes a second run to name the requests. A path may hold a new id each time if it matched a wildcard
    /// or went to an upstream, and a repeated request may not come equally often.
    private static func needsTwoRunsForLabels(_ run: Trial) -> Bool {
        let entries = run.journal.entries
        return entries.contains { $0.facts.rulePath != nil || $0.upstream != nil }
            || Set(entries.map { [$0.method, $0.host, $0.path] }).count < entries.count
    }

    /// Whether a second clean run could show anything that the first does not. A request with more fields than path
    /// segments has a query or a body, whose values may change. So may the number of a WebSocket's messages.
    private static func mayVary(_ run: Trial) -> Bool {
        needsTwoRunsForLabels(run) || run.standardOutput != nil || run.journal.entries.contains(where: \.opensWebSocket)
            || run.journal.entries.contains { $0.fingerprint.fields.count > $0.fingerprint.segmentCount }
    }

    private static func checkSameOutput(_ first: Trial, _ second: Trial) throws {
        guard let difference = second.outputDifference(from: first) else { return }
        throw CleanRunFailure(
            description: "no row was run, since --same-output needs a command that prints the same each time, "
                + "and in a second clean run \(difference); leave out what changes, or use --check")
    }
}
