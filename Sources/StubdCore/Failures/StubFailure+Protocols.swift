// Each of these only shows on requests of its own protocol. A sweep that names no failures adds them for those.
extension StubFailure {
    /// What happens to an open WebSocket.
    package enum SocketFault: Sendable, Equatable {
        case drop
        case close(code: Int)
        case silence
        case badFrame
    }

    /// How an HTTP/2 stream ends with no response.
    package enum StreamFault: Sendable {
        case reset
        case refusal
        case goAway
    }

    // MARK: WebSockets

    /// A TCP reset on an open WebSocket.
    public static let wsDrop: StubFailure = socketFailure("ws-drop", .drop, "a TCP reset")

    /// An open WebSocket is closed with 1001, as by a server that restarts.
    public static let wsGoingAway: StubFailure = socketFailure(
        "ws-going-away", .close(code: WebSocketCloseCode.goingAway), "a close with 1001")

    /// An open WebSocket is closed with 1011, as by a server that has met an error.
    public static let wsServerError: StubFailure = socketFailure(
        "ws-server-error", .close(code: WebSocketCloseCode.internalError), "a close with 1011")

    /// An open WebSocket sends nothing more, not even a pong, until the client leaves.
    public static let wsSilent: StubFailure = socketFailure("ws-silent", .silence, "no more messages or pongs")

    /// An open WebSocket sends a frame that the protocol forbids.
    public static let wsBadFrame: StubFailure = socketFailure("ws-bad-frame", .badFrame, "an invalid frame")

    // MARK: HTTP/2

    /// The stream is reset with `INTERNAL_ERROR`, and its connection goes on.
    public static let h2ResetStream: StubFailure = StubFailure(
        "h2-reset-stream", .endStream(.reset), "RST_STREAM with INTERNAL_ERROR", needs: .http2)

    /// The stream is reset with `REFUSED_STREAM`, which promises that the request took no effect.
    public static let h2RefusedStream: StubFailure = StubFailure(
        "h2-refused-stream", .endStream(.refusal), "RST_STREAM with REFUSED_STREAM", needs: .http2,
        neverReachesService: true)

    /// A `GOAWAY` says that the request took no effect. The connection closes when its earlier requests have ended.
    public static let h2Goaway: StubFailure = StubFailure(
        "h2-goaway", .endStream(.goAway), "a GOAWAY that leaves the request unprocessed", needs: .http2,
        neverReachesService: true)

    // MARK: gRPC

    /// The gRPC status `UNAVAILABLE`.
    public static let grpcUnavailable: StubFailure = statusFailure("grpc-unavailable", .unavailable)

    /// The gRPC status `DEADLINE_EXCEEDED`, at once.
    public static let grpcDeadlineExceeded: StubFailure = statusFailure("grpc-deadline-exceeded", .deadlineExceeded)

    /// The gRPC status `UNAUTHENTICATED`.
    public static let grpcUnauthenticated: StubFailure = statusFailure("grpc-unauthenticated", .unauthenticated)

    /// The gRPC status `PERMISSION_DENIED`.
    public static let grpcPermissionDenied: StubFailure = statusFailure("grpc-permission-denied", .permissionDenied)

    /// The gRPC status `RESOURCE_EXHAUSTED`.
    public static let grpcResourceExhausted: StubFailure = statusFailure("grpc-resource-exhausted", .resourceExhausted)

    /// The gRPC status `INTERNAL`.
    public static let grpcInternal: StubFailure = statusFailure("grpc-internal", .internal)

    /// The rule's gRPC messages, and then an end with no status, as behind a proxy that drops trailers.
    public static let grpcNoTrailers: StubFailure = StubFailure(
        "grpc-no-trailers", .omitTrailers, "the rule's gRPC messages, and no status", needs: .grpc)

    // MARK: Helpers

    /// The tables of the three protocols, by the names that `--failures` takes.
    package static let protocolTables: KeyValuePairs<String, [StubFailure]> = [
        "websocket": .webSocket, "http2": .http2, "grpc": .grpc,
    ]

    package static let protocolRows: [StubFailure] = protocolTables.flatMap(\.value)

    package var socketFault: SocketFault? {
        guard case .failSocket(let fault) = effect else { return nil }
        return fault
    }

    private static func socketFailure(_ name: String, _ fault: SocketFault, _ summary: String) -> StubFailure {
        StubFailure(name, .failSocket(fault), summary + " on an open WebSocket", needs: .webSocket)
    }

    private static func statusFailure(_ name: String, _ status: StubGRPCStatus) -> StubFailure {
        StubFailure(name, .grpcStatus(status), "the gRPC status \(status)", needs: .grpc)
    }
}

extension [StubFailure] {
    /// The 5 failures of an open WebSocket.
    public static let webSocket: [StubFailure] = [.wsDrop, .wsGoingAway, .wsServerError, .wsSilent, .wsBadFrame]

    /// The 3 failures of an HTTP/2 stream.
    public static let http2: [StubFailure] = [.h2ResetStream, .h2RefusedStream, .h2Goaway]

    /// The 7 failures of a gRPC call.
    public static let grpc: [StubFailure] = [
        .grpcUnavailable, .grpcDeadlineExceeded, .grpcUnauthenticated, .grpcPermissionDenied, .grpcResourceExhausted,
        .grpcInternal, .grpcNoTrailers,
    ]
}
