extension Stub {
    /// Adds a rule whose responses a closure makes. It runs in this process, also against a daemon, and once for
    /// each request, side by side. If it throws, the request gets a 500 and the test fails. Returns the rule's id.
    ///
    /// ```swift
    /// try await stub.respond(to: "POST /echo") { request in .data(request.body) }
    /// ```
    @discardableResult
    public func respond(
        to request: StubMatcher, with makeResponse: @escaping @Sendable (StubJournalEntry) async throws -> StubResponse
    ) async throws -> String {
        let gate: StubGate = gate("computed-\(String(UInt64.random(in: 0 ... .max), radix: 16))")
        // The closure may answer with anything, such as a redirect to another host.
        route.carryLoopback()
        let ids: [String] = try await add(.when(request, .status(200).held(at: gate.name)))
        let control: any SandboxControl = try control
        Task {
            var last: Int = 0
            // The search fails once the sandbox or the rule is gone.
            while let held = try? await control.search(
                JournalQuery(after: last, heldAt: gate.name, timeout: .seconds(30)), in: id)
            {
                for entry in held.entries {
                    last = entry.number
                    Task { await answer(entry, at: gate, with: makeResponse) }
                }
            }
        }
        return ids.first ?? ""
    }

    private func answer(
        _ entry: StubJournalEntry, at gate: StubGate, with makeResponse: (StubJournalEntry) async throws -> StubResponse
    ) async {
        let problem: String
        do {
            let response: StubResponse = try await makeResponse(entry)
            do {
                return try await gate.release(entry, with: response)
            } catch let error as StubError where error.kind == .notFound {
                // The client gave up, or the test is over.
                return
            }
        } catch {
            problem = "the closure that answers \(entry.method.excerpt()) \(entry.target.excerpt()) failed: \(error)"
        }
        problems.withLock { $0.append(problem) }
        try? await gate.release(entry, with: .text(problem, status: 500))
    }
}
