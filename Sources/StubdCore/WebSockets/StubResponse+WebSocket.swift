extension StubResponse {
    /// What a rule does on the WebSocket that it opens.
    package struct WebSocket: Sendable, Hashable {
        package var onOpen: [StubMessage] = []
        package var replies: [StubMessageReply] = []
        /// The subprotocols that it agrees to. With none, it agrees to the client's first choice.
        package var subprotocols: [String] = []

        package init() {}
    }

    /// Accepts a WebSocket, which stays open until one side ends it.
    ///
    /// ```swift
    /// try await stub.add(.get("/chat", .webSocket(onOpen: ["hello"], replies: [.on("ping", send: ["pong"])])))
    /// ```
    /// - Parameters:
    ///   - onOpen: What is sent when the socket opens.
    ///   - replies: What is sent for the client's messages. The first reply whose condition holds is used.
    ///   - subprotocols: The subprotocols to agree to. By default it is the client's first choice.
    ///   - headers: Further headers for the handshake's response.
    public static func webSocket(
        onOpen: [StubMessage] = [], replies: [StubMessageReply] = [], subprotocols: [String] = [],
        headers: StubHeaders = [:]
    ) -> StubResponse {
        var socket = WebSocket()
        socket.onOpen = onOpen
        socket.replies = replies
        socket.subprotocols = subprotocols
        return StubResponse(headers: headers, body: .webSocket(socket))
    }

    /// The socket that it opens, if any. A response that only names a failure such as `ws-drop` opens an empty one.
    package var openedSocket: WebSocket? {
        if case .webSocket(let socket) = body { return socket }
        guard body == .empty, status == 200, failure?.needs == .webSocket else { return nil }
        return WebSocket()
    }
}
