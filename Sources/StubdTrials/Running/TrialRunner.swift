import StubdCore

/// Runs a flow once: it waits for the scheduler, makes a sandbox, calls the flow, and deletes the sandbox.
package struct TrialRunner: Sendable {
    /// It only runs out for a flow that leaves a WebSocket open.
    private static let timeForSocketsToEnd: Duration = .milliseconds(250)

    let setup: CallSetup
    private let control: any SandboxControl
    private let scheduler: RowScheduler
    private let call: @Sendable (CallSetting) async throws -> CallResult

    /// - Parameter call: Calls the service, and returns by the setup's deadline whatever the service does.
    package init(
        setup: CallSetup, control: any SandboxControl, scheduler: RowScheduler,
        call: @escaping @Sendable (CallSetting) async throws -> CallResult
    ) {
        self.setup = setup
        self.control = control
        self.scheduler = scheduler
        self.call = call
    }

    /// Reads the config's settings from a new sandbox, without calling the flow.
    func settings() async throws -> TrialSettings {
        try await withSandbox(timing: RunTiming(), requestCount: 0) { _, settings in settings }
    }

    func run(_ request: RunRequest) async throws -> Trial {
        try await withSandbox(timing: request.timing, requestCount: request.requestCount) { sandbox, settings in
            let ruleIDs = setup.rules.isEmpty ? [] : try await control.add(setup.rules, to: sandbox.id)
            if let forced = request.forced { try await control.force(forced, on: sandbox.id) }
            let setting = CallSetting(
                row: request.row, sandbox: sandbox, timeout: request.timing.timeout,
                needsForwarding: sandbox.needsForwarding || needsForwarding(under: request.forced, settings: settings))
            let result = try await call(setting)

            let journal = try await readJournal(of: sandbox, withAnswers: request.keepsAnswers)
                .renamingRules(result.ruleNames)
            var found: [Set<Int>] = []
            for matcher in request.searches {
                let matches = try await control.search(JournalQuery(request: matcher), in: sandbox.id)
                found.append(Set(matches.entries.map(\.number)))
            }

            // The check may send requests of its own, and those must not meet the failure.
            if result.check != nil, request.forced != nil { try await control.force(nil, on: sandbox.id) }
            let checkProblem = try await result.check?()

            return Trial(
                outcome: result.outcome, journal: journal, settings: settings, found: found,
                unusedRules: unusedRules(withIDs: ruleIDs, in: journal), output: result.output,
                standardOutput: result.standardOutput, checkProblem: checkProblem, escapes: result.escapes)
        }
    }

    private func readJournal(of sandbox: SandboxAddress, withAnswers: Bool) async throws -> StubJournal {
        func read() async throws -> StubJournal {
            guard withAnswers else { return try await control.journal(of: sandbox.id) }
            return try await control.search(JournalQuery(withAnswers: true), in: sandbox.id)
        }

        let journal = try await read()
        let logs = journal.entries.compactMap(\.webSocket)
        guard !logs.allSatisfy(\.isFinished) else { return journal }

        // A client does not wait for its last messages to be read, so they may not be in the journal yet.
        var ends = JournalQuery(count: logs.count, timeout: Self.timeForSocketsToEnd)
        ends.socketState = .finished
        _ = try await control.search(ends, in: sandbox.id)
        return try await read()
    }

    /// The setup's rules that are marked as expected, and that no request matched.
    private func unusedRules(withIDs ruleIDs: [String], in journal: StubJournal) -> [StubRule] {
        let usedIDs = Set(journal.entries.compactMap(\.rule))
        return zip(ruleIDs, setup.rules).compactMap { id, rule in
            rule.isExpected && !usedIDs.contains(id) ? rule : nil
        }
    }

    private func withSandbox<Value: Sendable>(
        timing: RunTiming, requestCount: Int, _ body: @Sendable (SandboxAddress, TrialSettings) async throws -> Value
    ) async throws -> Value {
        let usualLane: RowScheduler.Lane = timing.stalls ? .waiting : .quick
        return try await scheduler.run(in: setup.isSerial ? .alone : usualLane, requests: requestCount) {
            try Task.checkCancellation()
            var options = setup.files
            options.isTrial = true
            options.keepAlive = timing.keepsConnections
            let sandbox = try await control.makeSandbox(options)
            do {
                guard let settings = sandbox.trialSettings else {
                    throw StubError(.unavailable, "the daemon is older than this library; run the same release of both")
                }
                let value = try await body(sandbox, settings)
                try await control.deleteSandbox(sandbox.id)
                return value
            } catch {
                try? await control.deleteSandbox(sandbox.id)
                throw error
            }
        }
    }

    private func needsForwarding(under forced: ForcedFailure?, settings: TrialSettings) -> Bool {
        let failures = forced.map { [$0] + $0.second } ?? []
        let isNeededByFailure = failures.contains { forced in
            let traits = settings.traits(of: forced.failure)
            // A redirect that fires once is a single 307, which the client should be able to follow. URLSession on
            // Linux drops the body when it does so, and no app can prevent that. The forwarder sends the body again.
            return traits.needsForwarder || (traits.isRedirect && forced.times == 1)
        }
        return isNeededByFailure || setup.rules.contains(where: \.needsForwarding)
    }
}
