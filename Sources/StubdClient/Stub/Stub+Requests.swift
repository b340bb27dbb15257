extension Stub {
    /// The requests that have arrived, oldest first.
    public var requests: [StubJournalEntry] {
        get async throws { try await journal().entries }
    }

    /// The requests that have arrived and match, oldest first.
    public func requests(matching request: StubMatcher) async throws -> [StubJournalEntry] {
        try await journal(matching: request).entries
    }

    /// The requests that have arrived, or those of them that match, with exact totals.
    public func journal(matching request: StubMatcher? = nil) async throws -> StubJournal {
        guard let request else { return try await control.journal(of: id) }
        return try await control.search(JournalQuery(request: request), in: id)
    }

    /// The first request that matches, as soon as it is there. It throws at the deadline, saying what did arrive.
    /// - Parameters:
    ///   - request: The request to wait for. One that has arrived already counts.
    ///   - earlier: Only a request after this one counts.
    ///   - timeout: How long to wait.
    @discardableResult
    public func waitForRequest(
        _ request: StubMatcher = .any, after earlier: StubJournalEntry? = nil, within timeout: Duration = .seconds(10)
    ) async throws -> StubJournalEntry {
        try await wait(
            JournalQuery(request: request, after: earlier?.number ?? 0, timeout: timeout), for: request.summary)[0]
    }

    /// The first matching request whose client gave up while its answer was held back, as soon as there is one.
    @discardableResult
    public func waitForClientToLeave(_ request: StubMatcher = .any, within timeout: Duration = .seconds(10))
        async throws -> StubJournalEntry
    {
        try await wait(
            JournalQuery(request: request, clientLeft: true, timeout: timeout),
            for: "the client of \(request.summary) to leave")[0]
    }

    /// Waits in twenty parts, each of which an arrival ends at once. While other tests block every thread, only one
    /// part can pass, so time in which the service could not have sent its request is not counted.
    package func search(patiently query: JournalQuery) async throws -> StubJournal {
        var part: JournalQuery = query
        part.timeout = query.timeout / 20
        for _ in 1..<20 {
            let journal: StubJournal = try await control.search(part, in: id)
            if journal.entries.count >= query.count { return journal }
        }
        return try await control.search(part, in: id)
    }

    /// Returns at least `query.count` requests.
    func wait(_ query: JournalQuery, for what: String) async throws -> [StubJournalEntry] {
        let found: [StubJournalEntry] = try await search(patiently: query).entries
        if found.count >= max(1, query.count) { return found }
        throw StubError(.timedOut, "waited \(query.timeout.text) for \(what) in vain; \(try await journal().arrivals)")
    }
}
