import StubdCore
import TestSupport
import Testing

@Suite(.serialized) struct FailureWireTests {
    private static let body = "[" + (1...200).map(String.init).joined(separator: ",") + "]"

    /// Forces the failure, sends one request, and calls `check` with the client that is about to read the response.
    ///
    /// Afterwards it checks that the journal names the failure.
    private func withFailure(_ failure: StubFailure, _ check: (RawClient, TestServer) throws -> Void) async throws {
        try await withServer([.when("/a", .json(Self.body))]) { server in
            #expect(try server.force(failure).status == 204)

            try check(server.connect().request("GET /a?b=1"), server)

            let firstEntry = try server.admin("GET", "journal").json["entries"]?.items?.first
            #expect(firstEntry?["failure"]?.string == failure.name)
        }
    }

    struct StatusCase {
        let failure: StubFailure
        let status: Int
        var retryAfter: String?
        var challenge: String?
    }

    @Test(arguments: [
        StatusCase(failure: .badRequest, status: 400),
        StatusCase(failure: .unauthorized, status: 401, challenge: "Bearer realm=\"stubd\""),
        StatusCase(failure: .forbidden, status: 403),
        StatusCase(failure: .notFound, status: 404),
        StatusCase(failure: .serverError, status: 500),
        StatusCase(failure: .gatewayTimeout, status: 504),
        StatusCase(failure: .requestTimeout, status: 408),
        StatusCase(failure: .conflict, status: 409),
        StatusCase(failure: .rateLimited, status: 429, retryAfter: "1"),
        StatusCase(failure: .unavailable, status: 503, retryAfter: "1"),
        StatusCase(failure: .basicChallenge, status: 401, challenge: "Basic realm=\"stubd\""),
    ])
    func aStatusFailureHasAJSONBody(expected: StatusCase) async throws {
        try await withFailure(expected.failure) { client, _ in
            let response = try client.readResponse()

            #expect(response.status == expected.status)
            #expect(response.json["error"]?.string == expected.failure.name)
            #expect(response.headers["Retry-After"] == expected.retryAfter)
            #expect(response.headers["WWW-Authenticate"] == expected.challenge)
        }
    }

    struct ContentCase {
        static let htmlStart = "<!DOCTYPE html>".bytes
        static let pngSignature: [UInt8] = [0x89, 0x50, 0x4E, 0x47]
        static let gzipSignature: [UInt8] = [0x1F, 0x8B, 8]

        let failure: StubFailure
        var status = 200
        let type: String
        var encoding: String?
        let bodyStart: [UInt8]
    }

    @Test(arguments: [
        ContentCase(failure: .badGateway, status: 502, type: "text/html", bodyStart: ContentCase.htmlStart),
        ContentCase(failure: .captivePortal, type: "text/html", bodyStart: ContentCase.htmlStart),
        ContentCase(failure: .wrongContentType, type: "image/png", bodyStart: ContentCase.pngSignature),
        ContentCase(
            failure: .corruptGzip, type: "application/json", encoding: "gzip", bodyStart: ContentCase.gzipSignature),
        ContentCase(failure: .malformedJSON, type: "application/json", bodyStart: "[1,2,3".bytes),
        ContentCase(failure: .emptyBody, type: "application/json", bodyStart: []),
    ])
    func spoiledContentIsWellFramed(expected: ContentCase) async throws {
        try await withFailure(expected.failure) { client, _ in
            let response = try client.readResponse()

            #expect(response.status == expected.status)
            #expect(MediaType.essence(response.headers["Content-Type"]) == expected.type)
            #expect(response.headers["Content-Encoding"] == expected.encoding)
            #expect(response.body.starts(with: expected.bodyStart))
            #expect(response.body.isEmpty == expected.bodyStart.isEmpty)
            #expect(response.json.isNull)

            // A second response on the same connection can be read only if the first was framed correctly.
            #expect(try client.request("GET /a").readResponse().body == response.body)
        }
    }

    struct EndingCase {
        let failure: StubFailure
        let ending: RawClient.Ending
    }

    @Test(arguments: [
        EndingCase(failure: .connectionDrop, ending: .reset),
        EndingCase(failure: .emptyReply, ending: .close),
    ])
    func aDropEndsTheSameWayEveryTime(expected: EndingCase) async throws {
        try await withFailure(expected.failure) { _, server in
            for attempt in 0..<200 {
                // Most uploads have no byte or one. Every 50th is large enough to race the drop.
                let uploadSize = attempt % 50 == 0 ? 2_000_000 : attempt % 2
                let upload = String(repeating: "x", count: uploadSize)

                let end = try server.connect().request("POST /a", body: upload).readToEnd()

                try #require(end.bytes.isEmpty)
                try #require(end.ending == expected.ending)
            }
        }
    }

