import Foundation
import StubdClient
import TestSupport
import Testing

/// What a test does to open sockets. Each test runs through the admin API, and with the server in the process.
@Suite struct WebSocketControlTests {
    private func withStub(isEmbedded: Bool, _ body: (Stub, _ port: Int) async throws -> Void) async throws {
        try await withServer([.get("/{room}", .webSocket(onOpen: ["hello"]))]) { server in
            let stub =
                if isEmbedded {
                    try Stub(control: server.stubServer, id: nil, url: server.ports.url)
                } else {
                    try await StubClient(url: URL(string: server.ports.url)).makeSandbox()
                }
            try await body(stub, try #require(stub.webSocketURL.port))
        }
    }

    @Test(arguments: [true, false])
    func aTestSendsWaitsClosesAndDrops(isEmbedded: Bool) async throws {
        try await withStub(isEmbedded: isEmbedded) { stub, port in
            let chat = stub.webSocket("GET /chat")
            let other = try RawWebSocket(port: port, target: "/other")
            let first = try RawWebSocket(port: port)
            let handshake = try await chat.waitForConnection()
            try await chat.send("news", .data([0xFF]))
            for frame in [RawWebSocket.Frame.text("hello"), .text("news"), .binary([0xFF])] { try first.expect(frame) }

            other.send(.text("seen elsewhere"))
            first.send(.text("a"), .text("seen 1"), .text("seen 2"))
            let seen = try await chat.waitForMessage(.prefix("seen"))
            #expect(seen.text == "seen 1")
            #expect(try await chat.waitForMessage(after: seen).text == "seen 2")
            #expect(try await chat.messages.map(\.text) == ["hello", "news", nil, "a", "seen 1", "seen 2"])

            try await chat.drop()
            #expect(try first.client.readToEnd().ending == .reset)
            #expect(try await chat.waitForEnd().failure == .wsDrop)

            async let reconnection = chat.waitForConnection()
            let second = try RawWebSocket(port: port)
            #expect(try await reconnection.number > handshake.number)
            try await chat.close(code: 4001, reason: "expired")
            try second.expect(.text("hello"))
            try second.expect(.close(4001, "expired"))

            try other.expect(.text("hello"))
            #expect(other.client.isSilent)
        }
    }

    @Test(arguments: [true, false])
    func aMistakeIsAnErrorThatSaysWhatToDo(isEmbedded: Bool) async throws {
        try await withStub(isEmbedded: isEmbedded) { stub, port in
            let chat = stub.webSocket()
            let early = await #expect(throws: StubError.self) { try await chat.send("news") }
            #expect(early?.description.contains("wait for the client to connect") == true)

            let socket = try RawWebSocket(port: port)
            socket.send(.text("helo"))
            try await chat.waitForMessage()
            let late = await #expect(throws: StubError.self) { try await chat.waitForMessage("hello", within: .zero) }
            #expect(late?.description.contains("client: helo") == true)

            let unfit = await #expect(throws: StubError.self) { try await chat.fail(with: .serverError) }
            #expect(unfit?.description.contains("ws-drop") == true)
            withExtendedLifetime(socket) {}
        }
    }

    @Test func aSocketIsDroppedEvenIfItIsSilentOrItsClientDoesNotRead() async throws {
        try await withStub(isEmbedded: true) { stub, port in
            let silent = try RawWebSocket(port: port, target: "/silent")
            try await stub.webSocket("/silent").fail(with: .wsSilent)
            try await stub.webSocket("/silent").drop()
            #expect(try silent.client.readToEnd().ending == .reset)

            let blocked = try RawWebSocket(port: port)
            try await stub.webSocket("/chat").send(.data([UInt8](repeating: 0, count: 30_000_000)))
            try await stub.webSocket("/chat").drop()
            try await stub.webSocket("/chat").waitForEnd(within: .seconds(60))
            #expect(try blocked.client.readToEnd().ending == .reset)
        }
    }

    @Test func aGateHoldsTheHandshake() async throws {
        try await withStub(isEmbedded: true) { stub, port in
            try await stub.add(.get("/chat", .webSocket().held(at: "door")))
            let client = try RawClient(port: port).request("GET /chat", headers: RawWebSocket.handshakeHeaders)
            try await stub.gate("door").waitForRequest()
            #expect(client.isSilent)

            try await stub.gate("door").open()
            try await stub.webSocket().send("a")
            #expect(try client.readHead().status == 101)
            #expect(try client.read(3) == [0x81, 1] + "a".bytes)

            client.finishSending()
            #expect(try await stub.webSocket().waitForEnd().clientLeft)
        }
    }
}
