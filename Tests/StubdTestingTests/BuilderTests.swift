import Foundation
import StubdTesting
import TestSupport

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

@Suite(.stub(ruleFiles: .none, options: .allowMisses)) struct BuilderTests {
    private static let sample: [(StubMatcher, Bool)] = [
        (isMethodPOST(), true),
        (isMethodGET() || isMethodPUT() || isMethodPATCH() || isMethodDELETE() || isMethodHEAD(), false),
        (isScheme("https"), true), (isScheme("http"), false), (isHost("api.example.test"), true),
        (isHost("example.test"), false),
        (isPath("/v1/a b.png"), true), (isPath("/v1/*"), false), (pathStartsWith("/v1/a"), true),
        (pathStartsWith("/a"), false),
        (pathEndsWith("b.png"), true), (pathEndsWith("/v1"), false), (isExtension("png"), true),
        (isExtension("ng"), false),
        (pathMatches("v\\d"), true), (pathMatches("^v\\d"), false),
        (pathMatches("PNG$|x", options: .caseInsensitive), true),
        (pathMatches("PNG$"), false), (containsQueryParams(["q": "é", "flag": nil]), true),
        (containsQueryParams(["q": nil]), false),
        (hasHeaderNamed("x-key"), true), (hasHeaderNamed("x-other"), false),
        (hasHeaderNamed("X-Key", value: "2"), false),
        (hasBody(Data("a=1&b=x+y".utf8)), true), (hasBody(Data([0xFF])), false), (hasJsonBody(["a": 1]), false),
        (hasFormBody(["b": "x y", "a": "1"]), true), (hasFormBody(["a": "1"]), false),
        (isAbsoluteURLString("https://api.example.test/v1/a%20b.png?q=%C3%A9&flag"), true),
        (isAbsoluteURLString("https://api.example.test/v1/a%20b.png"), false),
        (pathStartsWith("/v1") && isExtension("png") && !isHost("other.test"), true),
        (pathStartsWith("/v1") && isExtension("gif"), false),
        ((isMethodGET() || isMethodPOST()) && (isPath("/x") || isPath("/y")), false),
        (!(isMethodPOST() && isPath("/x")), true),
    ]

    private let stub: Stub
    private let api: API

    init() throws {
        stub = try .current
        api = API(url: URL(string: "https://api.example.test")!, session: stub.session)
    }

    @Test(arguments: sample.indices)
    func theMatchersOfOHHTTPStubsMeanTheSame(index: Int) async throws {
        let (matcher, matches) = Self.sample[index]
        try await stub.add(.when(matcher, .status(200)))
        let headers = ["X-Key": "1", "Content-Type": "application/x-www-form-urlencoded"]
        let answer = try await api.send("POST /v1/a%20b.png?q=%C3%A9&flag", headers: headers, body: "a=1&b=x+y")
        #expect((answer.status == 200) == matches, "\(matcher.summary)")
    }

    @Test func jsonMatchesAsAnObjectOrAsAnEncodable() async throws {
        try await stub.add(
            .when(hasJsonBody(["a": [1, 2], "b": true]), .status(201)), .when(.json(encoding: ["c": 1.5]), .status(202))
        )
        #expect(try await [#"{"b":true,"a":[1,2]}"#, #"{"c":1.50}"#].asyncStatuses(api) == [201, 202])
    }

    @Test func responsesComeFromFilesResourcesAndValues() async throws {
        let folder = try TemporaryFolder(["a.json": "[1]"])
        let responses: [StubResponse] = [
            .file(folder.path + "/a.json"), .resource("a.json", in: try #require(Bundle(path: folder.path))),
            .json(encoding: [1]),
            .json(object: [1]),
        ]
        try await stub.add(StubRule(request: "/a", responses: responses), .get("/b", .file("../../config.json")))
        for _ in responses {
            let (data, response) = try await stub.session.data(from: api.url.appendingPathComponent("a"))
            #expect(data.lossyText == "[1]" && response.mimeType == "application/json")
        }
        #expect(try await api.send("GET /b").body.lossyText.contains("token-expired"))
    }

    @Test func aTotalTimeBecomesASpeed() {
        #expect(
            StubResponse.data([UInt8](repeating: 0, count: 1000)).spread(over: .milliseconds(500)).bandwidth?
                .bytesPerSecond == 2000)
        #expect(StubResponse.status(204).spread(over: .zero).bandwidth == nil)
    }

    @Test func whatABuilderCouldNotMakeIsAnErrorWhenItIsAdded() async {
        let mistakes: [(StubRule, String)] = [
            (.get("/a", .file("/no/such.json")), "cannot read the fixture /no/such.json"),
            (.get("/a", .resource("no.json", in: .main)), "no resource"),
            (.get("/a", .json(encoding: Double.nan)), "could not be encoded"),
            (.get("/a", .json(object: Date())), "JSON cannot hold"),
            (.when(pathMatches("("), .status(200)), "bad regex"),
            (.when(isHost("a.test/v1"), .status(200)), "is not a host"),
        ]
        for (rule, advice) in mistakes {
            let message = await #expect(throws: StubError.self) { try await stub.add(rule) }?.description ?? ""
            #expect(message.contains(advice) && !message.contains("body:"), "\(message)")
        }
    }
}

extension [String] {
    fileprivate func asyncStatuses(_ api: API) async throws -> [Int] {
        var statuses: [Int] = []
        for body in self { statuses.append(try await api.send("POST /", body: body).status) }
        return statuses
    }
}
