import StubdCore

/// How a gRPC call ends.
extension Reply {
    /// The status that the client gets, or nil if this is no gRPC answer or the client gets none.
    var grpcStatus: StubGRPCStatus? {
        guard isGRPC, case .whole = delivery else { return nil }
        let text = trailers[GRPCFraming.statusHeader] ?? headers[GRPCFraming.statusHeader]
        return text.flatMap { Int($0) }.flatMap(StubGRPCStatus.init(code:))
    }

    /// Whether it is a gRPC stream that stays open. Only ask a reply that has met no failure.
    var isEndlessCall: Bool { isGRPC && grpcStatus == nil }

    /// - Parameter hasMetadata: Whether the rule gives headers of its own, which must come before the status.
    mutating func addEnding(of call: StubResponse.GRPC, hasMetadata: Bool) {
        isGRPC = true
        guard !call.staysOpen else {
            delivery = .cut(after: body.size, then: .stall)
            return
        }

        trailers = trailers.filling(from: GRPCFraming.trailers(for: call.status, message: call.statusMessage))
        // Real servers send an early error as one block of headers ("Trailers-Only"). A client's retry policy only
        // applies to that form, since separate headers commit the call.
        if call.messages.isEmpty, !hasMetadata {
            headers = headers.filling(from: trailers)
            trailers = [:]
        }
    }

    /// Makes the stream end properly after the messages, with no status.
    mutating func omitStatus() {
        delivery = .whole
        trailers = [:]
        headers[GRPCFraming.statusHeader] = nil
    }
}
