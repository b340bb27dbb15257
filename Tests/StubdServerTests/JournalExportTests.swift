import StubdCore
import StubdEngine
import StubdFormats
import TestSupport
import Testing

@testable import StubdServer

@Suite struct JournalExportTests {
    @Test func anExportedJournalServesTheSameAnswers() async throws {
        let rules: [StubRule] = [
            .post("/a", .json("[1]", status: 201, headers: ["X-A": "b"])),
            .get("/png", .data([0xFF, 0], status: 200)),
            .get("/no", .failure(.forbidden)),
            .get("/drop", .failure(.connectionDrop)),
        ]
        let requests = ["POST /a?b=c%20d", "GET /png", "GET /no"]

        try await withServer(rules) { original in
            let answers = try requests.map { try original.fetch($0) }
            _ = try original.connect().request("GET /drop").readToEnd()
            _ = try original.fetch("GET /miss")

            let har = try original.admin("GET", "journal.har")
            #expect(har.json["log"]?["entries"]?.items?[3]["_failure"]?.string == "connection-drop")

            try await withServer(folder: TemporaryFolder(["stubs/saved.har": har.text])) { replay in
                let replayed = try requests.map { try replay.fetch($0) }
                #expect(replayed.map(\.status) == [201, 200, 403])
                #expect(replayed.map(\.body) == answers.map(\.body))
                #expect(replayed[0].headers["X-A"] == "b")
                #expect(try replay.connect().request("GET /drop").readToEnd().ending == .reset)

                // The miss does not become a rule.
                #expect(try replay.admin("GET", "rules").json["rules"]?.items?.count == 4)
            }
        }
    }

    @Test func binaryRequestBodiesAreToldApartAfterAnExport() async throws {
        func answer(to byte: UInt8, from server: TestServer) throws -> RawResponse {
            let head = "POST /a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1\r\n\r\n"
            return try server.connect().send(head.bytes + [byte]).readResponse()
        }
        let rules: [StubRule] = [0xFE, 0xFF].map { .when(.body(.bytes([$0])), .text("\($0)")) }

        try await withServer(rules) { original in
            _ = try [0xFE, 0xFF].map { try answer(to: $0, from: original) }
            let har = try original.admin("GET", "journal.har")

            try await withServer(folder: TemporaryFolder(["stubs/saved.har": har.text])) { replay in
                let answers = try [0xFF, 0xFE, 0xFD].map { try answer(to: $0, from: replay) }
                #expect(answers.prefix(2).map(\.text) == ["255", "254"])
                #expect(answers[2].headers["Stubd-Miss"] != nil)
            }
        }
    }

    @Test func onlyTheNewestOfManyLargeAnswersAreExported() async throws {
        let oneMegabyte = String(repeating: "x", count: 1 << 20)
        try await withServer([.get("/a", .text(oneMegabyte))]) { server in
            for _ in 0..<34 { _ = try server.fetch("GET /a") }

            let sandbox = server.stubServer.main
            let har = HARExport.json(of: sandbox.responder.journal.entries(), start: 0, context: sandbox.context)

            let hasBody = har["log"]?["entries"]?.items?.map { $0["response"]?["content"]?["text"] != nil }
            #expect(hasBody == [false, false] + Array(repeating: true, count: 32))
        }
    }
}
