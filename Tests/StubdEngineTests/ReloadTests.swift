import StubdCore
import TestSupport
import Testing

@testable import StubdEngine

@Suite struct ReloadTests {
    /// A responder whose rules come from a file that can be reloaded. A rule's id is its line, as in "line 0".
    private final class Daemon {
        var responder: Responder

        init(_ rules: [StubRule], failures: [CustomFailure] = []) throws {
            let files = try Self.ruleSet(rules, failures: failures)
            responder = Responder(files: files, journal: Journal(entryLimit: 9, byteLimit: 9999))
        }

        /// Replaces the rules, and leaves the config with no custom failures.
        func reload(_ rules: [StubRule]) throws {
            let files = try Self.ruleSet(rules, failures: [])
            responder.replaceFiles(ReloadMapping(from: responder.rules.files, to: files))
        }

        func status(of path: String) -> Int {
            responder.answer(HTTPRequest(method: "GET", target: path), connection: 1).answer.reply.status
        }

        private static func ruleSet(_ rules: [StubRule], failures: [CustomFailure]) throws -> RuleSet {
            let rulesByLine = rules.enumerated().map { line, rule in (id: "line \(line)", rule: rule) }
            return try RuleSet(rules: rulesByLine, customFailures: failures)
        }
    }

    private let ruleA = StubRule.get("/a", .status(201), .status(202))
    private let ruleB = StubRule.get("/b", .status(201), .status(202))

    @Test func onlyARuleThatChangedStartsItsSequenceAgain() throws {
        let daemon = try Daemon([ruleA, ruleB])
        #expect(daemon.status(of: "/a") == 201)
        #expect(daemon.status(of: "/b") == 201)

        let changedRuleB = StubRule.get("/b", .status(203), .status(204))
        try daemon.reload([changedRuleB, ruleA])
        #expect(daemon.status(of: "/a") == 202)
        #expect(daemon.status(of: "/b") == 203)
    }

    @Test func eachOfManyRulesKeepsItsOwnCountWhenTheyChangePlaces() throws {
        let rules = (0..<1000).map { StubRule.get("/\($0)", .status(200)) }
        let daemon = try Daemon(rules)
        for number in [0, 255, 256, 256, 999] {
            #expect(daemon.status(of: "/\(number)") == 200)
        }

        try daemon.reload(rules.reversed())

        let hitRules = daemon.responder.rules.listed.filter { $0.hits > 0 }
        #expect(hitRules.map(\.id) == ["line 0", "line 743", "line 744", "line 999"])
        #expect(hitRules.map(\.hits) == [1, 2, 1, 1])
    }

    @Test func aSandboxThatAlreadyHasTheReloadedRulesKeepsItsCounts() throws {
        let daemon = try Daemon([ruleA])
        #expect(daemon.status(of: "/a") == 201)

        daemon.responder.replaceFiles(ReloadMapping(from: try .numbered([ruleB]), to: daemon.responder.rules.files))

        #expect(daemon.status(of: "/a") == 202)
    }

    @Test func aForcedFailureFollowsItsRuleToAnotherLineAndEndsWithIt() throws {
        let daemon = try Daemon([ruleA, ruleB])
        try daemon.responder.force(ForcedFailure(.forbidden, rule: "line 0"))

        try daemon.reload([ruleB, ruleA])
        #expect(daemon.status(of: "/a") == 403)
        #expect(daemon.status(of: "/b") == 201)

        try daemon.reload([.get("/c", .status(200)), ruleB])
        #expect(daemon.status(of: "/b") == 202)
        #expect(daemon.responder.forcedFailure == nil)
    }

    @Test func anAddedRuleStillFailsWhenItsFailureLeavesTheConfig() throws {
        let tea = CustomFailure(name: "tea", response: .status(418), replacesAnswer: true)
        let daemon = try Daemon([], failures: [tea])
        _ = try daemon.responder.rules.add([.get("/a", .failure("tea"))])

        try daemon.reload([])

        #expect(daemon.status(of: "/a") == 418)
    }
}
