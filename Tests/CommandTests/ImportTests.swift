import Foundation
import StubdCore
import TestSupport
import Testing

@Suite(.serialized) struct ImportTests {
    private let yaml = """
        # é
        openapi: 3.0.3
        x-shared: &shared {kept: no, date: 2026-01-31, n: 0x10, over: 1}
        servers: [{url: /v1}]
        paths:
          /a:
            get:
              responses:
                200:
                  content:
                    application/json:
                      example:
                        <<: *shared
                        over: "2"
                        text: |
                          line
                        none: ~
        """
    /// The example in `yaml`, as JSON.
    private let answer = #"{"kept":"no","date":"2026-01-31","n":16,"over":"2","text":"line\n","none":null}"#

    @Test func yamlIsServedDirectlyAndAfterAnImport() throws {
        let folder = try TemporaryFolder(["api.yaml": yaml])

        let result = try Command.run(["import", "api.yaml", "--out", "out"], in: folder.path)

        #expect(result.code == 0)
        #expect(result.output == "wrote 1 rule to out as 1 rule file and 0 fixtures\n")
        #expect(result.errors == "")
        for stubs in ["api.yaml", "out"] {
            let daemon = try Command.serving(["--stubs", stubs], in: folder.path)
            #expect(try daemon.fetch("GET /v1/a").text == answer, "serving \(stubs)")
        }
    }

