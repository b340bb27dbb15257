/// Holds the responses that name it until the test lets them go, so that a loading state or a race needs no sleep.
///
/// ```swift
/// try await stub.add(.get("/receipts", .json("[]").held(at: "list")))
/// async let receipts = service.receipts()
/// try await stub.gate("list").waitForRequest()
/// try await stub.gate("list").open()
/// ```
public struct StubGate: Sendable {
    /// The name that responses give to `held(at:)`.
    public let name: String
    let stub: Stub

    /// The requests that it holds now, oldest first.
    public var requests: [StubJournalEntry] {
        get async throws { try await stub.control.search(JournalQuery(heldAt: name), in: stub.id).entries }
    }

    /// The oldest request that it holds, as soon as there is one.
    @discardableResult
    public func waitForRequest(within timeout: Duration = .seconds(10)) async throws -> StubJournalEntry {
        try await waitForRequests(1, within: timeout)[0]
    }

    /// The requests that it holds, as soon as there are this many.
    @discardableResult
    public func waitForRequests(_ count: Int, within timeout: Duration = .seconds(10)) async throws
        -> [StubJournalEntry]
    {
        try await stub.wait(
            JournalQuery(heldAt: name, count: count, timeout: timeout),
            for: "\(counted(count, "request")) at the gate \(name.quoted)")
    }

    /// Lets every request through, those held and those to come, with the rule's response or this one.
    public func open(with response: StubResponse? = nil) async throws {
        try await send(GateCommand(.open, gate: name, response: response))
    }

    /// Lets every request through, with this failure done to its response.
    public func fail(with failure: StubFailure) async throws { try await open(with: .failure(failure)) }

    /// Lets one request through: the one given, else the oldest that is held, else the next to come.
    public func release(_ request: StubJournalEntry? = nil, with response: StubResponse? = nil) async throws {
        try await send(GateCommand(.release, gate: name, number: request?.number, response: response))
    }

    /// Holds the requests that come from now on, as it did at first.
    public func close() async throws { try await send(GateCommand(.close, gate: name)) }

    private func send(_ command: GateCommand) async throws {
        if command.response?.needsForwarding == true { stub.route.carryLoopback() }
        try await stub.control.operate(command, in: stub.id)
    }
}

extension Stub {
    /// The gate of this name.
    public func gate(_ name: String) -> StubGate { StubGate(name: name, stub: self) }
}
