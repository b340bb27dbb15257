import StubdCore
import TestSupport
import Testing

@testable import StubdEngine

@Suite struct QuickAnswerTests {
    struct Example: CustomTestStringConvertible {
        let testDescription: String
        var rule = "/a"
        var response = StubResponse.text("a")
        var headers: StubHeaders = [:]
        var body = "{}"
        var forced: ForcedFailure?
        let isQuick: Bool
    }

    static let largeText = String(repeating: "x", count: 100_000)
    static let backtrackingText = String(repeating: "a", count: 16) + "xc"
    static let hasQuickRegexes = TransportKind.tested == .native

    static let examples = [
        Example(testDescription: "a plain rule", isQuick: true),
        Example(testDescription: "a small JSON body", rule: #"{"json": {}}"#, isQuick: true),
        Example(testDescription: "a large answer", response: .text(largeText), isQuick: true),
        Example(testDescription: "a forced failure", forced: ForcedFailure(.serverError), isQuick: true),
        Example(testDescription: "a miss", rule: "/b", isQuick: false),
        Example(testDescription: "a large body", body: largeText, isQuick: false),
        Example(testDescription: "a packed body", headers: ["Content-Encoding": "gzip"], isQuick: false),
        Example(testDescription: "a regex", rule: #"{"path": {"regex": "/.*"}}"#, isQuick: hasQuickRegexes),
        Example(
            testDescription: "a regex that backtracks", rule: #"{"body": {"regex": "(a+)+b?c"}}"#,
            body: backtrackingText, isQuick: false),
        Example(
            testDescription: "the same under a `not`", rule: #"{"not": {"body": {"regex": "(a+)+b?c"}}}"#,
            body: backtrackingText, isQuick: false),
        Example(
            testDescription: "a regex on a long text", rule: #"{"body": {"regex": "x+"}}"#,
            body: String(repeating: "x", count: 2000), isQuick: false),
        Example(testDescription: "a regex for the host", rule: #"{"host": {"regex": ".*"}}"#, isQuick: false),
        Example(testDescription: "a JSONPath", rule: #"{"jsonPath": {"$.a": "1"}}"#, body: #"{"a":1}"#, isQuick: false),
        Example(testDescription: "a template", response: .text("{{request.path}}").templated(), isQuick: false),
        Example(
            testDescription: "a failure on a large answer", response: .text(largeText),
            forced: ForcedFailure(.serverError), isQuick: false),
    ]

    @Test(arguments: examples)
    func onlyShortWorkIsQuickAndTheRestLeavesNoTrace(example: Example) throws {
        var responder = try Responder([.when(try matcher(example.rule), example.response)])
        try responder.force(example.forced)
        let request = HTTPRequest(method: "POST", target: "/a", headers: example.headers, body: example.body.bytes)

        let answer = responder.answerIfQuick(request, connection: 1, at: .zero) { _ in }

        #expect((answer != nil) == example.isQuick)
        #expect(responder.journal.total == (example.isQuick ? 1 : 0))
        #expect(responder.rules.listed[0].hits <= responder.journal.total)
    }

    @Test func aPlainRuleDoesNotWinBecauseASlowOneWasPassedOver() throws {
        let slowRule = StubRule.when(.path(.regex("/(a+)+c|/.*")), .status(201)).withPriority(1)
        var responder = try Responder([.when("/**", .status(200)), slowRule])
        let request = HTTPRequest(method: "GET", target: "/" + Self.backtrackingText)

        let quickAnswer = responder.answerIfQuick(request, connection: 1, at: .zero) { _ in }
        #expect(quickAnswer == nil)
        #expect(responder.answer(request, connection: 1).answer.reply.status == 201)
    }

    @Test func manyQuickRegexesAddUpToSlowWork() throws {
        let rules = (0..<100).map { StubRule.when(.path(.regex(".*/\($0)")), .status(200)) }
        var responder = try Responder(rules)
        let request = HTTPRequest(method: "GET", target: "/0")

        let quickAnswer = responder.answerIfQuick(request, connection: 1, at: .zero) { _ in }
        #expect(quickAnswer == nil)
    }

    @Test func aSlowRuleOfAnotherPathDoesNotCount() throws {
        var responder = try Responder(matching: "/a", #"{"path": "/b", "body": {"regex": ".*"}}"#)
        let request = HTTPRequest(method: "GET", target: "/a")

        let answer = responder.answerIfQuick(request, connection: 1, at: .zero) { _ in }
        #expect(answer != nil)
    }
}
