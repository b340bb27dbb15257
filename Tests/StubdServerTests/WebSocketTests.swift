import StubdCore
import TestSupport
import Testing

/// What a WebSocket's client sees on the wire.
@Suite struct WebSocketTests {
    private let chat = StubResponse.webSocket(onOpen: ["hello"], replies: [.on("ping", send: ["pong"])])

    private func withSocket(
        _ response: StubResponse, config: String = "", _ body: (RawWebSocket, TestServer) throws -> Void
    ) async throws {
        try await withServer([.get("/chat", response)], config: config) { server in
            try body(try RawWebSocket(port: server.port), server)
        }
    }

    private func log(on server: TestServer) throws -> JSON? {
        let search = #"{"webSocket": "finished", "timeout": "20s"}"#
        return try server.admin("POST", "journal/search", search).json["entries"]?.items?.first?["webSocket"]
    }

    @Test func aRuleGreetsRepliesAndCloses() async throws {
        try await withSocket(chat) { socket, server in
            #expect(socket.head.headers["Sec-WebSocket-Accept"] == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
            try socket.expect(.text("hello"))

            // The close comes in one write with the messages, and must not overtake their reply.
            socket.send(.init(0x01, "pi".bytes), .ping("a"), .init(0x80, "ng".bytes), .text("other"), .close(4000, "x"))
            try socket.expect(.pong("a"))
            try socket.expect(.text("pong"))
            try socket.expect(.close(4000))
            #expect(try socket.client.readToEnd().ending == .close)
            socket.client.finishSending()

            let log = try log(on: server)
            #expect(log?["messages"]?.items?.map { $0["body"]?.string } == ["hello", "ping", "other", "pong"])
            #expect(log?["endedBy"]?.string == "client")
            #expect(log?["closeCode"]?.int == 4000)
            #expect(log?["pings"]?.int == 1)
        }
    }

    @Test func eachKindOfMessageHasItsFrames() async throws {
        let large = [UInt8](repeating: 7, count: 3_000_000)
        let messages: [StubMessage] = [
            .text("abcde").fragmented(every: 2), "", .data(large), .ping("p"), .close(code: 1001, reason: "later"),
        ]
        try await withSocket(.webSocket(onOpen: messages)) { socket, _ in
            let frames: [RawWebSocket.Frame] = [
                .init(0x01, "ab".bytes), .init(0x00, "cd".bytes), .init(0x80, "e".bytes), .text(""), .binary(large),
                .ping("p"), .close(1001, "later"),
            ]
            for frame in frames { try socket.expect(frame) }

            socket.send(.close(1001))
            #expect(try socket.client.readToEnd().bytes.isEmpty)
        }
    }

    @Test func aSlowGreetingDoesNotHoldUpAReply() async throws {
        let response = StubResponse.webSocket(
            onOpen: [.text("late").delayed(by: .seconds(3600))],
            replies: [.on(.bytes([0xFF]), send: ["binary"]), .onAnyMessage(send: ["other"])])
        try await withSocket(response) { socket, _ in
            socket.send(.binary([0xFF]), .text("a"))
            try socket.expect(.text("binary"))
            try socket.expect(.text("other"))
        }
    }

