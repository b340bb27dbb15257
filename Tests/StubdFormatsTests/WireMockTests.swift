import StubdCore
import StubdEngine
import StubdFormats
import StubdRecording
import TestSupport
import Testing

@Suite struct WireMockTests {
    /// Serves `files`, and the mappings in `mappings/a.json`, each on a line of its own from line 2.
    private func served(_ mappings: String..., files: [String: String] = [:], global: Bool = false) throws -> Served {
        var files = files
        files["mappings/a.json"] = "{\"mappings\": [\n" + mappings.joined(separator: ",\n") + "]}"
        return try Served(files, options: FormatOptions(context: .tested, wireMockGlobalTemplating: global))
    }

    struct URLCase {
        /// The members of a mapping's `"request"`.
        let request: String
        /// A request line that the mapping matches.
        let hit: String
        /// A request line that it does not match.
        let miss: String
    }

    @Test(arguments: [
        URLCase(request: #""url": "/a?b=1&c=2""#, hit: "GET /a?b=1&c=2", miss: "GET /a?c=2&b=1"),
        URLCase(request: #""url": "/a""#, hit: "PUT /a?", miss: "GET /%61"),
        URLCase(request: #""urlPattern": "/a\\?b=[\\w-.]+""#, hit: "GET /a?b=x.y", miss: "GET /a"),
        URLCase(request: #""urlPath": "/a%20b""#, hit: "GET /a%20b?q", miss: "GET /a%20b/"),
        URLCase(request: #""urlPathPattern": "/a/.+""#, hit: "GET /a/b/c?q", miss: "GET /x/a/b"),
        URLCase(request: #""method": "GET""#, hit: "GET /", miss: "HEAD /"),
        URLCase(request: #""method": "GET_OR_HEAD""#, hit: "HEAD /", miss: "POST /"),
        URLCase(request: #""urlPathTemplate": "/a/**""#, hit: "GET /a/b/c", miss: "GET /a"),
        URLCase(
            request: #""urlPathTemplate": "/u/{id}", "pathParameters": {"id": {"matches": "\\d+"}}"#, hit: "GET /u/12",
            miss: "GET /u/x"),
        URLCase(
            request: #""queryParameters": {"q": {"equalTo": "a b", "caseInsensitive": true}}"#, hit: "GET /?q=x&q=A+B",
            miss: "GET /?Q=a+b"),
        URLCase(request: #""queryParameters": {"q": {"doesNotMatch": "a+"}}"#, hit: "GET /", miss: "GET /?q=aa"),
        URLCase(request: #""queryParameters": {"q": {"absent": true}}"#, hit: "GET /", miss: "GET /?q"),
        URLCase(
            request: #""queryParameters": {"q": {"and": [{"contains": "a"}, {"contains": "b"}]}}"#, hit: "GET /?q=ba",
            miss: "GET /?q=a&q=b"),
        URLCase(
            request: #""queryParameters": {"q": {"or": [{"absent": true}, {"equalTo": "a"}]}}"#, hit: "GET /",
            miss: "GET /?q=b"),
        URLCase(
            request: #""queryParameters": {"q": {"hasExactly": [{"equalTo": "a"}, {"equalTo": "b"}]}}"#,
            hit: "GET /?q=b&q=a", miss: "GET /?q=b&q=a&q=c"),
        URLCase(
            request: #""queryParameters": {"q": {"hasExactly": [{"contains": "a"}, {"contains": "b"}]}}"#,
            hit: "GET /?q=ab&q=c", miss: "GET /?q=ab"),
        URLCase(
            request: #""queryParameters": {"q": {"includes": [{"equalTo": "a"}, {"equalTo": "b"}]}}"#,
            hit: "GET /?q=b&q=a&q=c", miss: "GET /?q=a"),
        URLCase(
            request: #""host": {"equalTo": "a.test"}, "port": 81"#, hit: "GET http://a.test:81/",
            miss: "GET http://localhost:81/"),
    ])
    func theURLIsMatchedAsWireMockDoes(_ example: URLCase) throws {
        let served = try served("{\"request\": {\(example.request)}}")
        #expect(served.reply(example.hit)?.status == 200)
        #expect(served.reply(example.miss) == nil)
    }

    struct BodyCase {
        let pattern: String
        /// A body that the pattern matches.
        let hit: String
        /// A body that it does not match.
        let miss: String
    }

    @Test(arguments: [
        BodyCase(pattern: #"{"matches": ".*"}"#, hit: "a\nb", miss: ""),
        BodyCase(pattern: #"{"doesNotContain": "a"}"#, hit: "", miss: "ba"),
        BodyCase(pattern: #"{"binaryEqualTo": "aGk="}"#, hit: "hi", miss: "ho"),
        BodyCase(
            pattern: #"{"equalToJson": "{\"a\": [1, 2]}", "ignoreArrayOrder": true}"#, hit: #"{"a": [2, 1]}"#,
            miss: #"{"a": [2, 1], "b": 0}"#),
        BodyCase(
            pattern:
                #"{"equalToJson": {"a": "${json-unit.any-number}", "b": "${json-unit.ignore-element}", "c": "${any}"}}"#,
            hit: #"{"a": 1, "c": "${any}"}"#, miss: #"{"a": 1, "c": 2}"#),
        BodyCase(
            pattern: #"{"matchesJsonPath": "$.a[?(@.b == 'x')]"}"#, hit: #"{"a": [{"b": "x"}]}"#,
            miss: #"{"a": [{"b": "y"}]}"#),
        BodyCase(
            pattern: #"{"matchesJsonPath": {"expression": "$..b", "contains": "x"}}"#, hit: #"{"a": {"b": "axe"}}"#,
            miss: #"{"a": "x"}"#),
    ])
    func bodyPatternsAreMatched(_ example: BodyCase) throws {
        let served = try served("{\"request\": {\"bodyPatterns\": [\(example.pattern)]}}")
        #expect(served.reply("POST /", body: example.hit) != nil)
        #expect(served.reply("POST /", body: example.miss) == nil)
    }

    @Test func headersCookiesFormsAndCredentialsAreEachRequired() throws {
        let served = try served(
            #"""
            {"request": {"headers": {"x-a": {"equalTo": "1"}}, "cookies": {"c": {"contains": "d"}},
             "formParameters": {"f": {"equalTo": "g h"}}, "basicAuthCredentials": {"username": "u", "password": "p"}}}
            """#)
        let headers: StubHeaders = ["X-A": "1", "Cookie": "b=1; c=odd", "Authorization": "Basic dTpw"]
        #expect(served.reply("POST /", headers, body: "f=g+h") != nil)
        #expect(served.reply("POST /", headers, body: "f=g") == nil)

        for (name, _) in headers {
            var fewer = headers
            fewer[name] = nil
            #expect(served.reply("POST /", fewer, body: "f=g+h") == nil, "without \(name)")
        }
    }

    @Test func theLowestPriorityWinsAndThenTheLastLoaded() throws {
        let served = try served(
            #"{"priority": 1, "request": {"url": "/first"}, "response": {"body": "priority"}}"#,
            #"{"request": {"method": "GET", "url": "/exact"}, "response": {"body": "specific"}}"#,
            #"{"response": {"body": "later"}}"#,
            files: ["mappings/sub/b.json": #"{"request": {"urlPattern": "/f.*"}, "response": {"body": "later file"}}"#])

        #expect(served.text("GET /first") == "priority")
        #expect(served.text("GET /exact") == "later")
        #expect(served.text("GET /far") == "later file")
    }

    @Test func aScenarioStartsInStartedAndCanReturnToIt() throws {
        let served = try served(
            #"{"scenarioName": "s", "requiredScenarioState": "Started", "newScenarioState": "b", "response": {"body": "1"}}"#,
            #"{"scenarioName": "s", "requiredScenarioState": "b", "newScenarioState": "Started", "response": {"body": "2"}}"#
        )
        let bodies = (0..<3).map { _ in served.text("GET /") }
        #expect(bodies == ["1", "2", "1"])
    }

    @Test func noContentTypeIsAddedAndStaleFramingIsDropped() throws {
        let served = try served(
            #"{"request": {"url": "/j"}, "response": {"status": "201", "jsonBody": {"b": 1, "a": 2}}}"#,
            #"{"request": {"url": "/f"}, "response": {"bodyFileName": "x/f.json", "headers": {"A": ["1", "2"], "Transfer-Encoding": "chunked", "Content-Length": "1"}}}"#,
            #"{"request": {"url": "/b"}, "response": {"base64Body": "/wA="}}"#, files: ["__files/x/f.json": "{ }"])

        let json = try #require(served.reply("GET /j"))
        #expect(json.status == 201)
        #expect(json.headers.isEmpty)
        #expect(json.body.bytesInMemory.lossyText == #"{"b":1,"a":2}"#)
        #expect(served.reply("GET /f")?.headers == ["A": "1", "A": "2", "Accept-Ranges": "bytes"])
        #expect(served.text("GET /f") == "{ }")
        #expect(served.reply("GET /b")?.body.bytesInMemory == [0xFF, 0])
        #expect(served.warnings == [])
    }

    @Test(arguments: [false, true])
    func aResponseIsATemplateOnlyIfItAsksOrTemplatingIsGlobal(global: Bool) throws {
        let served = try served(
            #"{"request": {"url": "/plain"}, "response": {"body": "{{request.method}}"}}"#,
            #"""
            {"request": {"urlPathTemplate": "/u/{id}"}, "response": {"bodyFileName": "u/{{request.path.id}}.json",
             "transformers": ["response-template"], "transformerParameters": {"p": "<q>"}}}
            """#, files: ["__files/u/1.json": "{{parameters.p}}", "__files/secret.json": "no"], global: global)
        #expect(served.text("GET /plain") == (global ? "GET" : "{{request.method}}"))
        #expect(served.text("GET /u/1") == "<q>")
        #expect(served.reply("GET /u/2") == nil)
        #expect(served.reply("GET /u/..%2Fsecret") == nil)
    }

    @Test func delaysAddUpAndABodyDribbles() throws {
        let served = try served(
            #"""
            {"response": {"body": "abcd", "fixedDelayMilliseconds": 1000, "chunkedDribbleDelay": {"numberOfChunks": 2, "totalDuration": 600},
             "delayDistribution": {"type": "uniform", "lower": 100, "upper": 200}}}
            """#)
        let reply = try #require(served.reply("GET /"))
        #expect((Duration.milliseconds(1100) ... .milliseconds(1200)).contains(reply.delay))
        #expect(reply.body.schedule.map(\.due) == [.milliseconds(300), .milliseconds(600)])
    }

    struct FaultCase {
        let fault: String
        let failure: String
    }

    @Test(arguments: [
        FaultCase(fault: "CONNECTION_RESET_BY_PEER", failure: "connection-drop"),
        FaultCase(fault: "EMPTY_RESPONSE", failure: "empty-reply"),
        FaultCase(fault: "MALFORMED_RESPONSE_CHUNK", failure: "bad-chunk"),
        FaultCase(fault: "RANDOM_DATA_THEN_CLOSE", failure: "garbage"),
    ])
    func aFaultIsAFailure(_ example: FaultCase) throws {
        let files = try RuleExport(served("{\"response\": {\"fault\": \"\(example.fault)\"}}").setup.files).files
        #expect(files[0].content.lossyText.contains("\"failure\": \"\(example.failure)\""))
    }

    @Test func theLooseJSONThatWireMockAcceptsIsRead() throws {
        let served = try Served([
            "mappings/a.json": "// note\n{'request': {\"url\": \"/x\", /* again */ \"url\": \"/a\"}, \"name\": null} }"
        ])
        #expect(served.reply("GET /a") != nil)
        #expect(served.reply("GET /x") == nil)
        #expect(
            served.warnings == [
                "mappings/a.json:2:39: warning: the key \"url\" stands twice; keep one",
                "mappings/a.json:2:67: warning: the text from here on is not read; remove it",
            ])
    }

    struct UnsupportedCase {
        let mapping: String
        /// What the warning names.
        let feature: String
    }

    @Test(arguments: [
        UnsupportedCase(
            mapping: #"{"request": {"bodyPatterns": [{"not": {"matchesJsonSchema": "{}"}}]}}"#,
            feature: "matchesJsonSchema"),
        UnsupportedCase(mapping: #"{"response": {"proxyBaseUrl": "http://a.test"}}"#, feature: "proxyBaseUrl"),
        UnsupportedCase(mapping: #"{"postServeActions": [{"name": "webhook"}]}"#, feature: "postServeActions"),
        UnsupportedCase(
            mapping: #"{"response": {"body": "{{systemValue key='A'}}", "transformers": ["response-template"]}}"#,
            feature: "systemValue"),
    ])
    func whatIsNotSupportedIsLeftOutWithAWarning(_ example: UnsupportedCase) throws {
        let served = try served(#"{"request": {"url": "/ok"}, "response": {"body": "ok"}}"#, example.mapping)
        #expect(served.text("GET /ok") == "ok")
        #expect(served.reply("POST /other", body: "<a/>") == nil)
        #expect(served.setup.leftOut == 1)
        #expect(served.errors == [])
        #expect(served.warnings.count == 1)

        let warning = try #require(served.warnings.first)
        #expect(warning.hasPrefix("mappings/a.json:3:"))
        #expect(warning.contains(example.feature))
        #expect(warning.hasSuffix("is left out"))
    }

    struct InvalidFileCase {
        let text: String
        /// A part of the error.
        let message: String
    }

    @Test(arguments: [
        InvalidFileCase(text: #"{"request": {"urlPaht": "/a"}}"#, message: #"did you mean "urlPath"?"#),
        InvalidFileCase(text: #"{"request": {"urlPattern": "/a/{id}"}}"#, message: "bad regex"),
        InvalidFileCase(text: #"{"id": "1"}"#, message: "must be a UUID"),
        InvalidFileCase(text: #"{"request": {"headers": {"a": {"equalTo": 1}}}}"#, message: "must be a string"),
        InvalidFileCase(text: #"{"request": {"headers": {"a": "b"}}}"#, message: "expected a matcher"),
        InvalidFileCase(text: "", message: "the text ends here"),
        InvalidFileCase(text: "[]", message: "expected a mapping"),
    ])
    func anInvalidFileGetsAnErrorAndTheRestLoads(_ example: InvalidFileCase) throws {
        let served = try served(#"{"request": {"url": "/ok"}}"#, files: ["mappings/bad.json": example.text])

        #expect(served.errors.count == 1)
        let error = try #require(served.errors.first)
        #expect(error.hasPrefix("mappings/bad.json:1:"))
        #expect(error.contains(example.message))

        #expect(served.reply("GET /ok") != nil)
        #expect(served.reply("GET /a") == nil)
        #expect(served.setup.leftOut == 1)
    }

    @Test(arguments: ["gone.json", "../mappings/a.json"])
    func aBodyFileThatCannotBeServedGivesA500(name: String) throws {
        let served = try served("{\"response\": {\"bodyFileName\": \"\(name)\"}}")
        #expect(served.reply("GET /")?.status == 500)
        #expect(served.warnings.count == 1)
    }

    @Test(arguments: [".", "w", "w/mappings", "w/mappings/a.json"])
    func bodyFilesAreFoundFromAnyOfItsPaths(path: String) throws {
        let served = try Served(
            ["w/mappings/a.json": #"{"response": {"bodyFileName": "b"}}"#, "w/__files/b": "body"], path: path)
        #expect(served.text("GET /") == "body")
    }
}
