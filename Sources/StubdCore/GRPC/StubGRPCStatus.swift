/// The status with which a gRPC call ends (https://grpc.io/docs/guides/status-codes/).
public struct StubGRPCStatus: Sendable, Hashable, CustomStringConvertible {
    /// Each name stands at the index of its code.
    package static let names: [String] = [
        "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS",
        "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED",
        "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
    ]

    /// The number that is sent as `grpc-status`.
    public let code: Int

    private init(_ code: Int) { self.code = code }

    package init?(code: Int) {
        guard Self.names.indices.contains(code) else { return nil }
        self.code = code
    }

    package init?(name: String) {
        guard let code = Self.names.firstIndex(of: name.uppercased()) else { return nil }
        self.code = code
    }

    /// The name, such as `NOT_FOUND`.
    public var description: String { Self.names[code] }

    /// `OK`: the call succeeded.
    public static let ok: StubGRPCStatus = StubGRPCStatus(0)
    /// `CANCELLED`: the call was cancelled.
    public static let cancelled: StubGRPCStatus = StubGRPCStatus(1)
    /// `UNKNOWN`: an error with no better status.
    public static let unknown: StubGRPCStatus = StubGRPCStatus(2)
    /// `INVALID_ARGUMENT`: the request is wrong.
    public static let invalidArgument: StubGRPCStatus = StubGRPCStatus(3)
    /// `DEADLINE_EXCEEDED`: the call took too long.
    public static let deadlineExceeded: StubGRPCStatus = StubGRPCStatus(4)
    /// `NOT_FOUND`: what was asked for does not exist.
    public static let notFound: StubGRPCStatus = StubGRPCStatus(5)
    /// `ALREADY_EXISTS`: what was to be made exists.
    public static let alreadyExists: StubGRPCStatus = StubGRPCStatus(6)
    /// `PERMISSION_DENIED`: the caller may not do this.
    public static let permissionDenied: StubGRPCStatus = StubGRPCStatus(7)
    /// `RESOURCE_EXHAUSTED`: a quota is used up.
    public static let resourceExhausted: StubGRPCStatus = StubGRPCStatus(8)
    /// `FAILED_PRECONDITION`: the system is in the wrong state.
    public static let failedPrecondition: StubGRPCStatus = StubGRPCStatus(9)
    /// `ABORTED`: another change got in the way.
    public static let aborted: StubGRPCStatus = StubGRPCStatus(10)
    /// `OUT_OF_RANGE`: a position is past the end.
    public static let outOfRange: StubGRPCStatus = StubGRPCStatus(11)
    /// `UNIMPLEMENTED`: the server has no such method.
    public static let unimplemented: StubGRPCStatus = StubGRPCStatus(12)
    /// `INTERNAL`: the server is broken.
    public static let `internal`: StubGRPCStatus = StubGRPCStatus(13)
    /// `UNAVAILABLE`: the service cannot be reached for now.
    public static let unavailable: StubGRPCStatus = StubGRPCStatus(14)
    /// `DATA_LOSS`: data is lost for good.
    public static let dataLoss: StubGRPCStatus = StubGRPCStatus(15)
    /// `UNAUTHENTICATED`: the credentials are missing or wrong.
    public static let unauthenticated: StubGRPCStatus = StubGRPCStatus(16)
}
