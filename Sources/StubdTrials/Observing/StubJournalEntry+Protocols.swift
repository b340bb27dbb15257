import StubdCore

extension StubJournalEntry {
    /// Whether the request opened a WebSocket, or would have but for a forced failure.
    var opensWebSocket: Bool { webSocket != nil || (isForced && request.asksForWebSocket) }

    /// Whether the Swift session's forwarder could carry the request, and so give it an at-once failure.
    var canBeForwarded: Bool { !opensWebSocket && !isHTTP2 }

    /// The status that the client acts on. For a gRPC call, it is the HTTP status that means the same.
    var statusForClient: Int? {
        guard let grpcStatus else { return status }
        switch grpcStatus {
        case .ok: return 200
        case .unauthenticated: return 401
        case .permissionDenied: return 403
        case .resourceExhausted: return 429
        case .invalidArgument, .notFound, .alreadyExists, .failedPrecondition, .outOfRange, .unimplemented: return 400
        // A client also sees UNAVAILABLE when a connection drops, so unlike a 503 it does not rule out an effect.
        default: return 500
        }
    }

    /// Whether the request is of the one protocol to which the failure belongs.
    func isOfProtocol(of failure: StubFailure) -> Bool {
        switch failure.needs {
        case .graphQL, .graphQLData: fingerprint.isGraphQL
        case .webSocket: opensWebSocket
        case .http2: isHTTP2
        case .grpc: request.isGRPC
        default: false
        }
    }
}
