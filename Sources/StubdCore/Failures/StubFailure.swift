/// A named way for an exchange to go wrong.
///
/// A rule can answer with a failure, or apply one to a response. A test can also force one on a running stub.
///
/// ```swift
/// try await stub.add(
///     .get("/flaky", .failure(.connectionDrop), .json("[]")),
///     .get("/receipts", .json("[1, 2]").failing(with: .truncatedBody)))
///
/// try await stub.force(.serverError, on: "POST /orders")
/// ```
///
/// A string literal names a failure too, such as one that the config defines.
public struct StubFailure: Sendable, Hashable, CustomStringConvertible, ExpressibleByStringLiteral {
    /// How a connection ends.
    package enum Ending: Sendable {
        case close
        case reset
        /// The connection stays open and silent until the client leaves.
        case stall
    }

    /// How far the response gets before its connection ends.
    package enum Stage: Sendable {
        case beforeResponse
        case midHeaders
        case midBody
    }

    /// What is done to the body that the rule would have served.
    package enum Damage: Sendable {
        case badChunk
        case corruptGzip
        case malformedJSON
        case emptyBody
        case wrongContentType
        case changedBody
        case graphQLPartial
    }

    /// What the server does to cause a failure.
    package indirect enum Effect: Sendable {
        /// It sends this valid response in place of the rule's.
        case answer(StubResponse)
        /// It ends the connection early.
        case end(Ending, at: Stage)
        /// It sends the rule's response with a damaged body.
        case damage(Damage)
        /// It sends the rule's own headers and body, under this status.
        case replaceStatus(Int)
        /// It sends the first half of a stream's items, and then ends the stream properly.
        case endEarly
        /// It sends bytes that are not HTTP.
        case garbage
        case redirectToItself
        /// It refuses the connection.
        case refuse
        /// It neither accepts the connection nor refuses it.
        case ignoreConnection
        /// It shows a bad certificate in the TLS handshake.
        case handshake(BadCertificate)
        /// It has the stub's session throw the `URLError` with this code.
        case urlError(Int)
        /// It opens the rule's WebSocket, sends its `onOpen`, and then fails the socket.
        case failSocket(SocketFault)
        /// It ends an HTTP/2 stream before any response.
        case endStream(StreamFault)
        /// It ends a gRPC call with this status, and no message.
        case grpcStatus(StubGRPCStatus)
        /// It sends the rule's gRPC messages, and ends the stream with no status.
        case omitTrailers
    }

    /// The name in rule files, the admin API and reports.
    public let name: String
    /// Nil if the name is not built in. A config may then define it.
    package let effect: Effect?
    /// What a client sees, for `stubd failures`.
    package let summary: String
    /// What a request or its answer must be like for the failure to show.
    package let needs: FailureTraits.Need
    /// Whether it simulates a request that never reached the service.
    ///
    /// Repeating a POST after such a failure is safe. A failure whose status already says that the request was not
    /// carried out, such as a 404 or a 503, does not need to set this.
    package let neverReachesService: Bool

    package init(
        _ name: String, _ effect: Effect?, _ summary: String, needs: FailureTraits.Need = .nothing,
        neverReachesService: Bool = false
    ) {
        self.name = name
        self.effect = effect
        self.summary = summary
        self.needs = needs
        self.neverReachesService = neverReachesService
    }

    /// A failure that has only a name, and gets its meaning from a config.
    init(customName name: String) {
        self.init(name, nil, "")
    }

    // MARK: Finding a failure by its name

    /// The failure of this name, built in or from the config. An unknown name is an error where the failure is used.
    ///
    /// `not_found` and `notFound` both mean `not-found`.
    public init(_ name: String) {
        if let builtIn = Self.builtInByName[name] ?? Self.builtInByLookupKey[Self.lookupKey(for: name)] {
            self = builtIn
        } else if let atOnce = StubFailure(numberedAtOnce: name) {
            self = atOnce
        } else {
            self = StubFailure(customName: name)
        }
    }

    /// The failure of this name.
    public init(stringLiteral name: String) { self.init(name) }

    /// Like `init(_:)`, but it first looks among `custom`, the names of a config's failures.
    ///
    /// Case and separators are ignored in `custom` too. But if it has both `card-declined` and `card_declined`, only an
    /// exact spelling finds either.
    package init(_ name: String, custom: [String]) {
        let candidates = custom.filter { Self.lookupKey(for: $0) == Self.lookupKey(for: name) }
        if candidates.count == 1 {
            self.init(customName: candidates[0])
        } else if candidates.contains(name) {
            self.init(customName: name)
        } else {
            self.init(name)
        }
    }

    /// The message for the user if this failure is neither built in nor among `custom`, and otherwise nil.
    package func unknownNameMessage(custom: [String]) -> String? {
        guard effect == nil, !custom.contains(name) else { return nil }

        if let status = Int(name) {
            return "\(name.quoted) is not a failure's name; for a status, write {\"status\": \(status)}"
        }
        let knownNames = Self.builtIn.map(\.name) + custom
        let advice = Spelling.advice(for: name, in: knownNames, otherwise: "`stubd failures` lists the names")
        return "unknown failure \(name.quoted); \(advice)"
    }

    private static let builtInByName: [String: StubFailure] = Dictionary(
        builtIn.map { ($0.name, $0) }, uniquingKeysWith: { first, _ in first })

    private static let builtInByLookupKey: [[UInt8]: StubFailure] = Dictionary(
        builtIn.map { (lookupKey(for: $0.name), $0) },
        uniquingKeysWith: { first, _ in first })

    /// The name in lower case, without hyphens, underscores and spaces.
    private static func lookupKey(for name: String) -> [UInt8] {
        name.utf8.filter { !"-_ ".utf8.contains($0) }.map(\.asciiLowercased)
    }

    // MARK: Conformances

    /// The name.
    public var description: String { name }

    /// Two failures are equal if their names are.
    public static func == (left: StubFailure, right: StubFailure) -> Bool { left.name == right.name }

    /// Hashes the name.
    public func hash(into hasher: inout Hasher) { hasher.combine(name) }

    // MARK: What follows from the effect

    /// Whether only the client's timeout ends the exchange.
    package var stalls: Bool {
        switch effect {
        case .end(.stall, _), .ignoreConnection, .failSocket(.silence): true
        default: false
        }
    }

    /// Whether it keeps a client from connecting, and so comes before any request.
    package var closesPort: Bool {
        switch effect {
        case .refuse, .ignoreConnection: true
        default: false
        }
    }

    /// Whether it is applied to the body that the rule would have served, so that a HEAD request cannot show it.
    package var damagesBody: Bool {
        switch effect {
        case .damage, .end(_, at: .midBody): true
        default: false
        }
    }

    /// Whether it changes the answer that the rule would have served, as opposed to replacing that answer.
    package var altersRuleAnswer: Bool {
        switch effect {
        case .replaceStatus, .endEarly, .failSocket, .omitTrailers: true
        default: damagesBody
        }
    }

    /// Whether the client gets no complete HTTP response that it can decode.
    package var breaksHTTP: Bool {
        switch effect {
        case .end, .garbage, .damage(.badChunk), .damage(.corruptGzip), .endStream: true
        default: false
        }
    }

    /// Whether it swaps or damages the content of a valid HTTP response, as `malformed-json` and `captive-portal` do.
    ///
    /// Only a client that reads the content can notice such a failure. `early-end` and `graphql-errors` do not count.
    package var isContentFailure: Bool { [.content, .json, .graphQLData].contains(needs) }
}
