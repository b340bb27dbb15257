import StubdCore

/// Makes a row for each pair of an observed request and a failure, and one for each mutation of a JSON answer.
struct Planner: Sendable {
    let isThorough: Bool
    /// Every failure to try, in order, including those that `thorough` adds.
    let failures: [StubFailure]
    private let plan: TrialPlan
    private let settings: TrialSettings
    /// Those of `failures` that get a row only on the requests of their own protocol, such as GraphQL or gRPC.
    private let addedWhereTheyFit: [StubFailure]

    init(plan: TrialPlan, settings: TrialSettings) {
        self.plan = plan
        self.settings = settings
        isThorough = plan.isThorough || settings.isThorough
        let named = plan.failures + (plan.expectations?.listed ?? [])
        let isDefault = Self.isFullOrThorough(plan.failures)
        let growsToThorough = isThorough && isDefault

        var added = growsToThorough ? StubFailure.graphQLRows : []
        if isDefault, isThorough || !plan.isTable {
            added += Self.protocolRows(for: plan, settings: settings)
        }
        addedWhereTheyFit = added.filter { !named.contains($0) }
        failures = (named + (growsToThorough ? .thorough : []) + addedWhereTheyFit).uniqued
    }

    /// The failures other than those that are added only for the requests of one protocol.
    var failuresOfEveryRequest: [StubFailure] { failures.filter { !addedWhereTheyFit.contains($0) } }

    /// A table's rows are in the order of its failures, and a sweep's in the order of its requests.
    func firstRound(of clean: Observation) -> [PlannedRow] {
        let refusals = failures.filter { settings.traits(of: $0).refusesConnections }
        let portRows = refusals.map { row($0, on: .port, named: RowName.everyRequest, in: clean) }
        let requestRows = clean.runs.isEmpty ? rowsOnMatchers(in: clean) : rowsOnRequests(in: clean)
        let rows = requestRows + portRows
        guard plan.isTable else { return rows }
        let rowsByFailure = Dictionary(grouping: rows, by: \.failure)
        return failures.flatMap { rowsByFailure[$0] ?? [] }
    }

    /// The rows for the new requests that a first failure causes. They include no mutation, no closed port and no bad
    /// certificate. The last two would also stop the request that must get the first failure.
    func secondRound(of observation: Observation) -> [PlannedRow] {
        rowsOnRequests(in: observation).filter { $0.mutation == nil && !$0.traits.failsHandshake }
    }

    /// The failures that `thorough` would add to this table, and that would apply to some request.
    func leftOut(of clean: Observation) -> [StubFailure] {
        guard Self.isFullOrThorough(plan.failures) else { return [] }
        let protocolRows = Self.protocolRows(for: plan, settings: settings)
        return (.thorough + StubFailure.graphQLRows + protocolRows).filter { failure in
            let traits = settings.traits(of: failure)
            // The flow's first request cannot come on a reused connection.
            let candidates = clean.requests.dropFirst(traits.needs == .reusedConnection ? 1 : 0)
            return !failures.contains(failure) && candidates.contains { traits.canShow(on: $0.entry) }
        }
    }

    /// The failures of WebSockets, HTTP/2 and gRPC that a default table can gain.
    private static func protocolRows(for plan: TrialPlan, settings: TrialSettings) -> [StubFailure] {
        guard !plan.namesFailures else { return [] }
        // A config may have its own failure of such a name, which runs only if it is named.
        let customNames = settings.configuredFailures.map(\.name)
        return StubFailure.protocolRows.filter { StubFailure($0.name, custom: customNames).effect != nil }
    }

    private static func isFullOrThorough(_ failures: [StubFailure]) -> Bool {
        Set(failures) == Set([StubFailure].full) || Set(failures) == Set([StubFailure].thorough)
    }

    private var failuresExceptRefusals: [StubFailure] {
        failures.filter { !settings.traits(of: $0).refusesConnections }
    }

    private func rowsOnRequests(in observation: Observation) -> [PlannedRow] {
        var rows: [PlannedRow] = []
        let failures = failuresExceptRefusals
        for (entry, label) in observation.requests {
            for failure in failures where !addedWhereTheyFit.contains(failure) || entry.isOfProtocol(of: failure) {
                var row = row(failure, on: .request(entry), named: label, in: observation)
                row.applicability = Applicability(of: failure, traits: settings.traits(of: failure), to: entry)
                if row.traits.failsHandshake, let reason = lackOfHandshake(for: entry, in: observation) {
                    row.applicability = .cannotShow(because: reason)
                }
                rows.append(row)
            }
            rows += mutationRows(on: entry, named: label, in: observation)
        }
        return rows
    }

    /// Why a bad certificate cannot hit the request, or nil if it can.
    private func lackOfHandshake(for entry: StubJournalEntry, in observation: Observation) -> String? {
        // Only the Swift session's forwarder can simulate a bad certificate for plain HTTP.
        guard entry.request.isEncrypted else {
            return plan.hasForwarder && entry.canBeForwarded ? nil : "the request did not come over TLS"
        }
        let isOnOpenConnection = observation.entries.contains {
            $0.connection == entry.connection && $0.number < entry.number
        }
        return entry.isHTTP2 && isOnOpenConnection ? "the request came on a connection that was already open" : nil
    }

    /// The rows of a table that skips `success`, and so has no observed requests.
    private func rowsOnMatchers(in observation: Observation) -> [PlannedRow] {
        let named = plan.expectations?.requests ?? []
        let matchers: [StubMatcher?] = named.isEmpty ? [nil] : named
        return matchers.flatMap { matcher in
            failuresExceptRefusals.filter { !addedWhereTheyFit.contains($0) }.map { failure in
                row(failure, on: .matcher(matcher), named: matcher?.summary ?? RowName.everyRequest, in: observation)
            }
        }
    }

    private func mutationRows(on entry: StubJournalEntry, named label: String, in observation: Observation)
        -> [PlannedRow]
    {
        guard plan.mutationsPerAnswer > 0, entry.method != "HEAD", entry.failure == nil,
            MediaType.isJSON(entry.ruleAnswer?.contentType), let body = entry.ruleAnswer?.body,
            let json = try? JSON.parse(body)
        else { return [] }
        return Mutation.all(of: json, seed: plan.seed, limit: plan.mutationsPerAnswer).map { mutation in
            PlannedRow(
                name: RowName(request: label, failure: mutation.name, after: nil), target: .request(entry),
                failure: .changedBody, given: .changedBody, traits: settings.traits(of: .changedBody),
                observation: observation, mutation: mutation)
        }
    }

    private func row(
        _ failure: StubFailure, on target: PlannedRow.Target, named label: String, in observation: Observation
    )
        -> PlannedRow
    {
        let traits = settings.traits(of: failure)
        var hasAtOnceForm = traits.stalls && !traits.refusesConnections && traits.needs != .webSocket
        if case .request(let entry) = target, !entry.canBeForwarded { hasAtOnceForm = false }
        let given = plan.isAtOnce && hasAtOnceForm ? .timedOutAtOnce : failure
        return PlannedRow(
            name: RowName(request: label, failure: failure.name, after: observation.firstFailure?.row), target: target,
            failure: failure, given: given, traits: settings.traits(of: given), observation: observation)
    }
}
