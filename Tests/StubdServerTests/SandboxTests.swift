import StubdCore
import TestSupport
import Testing

@testable import StubdServer

@Suite struct SandboxTests {
    @Test func sandboxesShareTheFilesAndNothingElse() async throws {
        try await withServer([.get("/a", .text("1"), .text("2"))]) { server in
            let (one, other) = (try server.sandbox(), try server.sandbox())
            try server.admin("POST", "\(one.route)/rules", ruleFile(#"{"request": "/b", "response": {}}"#))
            #expect(
                try [one.port.fetch("GET /a").text, other.port.fetch("GET /a").text, one.port.fetch("GET /a").text] == [
                    "1", "1", "2",
                ])
            try server.admin("PUT", "\(other.route)/failure", #"{"failure": "conflict"}"#)
            #expect(
                try [one.port.fetch("GET /b").status, other.port.fetch("GET /b").status, server.fetch("GET /b").status]
                    == [200, 409, 404])
            #expect(
                try [one.route + "/", other.route + "/", ""].map {
                    try server.admin("GET", $0 + "journal").json["total"]?.int
                } == [3, 2, 1])
        }
    }

    @Test func aSandboxClosesConnectionsUnlessAskedNotTo() async throws {
        try await withServer([.get("/a", .text("a"))]) { server in
            let client = try server.sandbox().port.connect().request("GET /a")
            #expect(try client.readResponse().headers["Connection"] == "close" && client.readToEnd().ending == .close)
            let kept = try server.sandbox(#"{"keepAlive": true}"#).port.connect()
            #expect(
                try [kept.request("GET /a").readResponse().text, kept.request("GET /a").readResponse().text] == [
                    "a", "a",
                ])
        }
    }

    @Test func noConnectionRefusesEveryTimeAndTheSamePortOpensAgain() async throws {
        try await withServer([.get("/a", .text("a"))]) { server in
            let sandbox = try server.sandbox(#"{"failure": "no-connection", "keepAlive": true}"#)
            for round in 0..<50 {
                #expect(throws: RawClient.Refused.self) { try sandbox.port.connect() }
                try server.admin(
                    round % 2 == 0 ? "DELETE" : "POST", sandbox.route + (round % 2 == 0 ? "/failure" : "/reset"))
                let open = try sandbox.port.connect()
                #expect(try open.request("GET /a").readResponse().text == "a")
                try server.admin("PUT", "\(sandbox.route)/failure", #"{"failure": "no-connection"}"#)
                #expect(try open.request("GET /a").readToEnd().bytes.isEmpty)
            }
        }
    }

    @Test func noConnectionIsAnErrorOnTheMainPortOrWhenNarrowed() async throws {
        try await withServer { server throws in
            #expect(try server.admin("PUT", "failure", #"{"failure": "no-connection"}"#).status == 400)
            #expect(
                try server.admin(
                    "PUT", server.sandbox().route + "/failure", #"{"failure": "no-connection", "times": 1}"#
                ).status == 400)
        }
    }

    @Test func aFreedPortIsNotGivenOutAgainSoon() async throws {
        try await withServer { server in
            var ports: Set<Int> = []
            for _ in 0..<600 {
                let made = try server.server.makeSandbox(SandboxOptions())
                ports.insert(try Port(url: made.url).port)
                try server.server.deleteSandbox(made.id)
            }
            #expect(ports.count == 600)
        }
    }

    /// Each of these ports lingers for a minute, so a pool that never came back to one would exhaust the system.
    @Test func aPortThatHasRestedIsUsedAgain() throws {
        let pool = PortPool()
        let ports = try (0..<5000).map { _ in
            let socket = try pool.take(on: .loopback4)
            defer { socket.release() }
            pool.giveBack(socket.port)
            return socket.port
        }
        #expect(Set(ports.prefix(2048)).count == 2048 && Set(ports).count < 3000)
    }

    @Test(arguments: [("POST", "/reset"), ("DELETE", "")])
    func resettingOrDeletingEndsHeldConnections(method: String, route: String) async throws {
        let rules: [StubRule] = [
            .get("/0", .failure(.timeout)), .get("/1", .failure(.stalledBody)),
            .get("/2", .status(200).delayed(by: .seconds(3600))),
            .get("/3", .text(String(repeating: "x", count: 3600)).throttled(to: StubBandwidth(bytesPerSecond: 1))),
        ]
        try await withServer(rules) { server in
            let sandbox = try server.sandbox()
            let clients = try (0..<4).map { try sandbox.port.connect().request("GET /\($0)") }
            try server.awaitRequests(4, in: sandbox.route)
            #expect(try server.admin(method, sandbox.route + route).status == 204)
            #expect(try clients.map { try $0.readToEnd().ending } == [.reset, .reset, .reset, .reset])
            #expect(
                try server.admin("GET", sandbox.route + "/journal").json["total"]?.int == (method == "POST" ? 0 : nil))
        }
    }

    @Test func anAbandonedSandboxExpires() async throws {
        try await withServer(config: #""limits": {"sandboxIdle": "50ms"}"#) { server in
            let sandbox = try server.sandbox()
            try eventually("the port closed") { (try? sandbox.port.connect()) == nil }
            #expect(try server.admin("GET", sandbox.route + "/journal").status == 404)
        }
    }

    @Test func aSandboxesOwnFilesTakeThePlaceOfTheDaemons() async throws {
        let folder = try TemporaryFolder([
            "own/config.json": #"{"port": 1, "stubs": ".", "failures": {"mine": {"status": 418}}}"#,
            "own/a.stubs.json": ruleFile(#"{"request": "/own", "response": {"body": "1"}}"#),
        ])
        try await withServer([.get("/daemon", .status(200))], folder: folder) { server in
            let own = try server.sandbox(#"{"stubs": "\#(folder.path)/own"}"#).port
            #expect(try [own.fetch("GET /own").status, own.fetch("GET /daemon").status] == [200, 404])
            #expect(try server.sandbox(#"{"stubs": []}"#).port.fetch("GET /daemon").status == 404)
            #expect(
                try server.sandbox(#"{"config": "\#(folder.path)/own/config.json", "failure": "mine"}"#).port.fetch(
                    "GET /"
                ).status == 418)
            try folder.write("own/a.stubs.json", ruleFile(#"{"request": "/own", "response": {"body": "2"}}"#).bytes)
            #expect(try server.sandbox(#"{"stubs": "\#(folder.path)/own"}"#).port.fetch("GET /own").text == "2")
        }
    }

    @Test(arguments: [
        ("stubs", "OUT"), ("stubs", "OUT/missing"), ("stubs", "IN/link"), ("stubs", "IN/holder"),
        ("config", "IN/out.json"), ("config", "OUT/c.json"),
    ])
    func aDaemonLoadsNothingFromOutsideItsFolders(key: String, path: String) async throws {
        let outside = try TemporaryFolder(["a.stubs.json": #"{"secret": 1}"#, "c.json": #"{"secret": 1}"#])
        let folder = try TemporaryFolder(["out.json": #"{"stubs": "\#(outside.path)"}"#, "holder/keep": ""])
        try folder.link("link", to: outside.path)
        try folder.link("holder/a.stubs.json", to: outside.path + "/a.stubs.json")
        try await withServer(folder: folder) { server in
            let named = (path.hasPrefix("OUT") ? outside.path : folder.path) + path.drop(while: \.isUppercase)
            let response = try server.admin("POST", "sandboxes", "{\"\(key)\": \"\(named)\"}")
            #expect(response.status == 403 && response.text.contains("allow") && !response.text.contains("secret"))
        }
    }
}
