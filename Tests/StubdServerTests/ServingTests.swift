import Dispatch
import StubdCore
import StubdServer
import TestSupport
import Testing

@Suite struct ServingTests {
    @Test(arguments: [
        (name: "a.png", type: "image/png", size: 300_000),
        (name: "b.JSON", type: "application/json", size: 256),
        (name: "c", type: "application/octet-stream", size: 0),
    ])
    func aFixtureGoesOutByteForByte(name: String, type: String, size: Int) async throws {
        let bytes = (0..<size).map { UInt8(truncatingIfNeeded: $0 &* 7 &+ $0 >> 8) }
        let folder = try TemporaryFolder([
            "stubs/sub/a.stubs.json": ruleFile(#"{"request": "/a", "response": {"file": "../\#(name)"}}"#)
        ])
        try folder.write("stubs/\(name)", bytes)

        try await withServer(folder: folder) { server in
            let response = try server.fetch("GET /a")

            #expect(response.body == bytes)
            #expect(response.headers["Content-Type"] == type)
        }
    }

    @Test func inlineJSONKeepsItsOrderAndNumbers() async throws {
        try await withServer { server in
            let rule = #"{"request": "/a", "response": {"json": {"z": 9.50, "a": 1e2}}}"#
            try server.admin("POST", "rules", ruleFile(rule))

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

            #expect(sent.values(of: "Set-Cookie") == cookies)
            #expect(sent["X-Empty"] == "")
            #expect(sent.values(of: "Content-Type") == ["a/b"])
        }
    }

    /// A stray byte of body would be read as the start of the next response.
    @Test func answersWithNoBodyLeaveTheConnectionInStep() async throws {
        let chunked: StubHeaders = ["Transfer-Encoding": "chunked"]
        let rules: [StubRule] = [
            .get("/a", .text("hello", headers: chunked)),
            .get("/304", .text("x", status: 304, headers: chunked)),
            .head("/big", .status(200, headers: ["Content-Length": "1234"])),
            .get("/end", .text("end")),
        ]
        try await withServer(rules) { server in
            let client = try server.connect()
            #expect(try client.request("HEAD /a").readHead().headers["Content-Length"] == "5")
            #expect(try client.request("GET /304").readHead().head.hasPrefix("HTTP/1.1 304"))
            #expect(try client.request("HEAD /big").readHead().headers["Content-Length"] == "1234")
            #expect(try client.request("GET /end").readResponse().head.hasPrefix("HTTP/1.1 200"))
        }
    }

    @Test func aNotModifiedAnswerHasNoFalseLength() async throws {
        let rules: [StubRule] = [.get("/a", .status(304)), .get("/b", .status(304, headers: ["Content-Length": "11"]))]
        try await withServer(rules) { server in
            let heads = try ["/a", "/b"].map { try server.connect().request("GET " + $0).readHead() }
            #expect(heads.map { $0.headers["Content-Length"] } == [nil, "11"])
            #expect(heads.allSatisfy { $0.headers["Transfer-Encoding"] == nil })
        }
    }

    /// This checks only a lower bound on the time, which holds however busy the machine is.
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

    /// libmicrohttpd resumes its oldest connection in another way than the rest, so an older one is kept open.
    @Test func aDelayedAnswerSurvivesAHalfCloseBesideAnOlderConnection() async throws {
        let rules: [StubRule] = [.get("/slow", .text("1").delayed(by: .milliseconds(50))), .get("/fast", .text("2"))]
        try await withServer(rules) { server in
            let older = try server.connect()
            #expect(try older.request("GET /fast").readResponse().text == "2")

            let client = try server.connect().request("GET /slow")
            client.finishSending()

            #expect(try client.readResponse().text == "1")
            #expect(try older.request("GET /fast").readResponse().text == "2")
        }
    }

    @Test func pipelinedRequestsAreAnsweredInOrder() async throws {
        let rules: [StubRule] = [.get("/slow", .text("1").delayed(by: .milliseconds(20))), .get("/fast", .text("2"))]
        try await withServer(rules) { server in
            let client = try server.connect().request("GET /slow").request("GET /fast")

            #expect(try client.readResponse().text == "1")
            #expect(try client.readResponse().text == "2")
        }
    }

    @Test func aSequenceGivesEachAnswerOnceUnderLoad() async throws {
        let rule = StubRule(request: "/a", responses: (0..<100).map { .text(String($0)) })
        try await withServer([rule]) { server in
            let clients = try (0..<100).map { _ in try server.connect().request("GET /a") }

            let answers = try clients.map { try $0.readResponse().text }
            #expect(Set(answers).count == 100)
        }
    }

    @Test func aMissHasItsStatusHeaderAndNearestRules() async throws {
        try await withServer([.get("/receipts", .status(200))], config: #""missStatus": 599"#) { server in
            let response = try server.fetch("GET /reciepts")

            #expect(response.status == 599)
            #expect(response.headers["Stubd-Miss"] == "1")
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
            #expect(response.status == 413)
            #expect(response.text.contains("limits.bodyBytes"))
        }
    }

    @Test func aQueryWithThousandsOfItemsIsRead() async throws {
        try await withServer([.get("/a?last=1", .text("ok"))]) { server throws in
            let manyItems = String(repeating: "x=1&", count: 2000)
            #expect(try server.fetch("GET /a?\(manyItems)last=1").text == "ok")
        }
    }

    private static let malformedRequests: [String] = [
        "",
        "\r\n\r\n",
        "GET",
        "GET  HTTP/1.1\r\n\r\n",
        "GET ? HTTP/1.1\r\n\r\n",
        "OPTIONS * HTTP/1.1\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        "CONNECT a.test:443 HTTP/1.1\r\n\r\n",
        "GET http:// HTTP/1.1\r\n\r\n",
        "GET /% HTTP/1.1\r\nHost: [\r\n\r\n",
        "GET / HTTP/1.1\r\nHost: :99999999999999999999\r\n\r\n",
        "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        "GET /?\(String(repeating: "a=1&", count: 2000)) HTTP/1.1\r\n\r\n",
        "GET \(String(repeating: "/", count: 20_000)) HTTP/1.1\r\n\r\n",
        "GET / HTTP/1.1\r\nX: \(String(repeating: "x", count: 100_000))\r\n\r\n",
        "POST /a/b HTTP/1.1\r\nContent-Length: 100000\r\n\r\n\(String(repeating: "[", count: 100_000))",
    ]

    /// Copies of a valid request, each with one byte replaced by one that often troubles a parser.
    private static var corruptedRequests: [[UInt8]] {
        let valid = "POST /a/b?c=1 HTTP/1.1\r\nHost: a.test\r\nCookie: a=1\r\nContent-Length: 7\r\n\r\n{\"a\":1}".bytes
        let replacements: [UInt8] = [0, UInt8(ascii: "\n"), UInt8(ascii: " "), UInt8(ascii: "%"), 0xFF]

        var requests: [[UInt8]] = []
        for index in valid.indices {
            for byte in replacements {
                var request = valid
                request[index] = byte
                requests.append(request)
            }
        }
        return requests
    }

    @Test func noRequestStopsTheServer() async throws {
        let requests = Self.malformedRequests.map(\.bytes) + Self.corruptedRequests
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