    @Test func aTemplateReadsTheHandshakeAndTheMessage() async throws {
        let response = StubResponse.webSocket(
            onOpen: ["{{request.path}}"],
            replies: [.on(.jsonPath("$.id"), send: [.json(#"{"id":"{{jsonPath request.body '$.id'}}"}"#)])])
        try await withSocket(response.templated()) { socket, _ in
            try socket.expect(.text("/chat"))
            socket.send(.text(#"{"id": "a\"b"}"#))
            try socket.expect(.text(#"{"id":"a\"b"}"#))
        }
    }

    @Test(arguments: [([], "a"), (["c", "b"], "b"), (["c"], nil)] as [([String], String?)])
    func aSubprotocolIsAgreed(supported: [String], chosen: String?) async throws {
        try await withServer([.get("/chat", .webSocket(subprotocols: supported))]) { server in
            let socket = try RawWebSocket(port: server.port, headers: ["Sec-WebSocket-Protocol": "a, b"])
            #expect(socket.head.headers["Sec-WebSocket-Protocol"] == chosen)
        }
    }

    @Test func aSocketOpensInsideATunnel() async throws {
        try await withServer([.get("http://chat.test/chat", chat)]) { server in
            let client = try server.connect().request("CONNECT chat.test:80")
            #expect(try client.readHead().status == 200)

            client.request("GET /chat", headers: RawWebSocket.handshakeHeaders)
            #expect(try client.readHead().status == 101)
            #expect(try client.read(7).suffix(5).lossyText == "hello")
        }
    }

    @Test(arguments: ["Upgrade", "Connection", "Sec-WebSocket-Version", "Sec-WebSocket-Key"])
    func aBadHandshakeIsAMissThatNamesTheHeader(header: String) async throws {
        try await withServer([.get("/chat", chat)]) { server in
            var headers = RawWebSocket.handshakeHeaders
            headers[header] = "8"

            let response = try server.fetch("GET /chat", headers: headers)
            #expect(response.status == 426)
            #expect(response.headers["Stubd-Miss"] == "1")
            #expect(response.text.contains(header))
        }
    }

    @Test func aMalformedFrameGetsACloseThatSaysWhy() async throws {
        try await withSocket(.webSocket(), config: #""limits": {"bodyBytes": 100}"#) { socket, server in
            socket.send(.binary([UInt8](repeating: 0, count: 200_000)))

            let close = try socket.read()
            #expect(close.payload.prefix(2).bigEndianValue == 1009)
            #expect(close.payload.lossyText.contains("limits.bodyBytes"))
            #expect(try socket.client.readToEnd().ending == .close)
        }
    }

    @Test func theJournalKeepsTheNewestMessagesAndExactCounts() async throws {
        try await withSocket(.webSocket()) { socket, server in
            for number in 1...1500 { socket.send(.text("\(number)")) }
            socket.client.finishSending()

            let log = try log(on: server)
            #expect(log?["received"]?.int == 1500)
            #expect(log?["messages"]?.items?.map { $0["body"]?.string } == (501...1500).map { "\($0)" })
        }
    }

    // MARK: Failures

    @Test(
        arguments: [
            (.wsGoingAway, .close(1001)), (.wsServerError, .close(1011)), (.wsBadFrame, .init(0x83, [])),
        ] as [(StubFailure, RawWebSocket.Frame)])
    func aFailureComesInPlaceOfTheGreetingsClose(failure: StubFailure, frame: RawWebSocket.Frame) async throws {
        try await withServer([.get("/chat", .webSocket(onOpen: ["hello", .close()])), .get("/a", .text("a"))]) {
            server in
            try server.force(failure)
            #expect(try server.fetch("GET /a").text == "a")

            let socket = try RawWebSocket(port: server.port)
            try socket.expect(.text("hello"))
            try socket.expect(frame)
            socket.send(.close(1002))
            #expect(try socket.client.readToEnd().bytes.isEmpty)
        }
    }

    @Test func aDropIsAResetAfterTheGreeting() async throws {
        try await withSocket(chat.failing(with: .wsDrop)) { socket, _ in
            try socket.expect(.text("hello"))
            #expect(try socket.client.readToEnd() == ([], .reset))
        }
    }

    @Test func aSilentSocketRecordsAndAnswersNothing() async throws {
        try await withSocket(chat.failing(with: .wsSilent)) { socket, server in
            try socket.expect(.text("hello"))
            socket.send(.ping("a"), .text("ping"), .close(1000))
            socket.client.finishSending()

            #expect(try socket.client.readToEnd().bytes.isEmpty)
            #expect(try log(on: server)?["lost"]?.int == 1)
        }
    }

    @Test func aFailureOfHTTPHitsTheHandshakeUnlessItNeedsABody() async throws {
        try await withServer([.get("/chat", chat)]) { server in
            try server.force(.unavailable)
            #expect(try server.fetch("GET /chat", headers: RawWebSocket.handshakeHeaders).status == 503)

            try server.force(.truncatedBody)
            try RawWebSocket(port: server.port).expect(.text("hello"))
        }
    }

    @Test func aResetDropsOpenSockets() async throws {
        try await withSocket(chat) { socket, server in
            try socket.expect(.text("hello"))
            try server.admin("POST", "reset")

            #expect(try socket.client.readToEnd().ending == .reset)
            #expect(try server.admin("POST", "websockets/drop").status == 404)
        }
    }

    @Test func stoppingTheServerEndsOpenSockets() async throws {
        try await withSocket(chat) { socket, server in
            try socket.expect(.text("hello"))
            server.stubServer.stop()
            #expect(try socket.client.readToEnd().bytes.isEmpty)
        }
    }
}
