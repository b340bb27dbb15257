import Foundation
import StubdTesting
import TestSupport
import Testing

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// `URLSessionWebSocketTask` with the stub's session.
@Suite struct WebSocketTaskTests {
    private let rules: [StubRule] = [
        .get("/chat", .webSocket(onOpen: ["hello"], replies: [.on("ping", send: ["pong"])]))
    ]

    private static func chat(with stub: Stub) async throws {
        let task = stub.session.webSocketTask(with: stub.webSocketURL.appendingPathComponent("chat"))
        task.resume()
        defer { task.cancel(with: .normalClosure, reason: nil) }

        guard case .string("hello") = try await task.receive() else { throw TestProblem("no greeting") }
        try await task.send(.string("ping"))
        guard case .string("pong") = try await task.receive() else { throw TestProblem("no reply") }
    }

    /// An at-once failure sends the stub's own URLs through the forwarder, which must leave a socket alone.
    @Test(arguments: ["ws", "http"])
    func theForwarderLeavesASocketToURLSession(scheme: String) async throws {
        try await withStub([.get("/offline", .failure(.offline))], ruleFiles: .none) { stub in
            let forwarder = try #require(stub.configuration.protocolClasses?.first as? URLProtocol.Type)
            #expect(forwarder.canInit(with: URLRequest(url: stub.url)))

            // Darwin shows a task's request in the second form.
            var handshake = URLRequest(url: scheme == "ws" ? stub.webSocketURL : stub.url)
            if scheme == "http" { handshake.setValue("websocket", forHTTPHeaderField: "Upgrade") }
            #expect(!forwarder.canInit(with: handshake))
        }
    }

    @Test(.enabled("this system's URLSession has no WebSockets") { await hasWebSocketTasks() })
    func aTaskTalksToTheStub() async throws {
        try await withStub(rules, ruleFiles: .none) { stub in
            try await Self.chat(with: stub)
            #expect(try await stub.webSocket().waitForMessage().text == "ping")
        }
    }
}

/// Without WebSockets, a task is refused before it tries to connect.
private func hasWebSocketTasks() async -> Bool {
    let task = URLSession(configuration: .ephemeral).webSocketTask(with: URL(string: "ws://127.0.0.1:0")!)
    task.resume()
    do {
        _ = try await task.receive()
        return true
    } catch {
        return (error as? URLError)?.code != .unsupportedURL
    }
}
