import Foundation
import StubdCore
import StubdEngine
import StubdFormats
import StubdHTTP1
import StubdRecording
import StubdYAML
import TestSupport

/// A part of stubd to which libFuzzer feeds its inputs. A trap, a hang or a failed precondition is a finding.
///
/// Each case has the name of its seed file in `seeds`.
enum Target: String {
    case json, rules, target, connect, template, jsonpath, wiremock, mocktail, har, openapi, http, regex
    case helpers, yaml, recorder, xml, graphql, postman, dvr, websocket

    /// The target that `STUBD_FUZZ` names.
    static let chosen = Target(rawValue: ProcessInfo.processInfo.environment["STUBD_FUZZ"] ?? "")!

    /// Where an input is written, for the targets that load it as a file.
    private static let folder = FileManager.default.currentDirectoryPath + "/files"
    private static let requestBody = #"{"a": [1, 2.5, {"b": "x"}, null], "c": {"d": true, "e": "2024-02-29"}}"#.bytes
    private static let routes = try! RuleSet(
        rules: ["/a/{id}", "GET /a/*.json?q=1", "https://*.a.test:81/**/b", "/{x}-{y}/"].map {
            ($0, .when(StubMatcher($0), .text("abc")))
        })

    /// The helpers that work with numbers, sizes or times. A, B, C and D stand for values from the request.
    private static let helperCalls = [
        "parseDate A format=B", "parseDate A", "date (parseDate A format=B) offset=C timezone=D format=B",
        "now offset=C timezone=D format=B", "math A B C", "math A '*' C", "math A '%' C", "math A '/' C",
        "range A C", "substring B A C", "randomValue length=A", "randomInt lower=A upper=C",
        "randomDecimal lower=A upper=C", "jsonPath A B", "size (parseJson A)", "join (array A B) C", "replace A B C",
        "base64 A decode=true", "urlEncode A decode=true", "regexExtract A B", "formatJson A", "formData A",
    ]
    private static let helperRules: RuleSet = {
        let rules = helperCalls.enumerated().map { number, call in
            let tag = call.replacing(/\b[A-D]\b/) { "request.query." + $0.output.lowercased() }
            return (id: call, rule: StubRule.when(StubMatcher("/\(number)"), .text("{{\(tag)}}").templated()))
        }
        // Lower limits keep each input quick.
        var limits = WorkLimits()
        limits.templateBytes = 1 << 16
        limits.templateSteps = 10_000
        limits.regexSteps = 100_000
        return try! RuleSet(
            rules: rules, failures: FailureDefinitions(), context: WorkContext.tested.withLimits(limits))
    }()

    func run(_ input: [UInt8]) {
        switch self {
        case .json: Self.fuzzJSON(input)
        case .target: Self.fuzzRequestTarget(input)
        case .connect: Self.fuzzConnectHead(input)
        case .http: Self.fuzzRequestParser(input)
        case .websocket: Self.fuzzWebSocketParser(input)
        case .regex: Self.fuzzRegex(input)
        case .template: Self.fuzzTemplate(input.lossyText)
        case .helpers: Self.fuzzHelpers(input)
        case .yaml: Self.fuzzYAML(input)
        case .recorder: Self.fuzzRecorder(input)
        case .jsonpath: Self.fuzzJSONPath(input.lossyText)
        case .rules: Self.fuzzFile(input, named: "a.stubs.json")
        case .wiremock: Self.fuzzFile(input, named: "mappings/a.json")
        case .mocktail: Self.fuzzFile(input, named: "a.tail")
        case .har: Self.fuzzFile(input, named: "a.har")
        case .openapi, .postman, .dvr: Self.fuzzFile(input, named: "a.json")
        case .xml: Self.fuzzXML(input)
        case .graphql: Self.fuzzGraphQL(input)
        }
    }

    private static func fuzzJSON(_ input: [UInt8]) {
        _ = try? JSON.parse(input.asUTF8, as: .foreign)

        guard let json = try? JSON.parse(input) else { return }
        let reparsed = try? JSON.parse(json.laidOut.bytes)
        precondition(reparsed?.bytes == json.bytes, "JSON changed on its way out and in")
    }