    @Test(
        arguments: [
            EndingCase(failure: .truncatedBody, ending: .close), EndingCase(failure: .midBodyDrop, ending: .reset),
        ],
        [1, 1000, 3_000_001])
    func aCutBodyDeliversItsWholeHalf(expected: EndingCase, size: Int) async throws {
        let body = String(repeating: "x", count: size)
        try await withServer([.get("/a", .text(body).failing(with: expected.failure))]) { server in
            let client = try server.connect().request("GET /a")
            #expect(try client.readHead().headers["Content-Length"] == String(size))

            let end = try client.readToEnd()
            #expect(end.bytes.count == size / 2)
            #expect(end.ending == expected.ending)
        }
    }

    @Test(arguments: [StubFailure.timeout, .stalledBody])
    func aStallLastsUntilTheClientLeaves(failure: StubFailure) async throws {
        try await withFailure(failure) { client, server in
            if failure == .stalledBody {
                let firstHalf = Array(Self.body.bytes.prefix(Self.body.count / 2))
                #expect(try client.readHead().headers["Content-Length"] == String(Self.body.count))
                #expect(try client.read(firstHalf.count) == firstHalf)
            }
            try server.waitForRequests(1)
            #expect(client.isSilent)

            client.finishSending()
            #expect(try client.readToEnd().bytes.isEmpty)
        }
    }

    @Test func garbageIsNotHTTP() async throws {
        try await withFailure(.garbage) { client, _ in
            let end = try client.readToEnd()

            #expect(!end.bytes.isEmpty)
            #expect(!end.bytes.starts(with: "HTTP".utf8))
            #expect(end.ending == .close)
        }
    }

    @Test func aBadChunkFollowsAGoodOne() async throws {
        try await withFailure(.badChunk) { client, _ in
            let head = try client.readHead()
            #expect(head.status == 200)
            #expect(head.headers["Transfer-Encoding"] == "chunked")
            #expect(head.headers["Content-Length"] == nil)

            let lines = try client.readToEnd().bytes.lossyText.split(separator: "\r\n")
            try #require(lines.count >= 3)
            let firstSize = Int(lines[0], radix: 16)
            let firstChunk = lines[1]
            let secondSize = Int(lines[2], radix: 16)
            #expect(firstSize == firstChunk.count)
            #expect(Self.body.hasPrefix(firstChunk))
            #expect(secondSize == nil)
        }
    }

    @Test func truncatedHeadersHaveNoBlankLine() async throws {
        try await withFailure(.truncatedHeaders) { client, _ in
            let end = try client.readToEnd()

            #expect(end.bytes.starts(with: "HTTP/1.1 200".utf8))
            #expect(!end.bytes.lossyText.contains("\r\n\r\n"))
            #expect(end.ending == .close)
        }
    }

    @Test func aRedirectLoopPointsAtItself() async throws {
        try await withFailure(.redirectLoop) { client, _ in
            let response = try client.readResponse()

            #expect(response.status == 307)
            #expect(response.headers["Location"] == "/a?b=1")
        }
    }

    @Test func anImageIsSwappedForJSON() async throws {
        let image = StubResponse.data([1], headers: ["Content-Type": "image/png"])
        try await withServer([.get("/a", image.failing(with: .wrongContentType))]) { server in
            let response = try server.fetch("GET /a")

            #expect(response.headers["Content-Type"] == "application/json")
            #expect(!response.json.isNull)
        }
    }

    @Test func aDropInASequenceResetsAKeptAliveConnection() async throws {
        try await withServer([.get("/a", .text("1"), .failure(.connectionDrop), .text("3"))]) { server in
            let client = try server.connect()
            #expect(try client.request("GET /a").readResponse().text == "1")

            let end = try client.request("GET /a").readToEnd()
            #expect(end.bytes.isEmpty)
            #expect(end.ending == .reset)

            #expect(try server.fetch("GET /a").text == "3")

            let entries = try #require(server.admin("GET", "journal").json["entries"]?.items)
            #expect(entries.map { $0["status"]?.text } == ["200", "null", "200"])
            let connections = entries.compactMap { $0["connection"]?.int }
            #expect(connections[0] == connections[1])
            #expect(connections[1] != connections[2])
        }
    }
}
