import StubdCore
import StubdNative
import TestSupport
import Testing

/// How streams share a connection. The acceptance tests cover the rest of HTTP/2 with real clients.
@Suite struct HTTP2StreamTests {
    private let rules: [StubRule] = [
        .get("/a", .text("a")), .get("/held", .text("held").held(at: "door")), .get("/stall", .failure(.timeout)),
    ]

    private func withClient(_ body: (RawHTTP2Client, TestServer) throws -> Void) async throws {
        try await withServer(rules, on: NativeTransport.self) { server in
            try body(try RawHTTP2Client(port: server.port), server)
        }
    }

    @Test func streamsWaitAndAreReleasedOneByOne() async throws {
        try await withClient { client, server in
            client.get("/stall")
            let held = [client.get("/held"), client.get("/held")]
            let quick = client.get("/a")
            #expect(try client.readFrame(ofKind: RawHTTP2Client.data).stream == quick)

            try server.admin("POST", "gates/door/release", #"{"number": 3}"#)
            #expect(try client.readFrame(ofKind: RawHTTP2Client.data).stream == held[1])
            try server.admin("POST", "gates/door/release")
            #expect(try client.readFrame(ofKind: RawHTTP2Client.data).stream == held[0])

            let entries = try server.stubServer.journal(of: nil).entries
            #expect(Set(entries.map(\.connection)).count == 1)
            #expect(entries.map(\.isHTTP2) == [true, true, true, true])
        }
    }

    @Test func aCancelledStreamLeavesItsGate() async throws {
        try await withClient { client, server in
            let cancelled = client.get("/held")
            let kept = client.get("/held")
            try server.waitForRequests(2)

            client.cancel(cancelled)
            let left = try server.admin("POST", "journal/search", #"{"clientLeft": true, "timeout": "20s"}"#)
            #expect(left.json["entries"]?.items?.map { $0["number"]?.int } == [1])

            try server.admin("POST", "gates/door/release")
            #expect(try client.readFrame(ofKind: RawHTTP2Client.data).stream == kept)
        }
    }

    @Test func aResetEndsTheHeldStreamsAndKeepsTheConnection() async throws {
        try await withClient { client, server in
            let stalled = client.get("/stall")
            try server.waitForRequests(1)

            try server.admin("POST", "reset")
            #expect(try client.readFrame(ofKind: RawHTTP2Client.resetStream).stream == stalled)

            client.get("/a")
            #expect(try client.readFrame(ofKind: RawHTTP2Client.data).payload == "a".bytes)
        }
    }

    @Test func aRulesFailureOfHTTP2IsAMissForAnotherClient() async throws {
        try await withServer([.get("/a", .failure(.h2Goaway))]) { server in
            let response = try server.fetch("GET /a")
            #expect(response.headers["Stubd-Miss"] == "1")
            #expect(response.text.contains("needs HTTP/2"))
        }
    }
}
