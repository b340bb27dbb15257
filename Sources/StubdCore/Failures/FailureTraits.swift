/// What tables and sweeps need to know about a failure, to plan its rows and to judge them.
///
/// A row is one run of the code under test, in which one request gets the failure. Built-in failures and those from the
/// config are described by the same fields.
package struct FailureTraits: Sendable {
    /// What a request or its answer must be like for a failure to have an effect that a client can see.
    package enum Need: Sendable {
        case nothing
        /// An answer that has a body.
        case content
        /// An answer that is JSON.
        case json
        /// An answer of two or more pieces, events or lines of JSON.
        case stream
        /// A GraphQL request.
        case graphQL
        /// A GraphQL request whose answer is JSON.
        case graphQLData
        /// A connection that has served an earlier request.
        case reusedConnection
        /// A request whose rule opens a WebSocket.
        case webSocket
        case http2
        case grpc
    }

    /// The status that a client sees.
    package enum Status: Sendable, Equatable {
        /// No status line arrives.
        case absent
        /// The status that the rule would have answered with.
        case ofTheRule
        case fixed(Int)
    }

    package private(set) var needs: Need = .nothing
    package private(set) var status: Status = .absent
    /// Whether only the client's timeout ends the exchange.
    package private(set) var stalls: Bool = false
    /// Whether it is applied to the body, so that a HEAD request cannot show it.
    package private(set) var damagesBody: Bool = false
    /// Whether it changes the rule's HTTP response, as opposed to replacing it. A WebSocket's handshake cannot show it.
    package private(set) var needsRuleResponse: Bool = false
    /// Whether it sends another body or status with the rest of the rule's response. gRPC has no place for that.
    package private(set) var swapsBodyOrStatus: Bool = false
    /// The status with which it ends a gRPC call.
    package private(set) var grpcStatus: StubGRPCStatus?
    /// Whether the client's HTTP library gives an error, and no complete response.
    package private(set) var failsInTransport: Bool = false
    /// Whether the client gets a complete success whose body is wrong.
    package private(set) var givesWrongBody: Bool = false
    /// Whether it simulates a request that never reached the service.
    package private(set) var neverReachesService: Bool = false
    /// Whether it sends the client back to the same URL, so that one attempt is many requests.
    package private(set) var isRedirect: Bool = false
    /// Whether it closes the port, and so comes before any request.
    package private(set) var refusesConnections: Bool = false
    /// Whether it is a flaw of the server's certificate.
    package private(set) var failsHandshake: Bool = false
    /// Whether it reaches a request without TLS only as a `URLError` that the Swift client's forwarder throws.
    ///
    /// That is true of the at-once failures and of the bad certificates.
    package private(set) var needsForwarder: Bool = false
    /// Whether its body is stubd's own JSON error, which the config's `errorBody` replaces.
    package private(set) var hasErrorBody: Bool = false
    /// How long it asks the client to wait.
    package private(set) var retryAfter: Duration?

    init(ofBuiltIn failure: StubFailure) {
        needs = failure.needs
        stalls = failure.stalls
        damagesBody = failure.damagesBody
        neverReachesService = failure.neverReachesService
        needsForwarder = failure.urlErrorCode != nil
        needsRuleResponse = failure.altersRuleAnswer && failure.socketFault == nil

        switch failure.effect {
        case .damage(.badChunk): break
        case .damage, .replaceStatus, .endEarly: swapsBodyOrStatus = true
        default: break
        }

        switch failure.effect {
        case .refuse, .ignoreConnection, .handshake, .urlError, .redirectToItself, .failSocket, .omitTrailers:
            failsInTransport = true
        case .endEarly: givesWrongBody = true
        default:
            failsInTransport = failure.breaksHTTP
            givesWrongBody = failure.isContentFailure
        }

        switch failure.effect {
        case .answer(let response):
            status = .fixed(response.status)
            hasErrorBody = response.isJSONError
            retryAfter = Self.parseRetryAfter(response.headers["Retry-After"])
        case .replaceStatus(let code):
            status = .fixed(code)
        case .damage where failure.isContentFailure:
            // These are sent under a 200 even where the rule has an error status.
            status = .fixed(200)
        case .damage, .endEarly, .end(_, at: .midBody):
            status = .ofTheRule
        case .redirectToItself:
            status = .fixed(307)
            isRedirect = true
        case .refuse, .ignoreConnection:
            refusesConnections = true
        case .handshake:
            failsHandshake = true
            neverReachesService = true
        case .grpcStatus(let code):
            grpcStatus = code
        case .end, .garbage, .urlError, .failSocket, .endStream, .omitTrailers, nil:
            break
        }
    }

    init(ofCustom failure: CustomFailureOutline) {
        if let builtIn = failure.builtIn {
            self.init(ofBuiltIn: builtIn)
        } else {
            self.init(ofBuiltIn: StubFailure(customName: failure.name))
            status = .ofTheRule
        }
        if let ownWait = Self.parseRetryAfter(failure.retryAfter) {
            retryAfter = ownWait
        }

        guard let ownStatus = failure.status else { return }
        if status == .ofTheRule { status = .fixed(ownStatus) }
        // The failure has a response of its own, so it needs nothing of the rule's answer.
        needsRuleResponse = false
        if [.content, .json, .stream].contains(needs) { needs = .nothing }
    }

    /// Reads a `Retry-After` header that is a number of seconds (RFC 9110, section 10.2.3).
    ///
    /// A date gives nil. It is fixed in the config, so it does not say how long a client should wait in this run.
    private static func parseRetryAfter(_ header: String?) -> Duration? {
        guard let header, let seconds = UInt32(header.trimmed) else { return nil }
        return .seconds(seconds)
    }
}