    /// The input's first line is a request's target, and the rest is the value of three of its headers.
    private static func fuzzRequestTarget(_ input: [UInt8]) {
        let (target, rest) = input.lossyText.cut(at: "\n")
        let value = rest ?? ""
        let request = HTTPRequest(
            method: "GET", target: target, headers: ["Host": value, "Range": value, "Cookie": value])

        var responder = Responder(files: routes, journal: Journal(entryLimit: 1, byteLimit: 1 << 20))
        _ = responder.answer(request.unforwarded, connection: 1).entry.description

        guard let call = Upstream.pick(for: request, among: [try! Upstream("https://a.test/v1")]) else { return }
        precondition(call.target.hasPrefix("/"), "a target could change the upstream's host")
    }

    private static func fuzzConnectHead(_ input: [UInt8]) {
        guard let authority = ConnectReader.target(ofHead: input) else { return }
        precondition(authority.isWellFormed)
    }

    private static func fuzzRequestParser(_ input: [UInt8]) {
        let pieceSize = 1 + input.count % 7
        let atOnce = ParsedRequests(input, headLimit: 300)
        let inPieces = ParsedRequests(input, headLimit: 300) { pieceSize }
        precondition(atOnce == inPieces, "the result depends on where the pieces end")
    }

    private static func fuzzWebSocketParser(_ input: [UInt8]) {
        let pieceSize = 1 + input.count % 7
        let atOnce = ParsedFrames(input, messageLimit: 300)
        precondition(
            atOnce == ParsedFrames(input, messageLimit: 300) { pieceSize }, "the result depends on where the pieces end"
        )
        precondition(atOnce.violation?.reason.utf8.count ?? 0 <= 123, "a reason does not fit in a close frame")
    }

    /// The input's first line is a pattern, and the rest is a text on which both engines must agree.
    private static func fuzzRegex(_ input: [UInt8]) {
        let (pattern, text) = input.lossyText.cut(at: "\n")
        let difference = RegexComparison(pattern, stepLimit: 100_000)?.difference(on: text ?? "")
        precondition(difference == nil, difference ?? "")
    }

    /// The template is a response's body, and its first line is also a header's value.
    private static func fuzzTemplate(_ template: String) {
        let firstLine = template.cut(at: "\n").before
        sendRequests(to: [.when("/a/{id}", .json(template, headers: ["A": firstLine]).templated())])
    }

    /// The input's first four lines are the values that every helper gets from a request.
    private static func fuzzHelpers(_ input: [UInt8]) {
        let values = input.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
        let query = zip("abcd", values).map { "\($0)=\(PercentEncoding.encode(Array($1), keeping: \.isUnreserved))" }

        var responder = Responder(files: helperRules, journal: Journal(entryLimit: 0, byteLimit: 0))
        for number in helperCalls.indices {
            let request = HTTPRequest(method: "GET", target: "/\(number)?" + query.joined(separator: "&"))
            _ = responder.answer(request, connection: 1)
        }
    }

    private static func fuzzYAML(_ input: [UInt8]) {
        var limits = WorkLimits()
        limits.yamlAliasBytes = 1 << 20
        guard case .success(let json) = YAML.parse(input, limits: limits) else { return }
        precondition((try? JSON.parse(json.bytes)) != nil, "YAML gave a value that is not JSON")
    }

    /// The input's lines are a request's target, the value of some headers, the request's body and the answer's body.
    /// What the recorder writes of them must load.
    private static func fuzzRecorder(_ input: [UInt8]) {
        let lines = input.split(separator: UInt8(ascii: "\n"), maxSplits: 3, omittingEmptySubsequences: false)
        guard lines.count == 4 else { return }
        let value = lines[1].filter(\.fitsInHeader).lossyText.trimmed
        let request = HTTPRequest(
            method: "POST", target: "/" + lines[0].filter { $0.isPrintableASCII && !$0.isBlank }.lossyText,
            headers: ["Host": "localhost", "Content-Type": value, "Cookie": value], body: Array(lines[2]))
        let answer = StubResponse.recorded(
            status: 200, headers: ["Content-Type": value, "Location": value, "Set-Cookie": value],
            body: Array(lines[3]), keepsLength: false)
        guard let call = Upstream.pick(for: request, among: [try! Upstream("https://a.test")]) else { return }

        try? FileManager.default.removeItem(atPath: folder)
        let base = Location(folder, from: nil)
        let recorder = Recorder(
            into: try! OutputFolder(folder, from: base), overwrites: true, secrets: SecretNames(), context: .tested)
        _ = try! recorder.record(call, answer: answer)
        // A secret that is learned late makes the recorder go over the first exchange again.
        _ = try! recorder.record(call, answer: .text("token=" + value))
        try! recorder.finish()
        _ = try! Setup(configPath: nil, stubs: ["."], base: base)
    }

