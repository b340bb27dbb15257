/// One request, and what became of it.
///
/// ```swift
/// let login = try await stub.waitForRequest("POST /login")
/// #expect(login.headers["Content-Type"] == "application/json")
/// ```
public struct StubJournalEntry: Sendable, CustomStringConvertible {
    /// The properties that an entry lacks if a rule simply answered its request.
    package struct Extras: Sendable {
        package var failure: StubFailure?
        package var upstream: String?
        package var miss: StubMiss?
        package var gate: String?
        package var webSocket: StubSocketLog?
        package var grpcStatus: StubGRPCStatus?
        var otherAnswer: RuleAnswer?
        var trialFacts: TrialFacts?
    }

    /// An optional `Extras` on the heap. It keeps an entry small, since the journal makes one for each request.
    private indirect enum ExtrasBox {
        case empty
        case filled(Extras)
    }

    private static let longestTargetShown: Int = 2000

    package var request: HTTPRequest
    /// Its place among all requests since the last reset, from 1.
    public package(set) var number: Int = 0
    /// How long after the start of its sandbox it arrived.
    public package(set) var time: Duration = .zero
    /// The number of its connection. Requests with the same number shared a connection.
    ///
    /// It is 0 for a request that failed at once without opening a connection.
    public package(set) var connection: Int
    /// The size of the whole request body, of which `body` may hold only the start.
    public package(set) var bodySize: Int
    /// The status of the answer, or nil if the failure sends none.
    public package(set) var status: Int?
    /// The failure that it got, from its rule or forced.
    public var failure: StubFailure? { extras.failure }
    /// Whether the failure was forced on the request, and did not come from its rule.
    public package(set) var isForced: Bool = false
    /// The id of the rule that matched.
    public package(set) var rule: String?
    /// The scheme and host of the real service that it was passed to.
    public var upstream: String? { extras.upstream }
    /// The report that it got because no rule matched, or because stubd could not produce its answer.
    public var miss: StubMiss? { extras.miss }
    /// The gate that it came to. While the request is held there, `status` is nil.
    public var gate: String? { extras.gate }
    /// Whether the client closed the connection while its answer was held back, by a gate, a delay or a stall.
    ///
    /// In HTTP/2 it is enough that the client cancels the request's stream. For a WebSocket, it means that the client
    /// was the one to end it.
    public package(set) var clientLeft: Bool = false
    /// The messages and the end of the WebSocket that the request opened, if it opened one.
    public var webSocket: StubSocketLog? { extras.webSocket }
    /// The status with which stubd answered a gRPC call. It is nil if the answer has none.
    public var grpcStatus: StubGRPCStatus? { extras.grpcStatus }
    package var ruleAnswer: RuleAnswer?
    /// What was sent in place of `ruleAnswer`: a failure or a miss report.
    package var otherAnswer: RuleAnswer? {
        get { extras.otherAnswer }
        set { extras.otherAnswer = newValue }
    }
    /// Set only in a trial, which is one run of the code under test in a table or a sweep.
    package var trialFacts: TrialFacts? {
        get { extras.trialFacts }
        set { extras.trialFacts = newValue }
    }
    private var extrasBox: ExtrasBox = .empty

    package init(request: HTTPRequest, connection: Int) {
        self.request = request
        self.connection = connection
        bodySize = request.body.count
    }

    package var extras: Extras {
        get {
            guard case .filled(let extras) = extrasBox else { return Extras() }
            return extras
        }
        set { extrasBox = .filled(newValue) }
    }

    /// Changes the log of its WebSocket. Going through `extras` would copy all of the log's messages.
    package mutating func changeSocketLog(_ change: (inout StubSocketLog) -> Void) {
        guard case .filled(var extras) = extrasBox, var log = extras.webSocket.take() else { return }
        extrasBox = .empty
        change(&log)
        extras.webSocket = log
        extrasBox = .filled(extras)
    }

    /// True if it is sure to have none of the `Extras`.
    package var isPlain: Bool {
        guard case .empty = extrasBox else { return false }
        return true
    }

    /// The request's method.
    public var method: String { request.method }
    /// The host that it was meant for, in lower case and with no port.
    public var host: String { request.host }
    /// The path and query, as they were sent.
    public var target: String { request.target }
    /// The path, as it was sent.
    public var path: String { request.path }
    /// Whether it came over HTTP/2.
    public var isHTTP2: Bool { request.isHTTP2 }
    /// The request's headers.
    public var headers: StubHeaders { request.headers }
    /// The request's body. Of a large body the journal keeps only the start, which is at most 1 MiB.
    public var body: [UInt8] { request.body }

    /// What the client got, as far as the journal keeps it. It is nil if the client got no status.
    package var sentAnswer: RuleAnswer? {
        guard status != nil else { return nil }
        return otherAnswer ?? ruleAnswer
    }

    /// A note for the log if the answer was held back: `client left`, or `held at GATE`.
    package var holdNote: String? {
        if clientLeft, webSocket?.ender != .client { return "client left" }
        guard let gate, status == nil, failure == nil else { return nil }
        return "held at \(gate)"
    }

    /// A note for the log on what the status does not tell: a WebSocket's traffic, or a rule's gRPC status.
    package var protocolNote: String? {
        if let webSocket { return webSocket.summary }
        guard failure == nil, miss == nil else { return nil }
        return grpcStatus?.description
    }

    /// The request and its outcome, safe to print.
    public var description: String {
        var columns: [String?] = ["\(method.excerpt()) \(target.excerpt(limit: Self.longestTargetShown))"]
        if miss == nil {
            columns += [status.map(String.init), failure?.name, protocolNote, holdNote, rule ?? upstream]
        } else {
            columns.append("miss")
        }
        if !request.isAddressedLocally {
            columns.append("(\(host.excerpt()))")
        }

        let firstLine = columns.compactMap { $0?.printable }.joined(separator: "  ")
        let missLines = miss?.lines ?? []
        return ([firstLine] + missLines).joined(separator: "\n  ")
    }
}
