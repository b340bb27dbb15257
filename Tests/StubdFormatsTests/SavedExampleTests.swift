import StubdCore
import StubdFormats
import TestSupport
import Testing

/// DVR cassettes, Postman collections, HAR files with encoded bodies, and the formats that are refused by name.
@Suite struct SavedExampleTests {
    @Test func aCassetteAnswersItsOwnRequests() throws {
        let served = try Served([
            "a.json": """
            {"name": "a", "interactions": [
              {"recorded_at": 1434688721.4,
               "request": {"method": "POST", "url": "https://a.test/a", "body": {"q": 1},
                           "headers": {"Content-Type": "application/json"}},
               "response": {"status": 201, "headers": {"Content-Type": "application/json"}, "body": {"n": 1}}},
              {"request": {"url": "https://a.test/b"},
               "response": {"status": 200, "headers": {"Content-Type": "image/png"}, "body": "/wA="}}]}
            """
        ])

        #expect(served.text("POST /a", body: #"{"q": 1}"#) == #"{"n":1}"#)
        #expect(served.text("POST /a", body: #"{"q": 2}"#) == nil)
        #expect(served.reply("GET /b")?.body.bytesInMemory == [0xFF, 0])
    }

    // MARK: Postman

    private func collection(_ examples: String...) throws -> Served {
        try Served([
            "a.json": """
            {"info": {"_postman_id": "1"}, "variable": [{"key": "base", "value": "https://a.test/v2/"}],
             "item": [{"item": [{"request": "/", "response": [\(examples.joined(separator: ","))]},
                                {"name": "bare", "request": "{{base}}/bare"}]}]}
            """
        ])
    }

    private func example(_ url: String, _ name: String, code: Int = 200, request: String = "") -> String {
        """
        {"name": "\(name)", "code": \(code), "body": "\(name)", "header": [{"key": "Link", "value": "{{base}}"}],
         "originalRequest": {"url": "\(url)"\(request)}}
        """
    }

    @Test func aRequestGetsTheNearestExample() throws {
        let served = try collection(
            example("{{base}}/pets/:id?full=no", "gone", code: 404), example("{{base}}/pets/:id", "pet"))

        #expect(["7", "7?full=no"].map { served.text("GET /v2/pets/" + $0) } == ["pet", "gone"])
        #expect(served.text("GET /v2/pets/7", ["x-mock-response-code": "404"]) == "gone")
        #expect(served.text("GET /v2/pets/7?full=no", ["x-mock-response-name": "pet"]) == "pet")
        #expect(served.reply("GET /v2/pets/7")?.headers["Link"] == "https://a.test/v2/")
        #expect(served.warnings.map { $0.contains(#""bare" has no saved example"#) } == [true])
    }

    @Test func aVariableStandsForJustItsPartOfTheURL() throws {
        let served = try collection(example("{{url}}jobs/{{id}}:stop", "stop"), example("{{url}}/jobs/{{id}}:go", "go"))
        #expect(["7:stop", "7:go", "7"].map { served.text("GET /jobs/" + $0) } == ["stop", "go", nil])
    }