    @Test func nothingIsOverwrittenWithoutForce() throws {
        let folder = try TemporaryFolder([
            "in/api.yaml": yaml,
            "in/a.tail": "GET\n/\n200\ntext/plain\n\n",
            "out/api.stubs.json": "mine",
        ])

        let refused = try Command.run(["import", "in", "--out", "out"], in: folder.path)
        #expect(refused.code == 1)
        #expect(refused.errors.contains("out/api.stubs.json exists"))
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path + "/out") == ["api.stubs.json"])
        #expect(folder.text(of: "out/api.stubs.json") == "mine")

        let forced = try Command.run(["import", "in", "--out", "out", "--force"], in: folder.path)
        #expect(forced.code == 0)
        let check = try Command.run(["check", "--stubs", "out"], in: folder.path)
        #expect(check.output == "ok: 2 rules in 2 files\n")

        let withoutOut = try Command.run(["import", "in"], in: folder.path)
        #expect(withoutOut.code == 2)
    }

    @Test func importingAHARWarnsOfCredentials() throws {
        let entry = #"{"request": {"method": "GET", "url": "https://a.test/?token=1"}, "response": {"status": 200}}"#
        let folder = try TemporaryFolder(["a.har": #"{"log": {"entries": [\#(entry)]}}"#])

        let result = try Command.run(["import", "a.har", "--out", "out"], in: folder.path)

        #expect(result.code == 0)
        #expect(result.errors.hasPrefix(#"a.har:1: warning: "token" in a URL looks like a credential"#))
    }

    @Test func checkCountsAndFailsForWarningsOnlyUnderStrict() throws {
        let folder = try TemporaryFolder([
            "stubs/mappings/a.json": "{}",
            "stubs/mappings/b.json": #"{"response": {"proxyBaseUrl": "x"}}"#,
        ])

        let plain = try Command.run(["check"], in: folder.path)
        #expect(plain.code == 0)
        #expect(plain.output == "ok: 1 rule in 2 files, 1 left out, 1 warning\n")

        let strict = try Command.run(["check", "--strict"], in: folder.path)
        #expect(strict.code == 1)
        #expect(strict.output == "failed: 1 rule in 2 files, 1 left out, 1 warning\n")

        try folder.write("stubs/mappings/c.json", "{".bytes)
        let withInvalidFile = try Command.run(["check"], in: folder.path)
        #expect(withInvalidFile.code == 1)
        #expect(withInvalidFile.output == "failed: 1 rule in 3 files, 2 left out, 1 error, 1 warning\n")
    }

    @Test(arguments: [false, true])
    func globalTemplatingIsAFlagAndAConfigKey(inConfig: Bool) throws {
        let folder = try TemporaryFolder([
            "stubs/mappings/a.json": #"{"response": {"body": "{{request.method}}"}}"#,
            "config.json": #"{"wiremockGlobalTemplating": \#(inConfig)}"#,
        ])
        let flags = inConfig ? [] : ["--wiremock-global-templating"]

        let daemon = try Command.serving(flags, in: folder.path)

        #expect(try daemon.fetch("GET /").text == "GET")
    }

    /// A spec whose one answer is an example with these lines. Only YAML 1.2 allows the anchor's name at its end.
    private func spec(example: [String], needsVersion12: Bool) -> String {
        let keys = ["paths", "/a", "get", "responses", "200", "content", "application/json", "example"]
        let head = keys.enumerated().map { String(repeating: " ", count: $0) + $1 + ":" }
        let lines = ["openapi: 3.1.0"] + head + example.map { String(repeating: " ", count: keys.count) + $0 }
        return (lines + (needsVersion12 ? ["x-a: &a.b/c 1"] : [])).joined(separator: "\n") + "\n"
    }

    @Test(arguments: [false, true])
    func keysStayAsTheyWereWrittenAndOnlyAPlainKeyMerges(needsVersion12: Bool) throws {
        let example = ["010: a", "1.0: |", " b", "\"<<\": 1", "<<: {c: no}", "d:", "- >", " e"]
        let folder = try TemporaryFolder(["api.yaml": spec(example: example, needsVersion12: needsVersion12)])

        let daemon = try Command.serving(["--stubs", "api.yaml"], in: folder.path)
        #expect(try daemon.fetch("GET /a").text == #"{"c":"no","010":"a","1.0":"b\n","<<":1,"d":["e\n"]}"#)
    }

    /// libfyaml 0.7 misreads these.
    @Test(arguments: [
        (["a: |", "b: 1"], #"{"a":"","b":1}"#),
        (["a: >-", " b", "", "  c", " d"], #"{"a":"b\n\n c\nd"}"#),
    ])
    func aHardTextIsReadRightOrRefused(example: [String], expected: String) throws {
        for needsVersion12 in [false, true] {
            let folder = try TemporaryFolder(["api.yaml": spec(example: example, needsVersion12: needsVersion12)])
            let check = try Command.run(["check", "--stubs", "api.yaml"], in: folder.path)
            if needsVersion12, check.code == 1 {
                #expect(check.errors.hasPrefix("api.yaml:11:"))
                continue
            }

            let daemon = try Command.serving(["--stubs", "api.yaml"], in: folder.path)
            #expect(try daemon.fetch("GET /a").text == expected)
        }
    }

    @Test func aPathWhoseStubsAreAllLeftOutFailsTheCheck() throws {
        let folder = try TemporaryFolder([
            "api.json": #"{"openapi": "3.1.0", "paths": {"/a": {"$ref": "https://a.test/a.json"}}}"#,
            "a.stubs.json": #"{"rules": [{"request": "/b", "response": {}}]}"#,
        ])
        let runs = [["--stubs", "api.json", "--stubs", "a.stubs.json"], ["--stubs", "."]]
        #expect(try runs.map { try Command.run(["check"] + $0, in: folder.path).code } == [1, 0])
    }

    struct BadYAML {
        /// The file from its second line on.
        let text: String
        let message: String
    }

    /// Each line has the one before it twice, so the last would expand to 2^30 items.
    private static let doublingAliases =
        "a0: &a0 [x]\n" + (1...30).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1)]\n" }.joined()

    @Test(arguments: [
        BadYAML(text: "é: [1\nb: 2", message: "api.yaml:3:5: bad YAML: flow sequence without a closing bracket"),
        BadYAML(text: "a: 1\na: 2\nb: &c.d 3", message: "api.yaml:3:1: the key \"a\" stands twice"),
        BadYAML(text: "a: *b", message: "api.yaml:2:4: no value before this has the anchor"),
        BadYAML(text: "a: " + String(repeating: "[", count: 300), message: "nest more than"),
        BadYAML(text: doublingAliases, message: "aliases add more than"),
    ])
    func badYAMLSaysWhere(bad: BadYAML) throws {
        let folder = try TemporaryFolder(["api.yaml": "openapi: 3.1.0\n" + bad.text])

        let result = try Command.run(["check", "--stubs", "api.yaml"], in: folder.path)

        #expect(result.code == 1, "\(result.errors)")
        #expect(result.errors.contains(bad.message))
    }
}
