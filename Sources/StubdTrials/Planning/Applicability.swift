import StubdCore

/// Whether a failure would make a difference to a request. If not, its row is `not-applicable` and is not run.
enum Applicability: Sendable, Equatable {
    case applies
    /// The request or its answer lacks what the failure needs, such as a body. The reason completes "since …".
    case cannotShow(because: String)
    /// The request gets the same failure or status in the clean run, so the flow is known to get past it.
    case sameAsClean

    init(of failure: StubFailure, traits: FailureTraits, to entry: StubJournalEntry) {
        if let reason = traits.lack(in: entry) {
            self = .cannotShow(because: reason)
        } else if entry.failure == failure, !entry.isForced {
            self = .sameAsClean
        } else if let status = entry.grpcStatus, status == traits.statusForGRPCClient {
            self = .sameAsClean
        } else if let status = entry.status, status >= 300, [.ofTheRule, .fixed(status)].contains(traits.status) {
            self = .sameAsClean
        } else {
            self = .applies
        }
    }
}

extension FailureTraits {
    /// Whether the request and its answer have what the failure needs, such as a JSON body for `malformed-json`.
    func canShow(on entry: StubJournalEntry) -> Bool { lack(in: entry) == nil }

    /// The status that a gRPC client reports (https://github.com/grpc/grpc/blob/master/doc/http-grpc-status-mapping.md).
    fileprivate var statusForGRPCClient: StubGRPCStatus? {
        switch status {
        case .fixed(400): .internal
        case .fixed(401): .unauthenticated
        case .fixed(403): .permissionDenied
        case .fixed(404): .unimplemented
        case .fixed(429), .fixed(502...504): .unavailable
        default: grpcStatus
        }
    }

    /// What the request or its answer lacks for the failure to show, or nil if nothing.
    fileprivate func lack(in entry: StubJournalEntry) -> String? {
        if entry.opensWebSocket, needsRuleResponse { return "a WebSocket's handshake has no body" }
        if entry.request.isGRPC, swapsBodyOrStatus { return "a gRPC answer has its own framing and status" }

        // Unlike an empty success, a 101 can be told from another server's page.
        let hasBody = entry.method != "HEAD" && (entry.ruleAnswer?.size != 0 || entry.opensWebSocket)
        // If no rule's answer is known, as for a miss, the answer is assumed to be JSON.
        let hasJSON = hasBody && (entry.ruleAnswer == nil || MediaType.isJSON(entry.ruleAnswer?.contentType))
        switch needs {
        case .nothing: return entry.method == "HEAD" && damagesBody ? "the answer has no body" : nil
        case .content: return hasBody ? nil : "the answer has no body"
        case .json: return hasJSON ? nil : "the answer is not JSON"
        case .stream: return hasBody && entry.facts.hasStreamedAnswer ? nil : "the answer is not a stream"
        case .graphQLData where entry.fingerprint.isGraphQL: return hasJSON ? nil : "the answer is not JSON"
        case .graphQL, .graphQLData: return entry.fingerprint.isGraphQL ? nil : "the request is not GraphQL"
        case .webSocket: return entry.opensWebSocket ? nil : "the request opens no WebSocket"
        case .http2: return entry.isHTTP2 ? nil : "the request did not come over HTTP/2"
        case .grpc where !entry.request.isGRPC: return "the request is not a gRPC call"
        case .grpc:
            let omitsNothing = needsRuleResponse && entry.grpcStatus == nil && !entry.isForced
            return omitsNothing ? "the client of the clean run gets no status either" : nil
        // The clean run closes each connection, so only the row's own run can show whether one is reused.
        case .reusedConnection: return nil
        }
    }
}