    @Test func examplesAreToldApartByTheirBodies() throws {
        func post(_ raw: String) -> String { #", "method": "POST", "body": {"mode": "raw", "raw": "\#(raw)"}"# }
        let served = try collection(
            example("/a", "one", request: post(#"{\"n\": 1}"#)),
            example("/a", "two", request: post(#"{\"n\": 2} // b"#)))

        #expect([2, 1].map { served.text("POST /a", body: #"{"n":\#($0)}"#) } == ["two", "one"])

        let soap = try collection(
            example("/a", "one", request: post("<a>1</a>")), example("/a", "two", request: post("<a>2</a>")))
        #expect([2, 1].map { soap.text("POST /a", body: "<a>\($0)</a>") } == ["two", "one"])
    }

    // MARK: HAR

    private func entry(_ content: String, time: String = "10:00:00Z", encoding: String = "gzip") -> String {
        """
        {"startedDateTime": "2026-03-01T\(time)", "request": {"method": "GET", "url": "https://a.test/a"},
         "response": {"status": 200, "headers": [{"name": "Content-Encoding", "value": "\(encoding)"},
                                                 {"name": "Content-Type", "value": "application/json"}],
                      "content": {\(content)}}}
        """
    }

    @Test(arguments: [
        #""encoding": "base64", "text": "H4sIAAAAAAACA6tWSlSyMqwFAK+sG1YHAAAA""#,
        #""encoding": "base64", "text": "[\"H4sIAAAAAAACAw==\",\"q1ZKVLIyrAUAr6wbVgcAAAA=\"]""#,
        #""text": "[\"1f8b0800000000000203\",\"ab564a54b232ac0500afac1b5607000000\"]""#, #""text": "{\"a\":1}""#,
    ])
    func aBodyThatWasSavedCompressedIsServedUnpacked(content: String) throws {
        let served = try Served(["a.har": #"{"log": {"entries": [\#(entry(content))]}}"#])

        #expect(served.text("GET /a") == #"{"a":1}"#)
        #expect(served.reply("GET /a")?.headers["Content-Encoding"] == nil)
    }

    /// Where Brotli's library is not installed, the client is left to unpack the body.
    @Test func aBrotliBodyIsUnpackedOrKeepsItsEncoding() throws {
        let content = #""encoding": "base64", "text": "CwOAeyJhIjoxfQM=""#
        let har = #"{"log": {"entries": [\#(entry(content, encoding: "br"))]}}"#
        let reply = try #require(try Served(["a.har": har]).reply("GET /a"))

        let isUnpacked = reply.body.bytesInMemory == #"{"a":1}"#.bytes
        #expect(reply.headers["Content-Encoding"] == (isUnpacked ? nil : "br"))
    }

    @Test func entriesCountInTheOrderOfTheirTimes() throws {
        let entries = [entry(#""text": "late""#), entry(#""text": "early""#, time: "10:30:00.500+01:00")]
        let served = try Served(["a.har": #"{"log": {"entries": [\#(entries.joined(separator: ","))]}}"#])
        #expect([served.text("GET /a"), served.text("GET /a")] == ["early", "late"])
    }

    // MARK: Refusals

    @Test func yamlThatIsNoSpecIsNotBlamedForBeingBadJSON() {
        let error = #expect(throws: StubError.self) { try Served(["a.yaml": "paths: {}"], path: "a.yaml") }
        #expect(error?.description.contains("this YAML has no line such as") == true)
    }

    @Test(arguments: [
        ("a.json", #"{"lastMigration": 32, "routes": []}"#, "Mockoon"),
        ("a.json", #"{"consumer": {"name": "a"}, "provider": {"name": "b"}, "interactions": []}"#, "Pact"),
        ("a.yml", "---\nhttp_interactions:\n- request:\n    method: get\n", "VCR"),
        ("a.yml", "\n-\n    request:\n        method: GET\n", "VCR"),
        ("a.json", #"[{"request": {"url": "http://a.test"}, "response": {"status_code": 200}}]"#, "VCR"),
        ("a.json", #"{"values": [], "_postman_variable_scope": "environment"}"#, "Postman environment"),
    ])
    func anotherToolsFileIsRefusedByName(name: String, content: String, tool: String) throws {
        let files = [name: content, "b.stubs.json": #"{"rules": [{"request": "/a", "response": {}}]}"#]

        let inFolder = try Served(files)
        #expect(inFolder.warnings.map { $0.contains("this is a \(tool)") } == [true])
        #expect(inFolder.errors == [])

        let error = #expect(throws: StubError.self) { try Served(files, path: name) }
        #expect(error?.description.contains("this is a \(tool)") == true)
    }
}
