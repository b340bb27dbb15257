// The checks of WebSocket messages, gRPC answers and trailers.
extension RuleChecks {
    /// See https://www.rfc-editor.org/rfc/rfc6455#section-5.5.
    private static let largestControlPayload: Int = 125
    /// The code takes the other two bytes.
    private static let longestCloseReason: Int = largestControlPayload - 2
    /// Trailers are only sent in HTTP/2, and a length means nothing after the body.
    private static let namesThatCannotTrail: [String] = StubHeaders.namesForbiddenInHTTP2 + ["Content-Length"]

    static func finding(inMessage message: StubMessage) -> Finding? {
        switch message.content {
        case .text, .json, .binary:
            return nil
        case _ where message.fragmentSize != nil:
            return error("only a text or binary message can be split; remove \"fragmentSize\"")
        case .ping(let bytes) where bytes.count > largestControlPayload:
            return error("this ping has \(bytes.count) bytes; shorten it to \(largestControlPayload)")
        case .close(let code, _) where !WebSocketCloseCode.canBeSent(code):
            return error(
                "\(code) is not a code that a server can send; use 1000 to 1003, 1007 to 1014 or 3000 to 4999. "
                    + "A client sees 1006 after the failure \"ws-drop\"")
        case .close(_, let reason) where reason.utf8.count > longestCloseReason:
            return error("this reason has \(reason.utf8.count) bytes; shorten it to \(longestCloseReason)")
        case .failure(let failure) where failure.socketFault == nil:
            let names = [StubFailure].webSocket.map(\.name.quoted).listed("or")
            return error("\(failure.name.quoted) cannot happen on an open WebSocket; use \(names)")
        case .ping, .close, .failure:
            return nil
        }
    }

    static func finding(inOrderOf messages: [StubMessage]) -> Finding? {
        guard messages.dropLast().contains(where: \.isLast) else { return nil }
        return error("nothing is sent after a close or a failure; make it the last of its list")
    }

    static func finding(inSubprotocol name: String) -> Finding? {
        if name.isHTTPToken { return nil }
        return error("\(name.quoted) is not a subprotocol's name; name one, such as \"chat.v2\", or list several")
    }

    static func finding(inTrailerName name: String) -> Finding? {
        guard namesThatCannotTrail.contains(where: name.equalsIgnoringCase) else { return finding(inHeaderName: name) }
        return error("\(name.quoted) cannot be a trailer; remove it")
    }

    /// Finds what the rest of a response asks for, and its WebSocket or its gRPC answer cannot have.
    static func finding(inProtocolOf response: StubResponse) -> Finding? {
        switch response.body {
        case .webSocket where response.status != 200:
            return error("a WebSocket opens with status 101 by itself; remove \"status\", or remove \"webSocket\"")
        case .webSocket where response.bandwidth != nil || response.dribble != nil || !response.trailers.isEmpty:
            return error("a WebSocket has no \"bandwidth\", \"dribble\" or \"trailers\"; give its messages a \"delay\"")
        case .grpc where response.status != 200:
            return error("a gRPC answer has the HTTP status 200; move \"status\" into \"grpc\", as in \"NOT_FOUND\"")
        case .webSocket where [.http2, .grpc].contains(response.failure?.needs):
            return error("a WebSocket opens over HTTP/1.1, so it cannot have this failure; use one such as \"ws-drop\"")
        case .grpc where response.failure?.needs == .webSocket:
            return error(
                "a gRPC call is no WebSocket, so it cannot have this failure; use one such as \"grpc-internal\"")
        case .grpc(let call):
            let hasEnding = call.status != .ok || !call.statusMessage.isEmpty || !response.trailers.isEmpty
            guard !(call.staysOpen && hasEnding) else {
                return error("a stream that stays open sends no status or trailers; remove those, or \"staysOpen\"")
            }
            return finding(inMetadata: response.headers) ?? finding(inMetadata: response.trailers)
        default:
            return nil
        }
    }

    private static func finding(inMetadata metadata: StubHeaders) -> Finding? {
        for (name, value) in metadata {
            if [GRPCFraming.statusHeader, GRPCFraming.messageHeader].contains(name.lowercased()) {
                return error("stubd sends \(name.quoted) by itself; use \"status\" and \"statusMessage\" in \"grpc\"")
            }
            if name.lowercased().hasSuffix("-bin"), value.contains(" ") || Base64.decode(value) == nil {
                return error("a client decodes \(name.quoted), since it ends in -bin; write its value in Base64")
            }
        }
        return nil
    }
}
