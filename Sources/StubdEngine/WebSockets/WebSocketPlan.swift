import StubdCore

/// The WebSocket that a reply is to open.
struct WebSocketPlan: Sendable {
    /// See https://www.rfc-editor.org/rfc/rfc6455#section-4.2.2.
    private static let acceptSuffix: String = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    private static let keySize: Int = 16
    static let version: String = "13"

    private(set) var onOpen: [StubMessage]
    var replies: MessageReplies?
    private let subprotocols: [String]

    init(_ socket: StubResponse.WebSocket) {
        onOpen = socket.onOpen
        subprotocols = socket.subprotocols
    }

    /// Makes a failure follow the opening messages. If those end with a close, the failure comes in its place.
    mutating func fail(with failure: StubFailure) {
        var ending = StubMessage.failure(failure)
        if onOpen.last?.isLast == true { ending.delay = onOpen.removeLast().delay }
        onOpen.append(ending)
    }

    /// Why the request cannot open a WebSocket, or nil if it can (RFC 6455, section 4.2.1).
    static func problem(inHandshake request: HTTPRequest) -> String? {
        if request.isHTTP2 { return "the request came over HTTP/2; open the socket over HTTP/1.1" }
        guard request.asksForWebSocket, request.headers.hasListItem("upgrade", in: "Connection") else {
            return "the request lacks \"Upgrade: websocket\" or \"Connection: Upgrade\"; use a WebSocket client"
        }
        guard request.method == "GET" else { return "the request is a \(request.method.excerpt()); send a GET" }

        let askedVersion = request.headers["Sec-WebSocket-Version"]
        guard askedVersion == version else {
            return "Sec-WebSocket-Version is \(askedVersion?.quoted ?? "missing"); send \(version)"
        }
        let key = request.headers["Sec-WebSocket-Key"]
        guard key.flatMap(Base64.decode)?.count == keySize else {
            return "Sec-WebSocket-Key is \(key?.quoted ?? "missing"); send \(keySize) bytes in Base64"
        }
        return nil
    }

    /// The headers that accept a valid handshake.
    func headers(accepting request: HTTPRequest) -> StubHeaders {
        let key = request.headers["Sec-WebSocket-Key"] ?? ""
        var headers: StubHeaders = [
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Accept": Base64.encode(SHA1.digest(of: (key + Self.acceptSuffix).bytes)),
        ]

        // A browser gives up if it has offered subprotocols and gets none. So a rule that lists none takes any.
        let offers = request.headers.listItems(of: "Sec-WebSocket-Protocol").filter(\.isHTTPToken)
        headers["Sec-WebSocket-Protocol"] = offers.first { subprotocols.isEmpty || subprotocols.contains($0) }
        return headers
    }
}
