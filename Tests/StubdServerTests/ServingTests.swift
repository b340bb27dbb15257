import Dispatch
import StubdCore
import StubdServer
import TestSupport
import Testing

@Suite struct ServingTests {
    @Test(arguments: [
        ("a.png", "image/png", 300_000), ("b.JSON", "application/json", 256), ("c", "application/octet-stream", 0),
    ])
    func aFixtureGoesOutByteForByte(name: String, type: String, size: Int) async throws {
        let bytes = (0..<size).map { UInt8(truncatingIfNeeded: $0 &* 7 &+ $0 >> 8) }
        let folder = try TemporaryFolder([
            "stubs/sub/a.stubs.json": ruleFile(#"{"request": "/a", "response": {"file": "../\#(name)"}}"#)
        ])
        try folder.write("stubs/\(name)", bytes)
        try await withServer(folder: folder) { server in
            let response = try server.fetch("GET /a")
            #expect(response.body == bytes && response.headers["Content-Type"] == type)
        }
    }

    @Test func inlineJSONKeepsItsOrderAndNumbers() async throws {
        try await withServer { server in
            try server.admin(
                "POST", "rules", ruleFile(#"{"request": "/a", "response": {"json": {"z": 9.50, "a": 1e2}}}"#))
            #expect(try server.fetch("GET /a").text == #"{"z":9.50,"a":1e2}"#)
        }
    }

    @Test func repeatedHeadersAreLinesInOrder() async throws {
        let cookies = ["b=2; Expires=Wed, 21 Oct 2015 07:28:00 GMT", "a=1"]
        let headers: StubHeaders = [
            "Set-Cookie": cookies[0], "Set-Cookie": cookies[1], "X-Empty": "", "content-type": "a/b",
        ]
        try await withServer([.get("/a", .text("x", headers: headers))]) { server in
            let sent = try server.fetch("GET /a").headers
            #expect(
                sent.values(of: "Set-Cookie") == cookies && sent["X-Empty"] == ""
                    && sent.values(of: "Content-Type") == ["a/b"])
        }
    }

    @Test func answersWithNoBodyLeaveTheConnectionInStep() async throws {
        let chunked: StubHeaders = ["Transfer-Encoding": "chunked"]
        let rules: [StubRule] = [
            .get("/a", .text("hello", headers: chunked)), .get("/304", .text("x", status: 304, headers: chunked)),
            .head("/big", .status(200, headers: ["Content-Length": "1234"])), .get("/end", .text("end")),
        ]
        try await withServer(rules) { server in
            let client = try server.connect()
            #expect(try client.request("HEAD /a").readHead().headers["Content-Length"] == "5")
            #expect(try client.request("GET /304").readHead().head.hasPrefix("HTTP/1.1 304"))
            #expect(try client.request("HEAD /big").readHead().headers["Content-Length"] == "1234")
            #expect(try client.request("GET /end").readResponse().head.hasPrefix("HTTP/1.1 200"))
        }
    }

    /// Only lower bounds, which hold however busy the machine is.
    @Test(arguments: [
        StubResponse.text("x").delayed(by: .milliseconds(200)),
        .text(String(repeating: "x", count: 1400)).throttled(to: .gprs),
    ])
    func aSlowAnswerIsNeverEarlyAndSurvivesAHalfClose(response: StubResponse) async throws {
        try await withServer([.get("/a", response)]) { server in
            let start = ContinuousClock.now
            let client = try server.connect().request("GET /a")
            client.finishSending()
            #expect(try client.readResponse().body == response.body.content)
            #expect(ContinuousClock.now - start >= .milliseconds(200))
        }
    }

    @Test func pipelinedRequestsAreAnsweredInOrder() async throws {
        try await withServer([.get("/slow", .text("1").delayed(by: .milliseconds(20))), .get("/fast", .text("2"))]) {
            server in
            let client = try server.connect().request("GET /slow").request("GET /fast")
            #expect(try [client.readResponse().text, client.readResponse().text] == ["1", "2"])
        }
    }

    @Test func aSequenceGivesEachAnswerOnceUnderLoad() async throws {
        try await withServer([StubRule(request: "/a", responses: (0..<100).map { .text(String($0)) })]) { server in
            let clients = try (0..<100).map { _ in try server.connect().request("GET /a") }
            #expect(try Set(clients.map { try $0.readResponse().text }).count == 100)
        }
    }

    @Test func aMissHasItsStatusHeaderAndNearestRules() async throws {
        try await withServer([.get("/receipts", .status(200))], config: #""missStatus": 599"#) { server in
            let response = try server.fetch("GET /reciepts")
            #expect(response.status == 599 && response.headers["Stubd-Miss"] == "1")
            #expect(
                response.json["nearest"]?.text
                    == #"[{"rule":"stubs/test.stubs.json:1","differences":["path: expected /receipts, got /reciepts"]}]"#
            )
        }
    }

    @Test func theHostComesFromTheTargetThenThePortThenTheHeader() async throws {
        let rules: [StubRule] = ["a", "b", "c"].map { .get("http://\($0).test/x", .text($0)) }
        try await withServer(rules, config: #""hosts": {"b.test": 0}"#) { server in
            let hostPort = try Port(url: server.ports.hostURLs[0].url)
            #expect(try hostPort.fetch("GET http://a.test/x", headers: ["Host": "c.test"]).text == "a")
            #expect(try hostPort.fetch("GET /x", headers: ["Host": "c.test"]).text == "b")
            #expect(try server.fetch("GET /x", headers: ["Host": "c.test"]).text == "c")
        }
    }

    @Test func aBodyOverTheLimitGetsA413ThatNamesIt() async throws {
        try await withServer([.post("/a", .status(200))], config: #""limits": {"bodyBytes": 10}"#) { server in
            #expect(try server.fetch("POST /a", body: "0123456789").status == 200)
            let response = try server.fetch("POST /a", body: String(repeating: "x", count: 5_000_000))
            #expect(response.status == 413 && response.text.contains("limits.bodyBytes"))
        }
    }

    @Test func aQueryWithThousandsOfItemsIsRead() async throws {
        try await withServer([.get("/a?last=1", .text("ok"))]) { server throws in
            #expect(try server.fetch("GET /a?\(String(repeating: "x=1&", count: 2000))last=1").text == "ok")
        }
    }

    @Test func noRequestStopsTheServer() async throws {
        let sound = "POST /a/b?c=1 HTTP/1.1\r\nHost: a.test\r\nCookie: a=1\r\nContent-Length: 7\r\n\r\n{\"a\":1}".bytes
        var requests: [[UInt8]] = [
            "", "\r\n\r\n", "GET", "GET  HTTP/1.1\r\n\r\n", "GET ? HTTP/1.1\r\n\r\n", "OPTIONS * HTTP/1.1\r\n\r\n",
            "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "CONNECT a.test:443 HTTP/1.1\r\n\r\n", "GET http:// HTTP/1.1\r\n\r\n",
            "GET /% HTTP/1.1\r\nHost: [\r\n\r\n", "GET / HTTP/1.1\r\nHost: :99999999999999999999\r\n\r\n",
            "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
            "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
            "GET /?\(String(repeating: "a=1&", count: 2000)) HTTP/1.1\r\n\r\n",
            "GET \(String(repeating: "/", count: 20_000)) HTTP/1.1\r\n\r\n",
            "GET / HTTP/1.1\r\nX: \(String(repeating: "x", count: 100_000))\r\n\r\n",
            "POST /a/b HTTP/1.1\r\nContent-Length: 100000\r\n\r\n\(String(repeating: "[", count: 100_000))",
        ].map(\.bytes)
        for index in sound.indices {
            for byte: UInt8 in [0, 0x0A, 0x20, 0x25, 0xFF] {
                requests.append(sound[..<index] + [byte] + sound[(index + 1)...])
            }
        }
        let rules: [StubRule] = [
            .post("http://*.test/a/{b}?c=1", .status(200)).matching(.json("{}") && .cookie("a", "1")),
            .get("/ok", .text("ok")),
        ]
        try await withServer(rules) { server in
            for request in requests {
                let client = try server.connect().send(request)
                client.finishSending()
                #expect(throws: Never.self, "\(request.lossyText.quoted)") { try client.readToEnd() }
            }
            #expect(try server.fetch("GET /ok").text == "ok")
            #expect(try server.admin("GET", "journal").json["entries"]?.items?.isEmpty == false)
        }
    }
}
