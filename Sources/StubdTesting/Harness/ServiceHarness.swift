import Foundation
import StubdSweep

/// A `ServiceTestable` with its settings read, ready to run.
struct ServiceHarness: Sendable {
    /// Shared by every suite of the process. A row holds about six descriptors for each request in flight.
    private static let scheduler: RowScheduler = RowScheduler(
        quickRows: 8, waitingRows: min(100, max(2, (DescriptorLimit.current - 64) / 10 - 8)))

    let serviceName: String
    private let plan: TablePlan
    private let ruleFiles: StubRuleFiles
    private let problems: [String]
    private let service: ServiceCall
    private let describe: @Sendable (any Error) -> String

    /// - Parameter overlaps: Only true for a `Sendable` service.
    init<Service: ServiceTestable>(_ service: Service, overlaps: Bool) {
        let failures: FailureTable<Service.ServiceError> = service.failures
        var seen: Set<StubFailure> = []
        var plan: TablePlan = TablePlan()
        plan.rules = service.rules
        plan.rows = (service.table + failures.listed).filter { seen.insert($0).inserted }.map(failures.plan)
        plan.requests = service.failingRequests
        plan.reasonToSkipSuccess = service.successRow.reasonToSkip
        plan.deadline = service.deadline
        plan.overlaps = overlaps
        plan.isSerial = service.serial
        self.plan = plan

        var problems: [String] = failures.problems + MistypedSettings.problems(in: service)
        if plan.rows.isEmpty {
            problems.append("`table` and `failures` are empty, so no failure would be tried; name one")
        }
        if plan.reasonToSkipSuccess?.trimmed.isEmpty == true {
            problems.append("`success` is left out with no reason; say why")
        }
        if plan.deadline <= .zero { problems.append("`deadline` is \(plan.deadline.text); set it above zero") }
        self.problems = problems

        serviceName = String(describing: Service.self)
        ruleFiles = service.ruleFiles
        self.service = ServiceCall { try await service.call($0) }
        describe = FailureTable<Service.ServiceError>.describe
    }

    /// Never empty, since a test with no arguments would pass without running.
    var rowNames: [String] {
        (plan.reasonToSkipSuccess == nil || plan.rows.isEmpty ? [TablePlan.success] : [])
            + plan.rows.map(\.failure.name)
    }

    func check(row: String? = nil, at site: CallSite) async {
        for problem in await report(row: row, at: site).problems { site.fail(problem) }
    }

    /// - Parameter row: The only row to run after `success`, or nil for all.
    func report(row: String? = nil, at site: CallSite) async -> StubFailureReport {
        let onlyRow: String? = ProcessInfo.processInfo.environment["STUBD_ROW"].flatMap { $0.isEmpty ? nil : $0 }
        var problems: [String] = problems
        let knownNames: [String] = rowNames + [TablePlan.success] + StubFailure.builtIn.map(\.name)
        if let onlyRow, !knownNames.contains(onlyRow) {
            let advice: String = Spelling.advice(
                for: onlyRow, in: knownNames, otherwise: "`stubd failures` lists the names")
            problems.append("STUBD_ROW is \(onlyRow.quoted), which is not a row of \(serviceName); \(advice)")
        }
        guard problems.isEmpty else {
            return StubFailureReport(problems.map { RowResult(row: "table", verdict: .failed($0)) })
        }
        if let row, let onlyRow, row != onlyRow { return StubFailureReport([]) }

        var plan: TablePlan = plan
        plan.files = ruleFiles.options(forTestAt: site.path)
        if let chosen = row ?? onlyRow { plan.rows.removeAll { $0.failure.name != chosen } }
        do {
            return StubFailureReport(await run(plan, on: try Backend.control(), at: site))
        } catch {
            return StubFailureReport([RowResult(row: TablePlan.success, verdict: .failed("could not be run: \(error)"))]
            )
        }
    }

    private func run(_ plan: TablePlan, on control: any SandboxControl, at site: CallSite) async -> [RowResult] {
        let runner: TrialRunner = TrialRunner(plan: plan, control: control, scheduler: Self.scheduler) { setting in
            let stub: Stub = try Stub(
                control: control, id: setting.sandbox.id, url: setting.sandbox.url,
                timeout: TimeInterval(setting.timeout))
            let note: RowsInFlight.Note = RowsInFlight.add("\(site): \(serviceName), row \(setting.row)")
            defer { RowsInFlight.remove(note) }
            DeadlockWatch.start()
            let outcome: CallOutcome = await service.run(with: stub, deadline: plan.deadline)
            // A deadlock looks like a hang, and the run must not end before the real cause is named.
            if case .hung = outcome { await DeadlockWatch.nextSignOfLife() }
            return outcome
        }
        return await TableRun(runner: runner, judge: Judge(deadline: plan.deadline, describe: describe)).results()
    }
}

extension FailureTable {
    /// An error of another type is named with its type, since that is what is wrong with it.
    fileprivate static func describe(_ error: any Error) -> String {
        let text: String = ErrorComparison.describe(error)
        let typeName: String = ErrorComparison.typeName(of: error)
        return (error is E && E.self != (any Error).self) || text.hasPrefix(typeName) ? text : "\(typeName).\(text)"
    }
}