    /// The input's first line is an XPath, and the rest is a document, which must equal itself if it can be read.
    private static func fuzzXML(_ input: [UInt8]) {
        let (path, rest) = input.lossyText.cut(at: "\n")
        let document = rest ?? ""
        _ = answers(.xPath(path, "x"), body: Array(input.drop { $0 != ASCII.lineFeed }))
        _ = answers(.xml(document, placeholders: true), body: "<a/>".bytes)
        precondition(
            answers(.xml(document, ignoreOrder: true), body: document.bytes) != false, "XML differs from itself")
    }

    /// The input's first line is a `Content-Type`, and the rest is a body.
    private static func fuzzGraphQL(_ input: [UInt8]) {
        let type = input.prefix { $0 != ASCII.lineFeed }
        let body = Array(input.dropFirst(type.count + 1))
        _ = answers(.graphQL("A", variables: #"{"a": [1]}"#, id: "b"), type: type.lossyText, body: body)
    }

    /// Whether a rule answers a POST. Nil if the rule is not valid.
    private static func answers(_ matcher: StubMatcher, type: String = "", body: [UInt8]) -> Bool? {
        guard let rules = try? RuleSet(rules: [("rule", .when(matcher, .status(200)))]) else { return nil }

        var responder = Responder(files: rules, journal: Journal(entryLimit: 0, byteLimit: 0))
        let request = HTTPRequest(method: "POST", target: "/", headers: ["Content-Type": type], body: body)
        return responder.answer(request, connection: 1).entry.miss == nil
    }

    private static func fuzzJSONPath(_ path: String) {
        sendRequests(to: [.when(.jsonPath(path), .status(200)), .when(.jsonPath(path, "x"), .status(200))])
    }

    /// Loads the input as a file of stubs. If it loads, the rule files that an import makes of it must load too.
    private static func fuzzFile(_ content: [UInt8], named name: String) {
        let base = Location(folder, from: nil)
        try! OutputFolder(folder, from: base).write(content, to: name)
        guard let setup = try? Setup(configPath: nil, stubs: [name], base: base) else { return }
        sendRequests(to: setup.rules)

        for file in try! RuleExport(setup.files).files where file.path.hasSuffix(".stubs.json") {
            let reader = JSONReader(file.content, source: file.path)
            if let root = reader.root() {
                let decoder = RuleDecoder(reader: reader, customFailures: [], checks: WorkContext.tested.syntaxChecks)
                _ = decoder.ruleFile(root)
            }
            precondition(!reader.hasErrors, "an import does not load: \(reader.diagnostics)")
        }
    }

    /// Does nothing if the rules are not valid.
    private static func sendRequests(to rules: [StubRule]) {
        guard let ruleSet = try? RuleSet(rules: rules.map { ("rule", $0) }) else { return }
        sendRequests(to: ruleSet)
    }

    /// Has the rules answer a few fixed requests, and checks that no header of an answer holds a forbidden byte.
    private static func sendRequests(to rules: RuleSet) {
        var responder = Responder(files: rules, journal: Journal(entryLimit: 2, byteLimit: 1 << 20))
        for method in ["GET", "POST", "HEAD"] {
            let request = HTTPRequest(
                method: method, target: "/a/7?q=1&q=%22%0A", headers: ["Host": "localhost", "Prefer": "code=404"],
                body: requestBody)
            guard case .respond(let reply) = responder.answer(request, connection: 1).answer else { continue }
            for header in reply.headers {
                precondition(header.value.utf8.allSatisfy(\.fitsInHeader), "a header could be injected")
            }
        }
    }
}
