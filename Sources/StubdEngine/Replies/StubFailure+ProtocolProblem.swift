import StubdCore

extension StubFailure {
    /// Says that the request is not of the failure's protocol. Nil for a failure that belongs to no one protocol.
    func protocolProblem(with request: HTTPRequest) -> String? {
        switch needs {
        case .webSocket: "\(name) needs an open WebSocket, and this response opens none; add \"webSocket\" to it"
        case .http2: "\(name) needs HTTP/2, and the request came over HTTP/1.1; have the client speak HTTP/2"
        case .grpc where request.isGRPC: "\(name) needs a gRPC answer, and this response is none; add \"grpc\" to it"
        case .grpc: "\(name) needs a gRPC call, and this request is none; use a failure of HTTP"
        default: nil
        }
    }
}
