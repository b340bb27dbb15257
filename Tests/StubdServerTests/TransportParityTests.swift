import StubdCore
import TestSupport
import Testing

/// Sends the same bytes to both transports, and compares everything that comes back except the time in `Date`.
@Suite(.serialized) struct TransportParityTests {
    private typealias Received = (bytes: [UInt8], ending: RawClient.Ending)

    /// What one transport sent, how it ended the connection, and what it put in the journal.
    private struct Transcript: Equatable {
        let text: String
        let ending: RawClient.Ending
        let journal: [String]
    }

    /// Each exchange ends with this request. It shows whether the connection was kept, and is still in step.
    private static let lastRequest = "GET /text HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"

    private static let rules: [StubRule] = [
        .when("/text", .text("hello")),
        .when("/json", .json("[" + (1...200).map(String.init).joined(separator: ",") + "]")),
        .when("/echo", .text("{{request.url}} {{request.headers.A}} {{request.body}}").templated()),
        .when("/status/{code}", StubResponse.text("x").changed { $0.templating = statusFromPath }),
        .when(
            "/headers", .text("x", headers: ["B": "1", "Empty": "", "b": "2", "Date": "now", "Content-Length": "1"])),
        .when("/closing", .text("x", headers: ["A": "1", "Connection": "upgrade, Close"])),
        .when("/kept", .text("x", headers: ["Connection": "keep-alive"])),
        .when("/chunked", .text("more than sixteen bytes", headers: ["transfer-encoding": "Chunked", "Z": "1"])),
        .when("/pieces", .pieces(["abcdefghijklm", "n"], interval: .milliseconds(5))),
        .when("/events", .events(["a", "b"])),
        .when("/slow", .text("hello").delayed(by: .milliseconds(5)).dribbled(in: 2, over: .milliseconds(5))),
        .head("/sized", .status(200, headers: ["Content-Length": "1234"])),
    ]

    private static var statusFromPath: StubResponse.Templating {
        var templating = StubResponse.Templating()
        templating.status = "{{request.path.code}}"
        return templating
    }

    @Test(
        arguments: ["GET", "HEAD"],
        [
            "/text", "/headers", "/closing", "/kept", "/chunked", "/pieces", "/events", "/slow", "/sized",
            "/miss",
        ])
    func aResponseIsTheSame(method: String, path: String) throws {
        try expectSameTranscripts(of: "\(method) \(path) HTTP/1.1\r\nHost: localhost\r\n\r\n")
    }

    @Test func aLargeBodyIsTheSame() throws {
        let transcripts = try transcripts { server in
            _ = try server.stubServer.add([.get("/large", .text(String(repeating: "x", count: 300_000)))], to: nil)
            return try server.connect().request("GET /large").send(Self.lastRequest.bytes).readToEnd()
        }
        #expect(transcripts.native == transcripts.portable)
        #expect(transcripts.native.text.utf8.count > 300_000)
    }

    @Test func everyStatusIsTheSame() throws {
        let statuses = Array(200...599) + [999]
        try expectSameTranscripts(of: statuses.map { "GET /status/\($0) HTTP/1.1\r\n\r\n" }.joined())
    }

    @Test(arguments: [
        "GET /text HTTP/1.0\r\n\r\n",
        "GET /pieces HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
        "GET /text HTTP/1.1\r\nConnection: x, close\r\n\r\n",
        "\r\nGET /echo?a=%zz+b&c HTTP/1.1\nA:\t é \n\n",
        "GET /echo?a b HTTP/1.1\r\n\r\n",
        "GET http://a.test/echo HTTP/1.1\r\nHost: b.test\r\n\r\n",
        "OPTIONS * HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET /text HTTP/1.1\r\nOrigin: http://app.test\r\n\r\n",
        "CONNECT a.test:80 HTTP/1.1\r\n\r\nGET /echo HTTP/1.1\r\n\r\n",
        "POST /echo HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc",
        "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n",
        "POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\nabc",
        "POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 41\r\n\r\n",
        "POST /echo HTTP/1.1\r\nContent-Length: 41\r\n\r\n\(String(repeating: "x", count: 41))",
        "GET /text HTTP/1.1\r\nA: \(String(repeating: "x", count: 2000))\r\n\r\n",
    ])
    func aRequestIsReadTheSame(request: String) throws {
        try expectSameTranscripts(of: request)
    }

    /// A failure that closes the port has no bytes to compare.
    @Test(
        arguments: StubFailure.builtIn.filter { $0.badCertificate == nil && !$0.closesPort }, ["/json", "/pieces"])
    func aFailureIsTheSame(failure: StubFailure, path: String) throws {
        let request = "GET \(path) HTTP/1.1\r\nHost: localhost\r\nOrigin: http://app.test\r\nConnection: close\r\n\r\n"

        let transcripts = try transcripts { server in
            try server.force(failure)
            let client = try server.connect().send(request.bytes)
            guard failure.stalls else { return try client.readToEnd() }

            try server.waitForRequests(1)
            return try readStall(from: client, sendsHalfOfBody: failure == .stalledBody)
        }

        #expect(transcripts.native == transcripts.portable)
        #expect(transcripts.native.journal.count == 1)
    }

    /// Reads what comes before a stall, and then ends the stall by leaving.
    ///
    /// Leaving any sooner would cut the reply short.
    private func readStall(from client: RawClient, sendsHalfOfBody: Bool) throws -> Received {
        var bytes: [UInt8] = []
        if sendsHalfOfBody {
            let response = try client.readHead()
            let length = Int(response.headers["Content-Length"] ?? "") ?? 0
            bytes += response.head.bytes
            bytes += try client.read(length / 2)
        }

        client.finishSending()
        let end = try client.readToEnd()
        return (bytes: bytes + end.bytes, ending: end.ending)
    }

    private func expectSameTranscripts(of requests: String) throws {
        let transcripts = try transcripts { server in
            try server.connect().send((requests + Self.lastRequest).bytes).readToEnd()
        }
        #expect(transcripts.native == transcripts.portable)
        #expect(transcripts.native.text.hasPrefix("HTTP/1.1 "))
    }

    /// Runs `exchange` against a new server on each transport.
    private func transcripts(_ exchange: (TestServer) throws -> Received) throws -> (
        native: Transcript, portable: Transcript
    ) {
        let native = try transcript(on: .native, exchange)
        let portable = try transcript(on: .portable, exchange)
        return (native: native, portable: portable)
    }

    private func transcript(on kind: TransportKind, _ exchange: (TestServer) throws -> Received) throws -> Transcript {
        let config = #""cors": "http://app.test", "limits": {"bodyBytes": 40, "headerBytes": 1000}"#
        let server = try TestServer(Self.rules, config: config, on: kind.transport)
        defer { withExtendedLifetime(server) {} }

        let received = try exchange(server)
        let journal = try server.stubServer.journal(of: nil).entries.map {
            "\($0.method) \($0.host) \($0.target) \($0.headers) \($0.body) \($0.status ?? 0) \($0.rule ?? "")"
        }

        // Decoding as Latin-1 gives each byte a character of its own, and still shows the text when the test fails.
        let text = String(String.UnicodeScalarView(received.bytes.map { Unicode.Scalar($0) }))
        let withoutTime = text.replacing(/Date: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT/, with: "Date: TIME")
        return Transcript(text: withoutTime, ending: received.ending, journal: journal)
    }
}
