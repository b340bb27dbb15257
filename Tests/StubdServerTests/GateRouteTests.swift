import Foundation
import StubdClient
import TestSupport
import Testing

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

@Suite struct GateRouteTests {
    private let gated: [StubRule] = [.get("/a", .text("rule").held(at: "g"))]

    @Test func aGateHoldsReleasesOpensAndCloses() async throws {
        try await withServer(gated) { server in
            let first = try server.connect().request("GET /a")
            let held = try server.admin("POST", "journal/search", #"{"heldAt": "g", "timeout": "1h"}"#).json["entries"]?
                .items
            #expect(held?.map { $0["status"]?.text } == ["null"] && first.isSilent)
            #expect(try server.admin("POST", "gates/g/release", #"{"number": 2}"#).status == 404)
            #expect(
                try server.admin("POST", "gates/g/release", #"{"number": 1, "response": {"body": "own"}}"#).status
                    == 204)
            #expect(try first.readResponse().text == "own")

            try server.admin("POST", "gates/g/open")
            #expect(try first.request("GET /a").readResponse().text == "rule")
            try server.admin("POST", "gates/g/close")
            first.request("GET /a").finishSending()
            let left = try server.admin("POST", "journal/search", #"{"clientLeft": true, "timeout": "1h"}"#).json[
                "entries"]?.items
            #expect(left?.map { $0["number"]?.int } == [3])
        }
    }

    @Test func deletingASandboxEndsItsHeldRequestsAndItsWaits() async throws {
        try await withServer(gated) { server in
            let sandbox = try server.sandbox()
            let held = try sandbox.port.connect().request("GET /a")
            let waiting = try server.connect().request(
                "POST /_stubd/\(sandbox.route)/journal/search", headers: ["Content-Type": "application/json"],
                body: #"{"count": 2, "timeout": "1h"}"#)
            try server.awaitRequests(1, in: sandbox.route)
            try server.admin("DELETE", sandbox.route)
            #expect(try held.readToEnd().ending == .reset && waiting.readResponse().status == 404)
        }
    }

    @Test func theClientsGatesClosuresAndForwarderWorkAgainstADaemon() async throws {
        try await withServer(gated) { server in
            let stub = try await StubClient(url: URL(string: server.ports.url)).makeSandbox()
            try await stub.respond(to: "GET https://api.example.test/echo") { .text($0.target) }
            try await stub.add(.get("/off", .error(.notConnectedToInternet)))
            @Sendable func get(_ path: String) async throws -> String {
                try await stub.session.data(from: URL(string: "https://api.example.test" + path)!).0.lossyText
            }
            async let held = get("/a")
            try await stub.gate("g").release(stub.gate("g").waitForRequest())
            #expect(try await [held, get("/echo?x=1")] == ["rule", "/echo?x=1"])
            #expect(await #expect(throws: URLError.self) { try await get("/off") }?.code == .notConnectedToInternet)
            try await stub.delete()
        }
    }
}
