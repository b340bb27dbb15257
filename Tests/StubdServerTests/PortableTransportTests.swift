import StubdCore
import StubdPortable
import TestSupport
import Testing

/// What only the portable transport does. The other suites run on it too, under `make test-portable`.
@Suite struct PortableTransportTests {
    private let rules: [StubRule] = [.get("/a", .text("ok"))]

    @Test(arguments: ["", "CONNECT a.test:443 HTTP/1.1\r\n\r\n"])
    func aTLSClientIsToldToUseTheDaemon(tunnel: String) async throws {
        let startOfClientHello: [UInt8] = [0x16, 3, 1, 0, 4, 1, 0, 0, 0]
        try await withServer(rules, on: PortableTransport.self) { server in
            let client = try server.connect().send(tunnel.bytes + startOfClientHello)
            #expect(try client.readToEnd().bytes.lossyText.contains("start a daemon with `stubd`"))

            let journal = try server.stubServer.journal(of: nil)
            #expect(journal.misses == 1)
            #expect(journal.entries.first?.miss?.reason.contains("STUBD_ADMIN_URL") == true)
        }
    }

    struct MalformedCase {
        let request: String
        let status: Int
        let reason: String
    }

    @Test(arguments: [
        MalformedCase(request: "GET /a\r\n\r\n", status: 400, reason: "GET /path HTTP/1.1"),
        MalformedCase(request: "GET /a HTTP/2.0\r\n\r\n", status: 505, reason: "HTTP/2.0"),
        MalformedCase(
            request: "GET /a HTTP/1.1\r\nA: " + String(repeating: "x", count: 33_000), status: 431,
            reason: "limits.headerBytes"),
        MalformedCase(
            request: "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", status: 400, reason: "\"zz\""),
    ])
    func aMalformedRequestGetsItsReasonAndAClose(malformed: MalformedCase) async throws {
        try await withServer(rules, on: PortableTransport.self) { server in
            let client = try server.connect().send(malformed.request.bytes)

            let response = try client.readResponse()
            #expect(response.status == malformed.status)
            #expect(response.text.contains(malformed.reason))
            #expect(try client.readToEnd().bytes.isEmpty)
            #expect(try server.fetch("GET /a").text == "ok")
        }
    }

    @Test func aClientOfHTTP2IsToldToUseTheDaemon() async throws {
        try await withServer(rules, on: PortableTransport.self) { server in
            let client = try RawHTTP2Client(port: server.port)

            let goAway = try client.readFrame(ofKind: RawHTTP2Client.goAway)
            #expect(goAway.payload.lossyText.contains("start a daemon"))
            #expect(try server.admin("GET", "journal").json["misses"]?.int == 1)
        }
    }

    @Test func aClientThatDoesNotReadHoldsUpNoOther() async throws {
        let body = String(repeating: "x", count: 20_000_000)
        try await withServer(rules, on: PortableTransport.self) { server in
            _ = try server.stubServer.add([.get("/large", .text(body))], to: nil)
            let slow = try server.connect().request("GET /large")
            #expect(try slow.readHead().status == 200)

            #expect(try server.fetch("GET /a").text == "ok")
            #expect(try slow.read(body.utf8.count).count == body.utf8.count)
        }
    }
}
