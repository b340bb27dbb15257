import StubdCore

/// The requests of one run, by operation.
struct RunHistory {
    let entries: [StubJournalEntry]
    /// In the order in which they first came.
    let operations: [Operation]
    private let operationsByNumber: [Int: Operation]
    private let attemptsByOperation: [Operation: [StubJournalEntry]]
    private let settings: TrialSettings
    /// The journal numbers of the requests that seem to ask for a new token after a 401.
    private let renewals: Set<Int>

    init(_ entries: [StubJournalEntry], catalogue: OperationCatalogue, settings: TrialSettings) {
        let operationOfEach = catalogue.operations(of: entries)
        self.entries = entries
        self.settings = settings
        operations = operationOfEach.uniqued
        operationsByNumber = Dictionary(zip(entries.map(\.number), operationOfEach)) { first, _ in first }
        attemptsByOperation = Dictionary(grouping: zip(entries, operationOfEach), by: \.1).mapValues { $0.map(\.0) }
        renewals = Self.renewals(in: entries)
    }

    func operation(of entry: StubJournalEntry) -> Operation? { operationsByNumber[entry.number] }

    func attempts(at operation: Operation) -> [StubJournalEntry] { attemptsByOperation[operation] ?? [] }

    /// How often a server may have carried out a write. Attempts that share an idempotency key are one.
    func effects(of operation: Operation) -> Int {
        let writes = attempts(at: operation).filter(\.isWrite)
        // The last attempt counts whatever came of it, since the client meant it to take effect.
        var counted = writes.dropLast().filter(mayHaveTakenEffect) + writes.suffix(1)
        // Asking for another token is harmless once the previous token request was answered. So an earlier token
        // request counts only if its answer was lost, since it may have spent the refresh token.
        if let last = counted.last, writes.contains(where: isTokenRequest) {
            counted = counted.dropLast().filter { !$0.gotAnswer } + [last]
        }
        let keys = counted.map(\.fingerprint.idempotencyKey)
        return keys.count { $0 == nil } + Set(keys.compactMap { $0 }).count
    }

    /// Whether the server may have carried out the request, as far as the client can tell. A 4xx, a 503, a 307 and a
    /// 308 say that it did not. So does a failure that never reaches the service, such as a bad certificate.
    func mayHaveTakenEffect(_ entry: StubJournalEntry) -> Bool {
        if let status = entry.statusForClient, (400..<500).contains(status) || [307, 308, 503].contains(status) {
            return false
        }
        return entry.failure.map { !settings.traits(of: $0).neverReachesService } ?? true
    }

    private func isTokenRequest(_ entry: StubJournalEntry) -> Bool {
        entry.fingerprint.repeatSafety == .safeOnceAnswered || renewals.contains(entry.number)
    }

    /// The first POST after each 401, if it looks like a request for a token.
    private static func renewals(in entries: [StubJournalEntry]) -> Set<Int> {
        var renewals: Set<Int> = []
        var needsToken = false
        for entry in entries {
            if needsToken, entry.method == "POST" {
                if entry.looksLikeSigningIn { renewals.insert(entry.number) }
                needsToken = false
            }
            if entry.statusForClient == 401 { needsToken = true }
        }
        return renewals
    }
}

extension StubJournalEntry {
    /// Whether the client got a real answer, which leaves it no reason to retry.
    ///
    /// A rule's 404 is such an answer. A forced failure, a miss, a damaged answer, a 5xx, a 401, a 408 and a 429 are
    /// not. Nor is an answer that the client did not wait for.
    var gotAnswer: Bool {
        guard !isForced, miss == nil, !leftDuringDelay, let status = statusForClient else { return false }
        guard status >= 400 else { return failure == nil }
        return status < 500 && ![401, 408, 429].contains(status)
    }

    /// A sound client may leave a stream or a WebSocket once it has had enough, so those do not count.
    private var leftDuringDelay: Bool {
        clientLeft && webSocket == nil && !facts.hasStreamedAnswer && (ruleAnswer?.delay ?? .zero) > .zero
    }
}
