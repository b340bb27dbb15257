import Foundation
import StubdCore
import TestSupport
import Testing

/// A daemon that is given no folder serves the config and the stubs that the repository ships.
@Suite(.serialized) struct DaemonTests {
    @Test func theShippedFilesServeTwoHostsAndTheirFailures() throws {
        let daemon = try Command.serving(["--config", "config.json"])

        let fixture = try #require(FileManager.default.contents(atPath: Command.checkout + "/stubs/api/receipts.json"))
        #expect(try daemon.fetch("GET /receipts").body == Array(fixture))

        #expect(try daemon.fetch("GET /receipts/0").status == 404)
        #expect(try daemon.fetch("GET /admin/users").status == 403)
        #expect(try daemon.fetch("GET /reports/yearly").status == 500)
        #expect(try daemon.fetch("GET /me").status == 401)
        #expect(try daemon.connect().request("GET /sync").readToEnd().ending == .reset)

        let login = #"{"user": "demo", "password": "demo"}"#
        let onAuthHost = try daemon.fetch("POST /login", headers: ["Host": "auth.example.test"], body: login)
        #expect(onAuthHost.json["token"]?.string == "demo-token")
        let onOtherHost = try daemon.fetch("POST /login", headers: ["Host": "api.example.test"], body: login)
        #expect(onOtherHost.headers["Stubd-Miss"] == "1")

        #expect(try daemon.finish(sending: SIGTERM).errors == "")
    }

    @Test func theLogExplainsAMissAndEscapesWhatWasSent() throws {
        let folder = try TemporaryFolder([
            "stubs/a.stubs.json": ruleFile(#"{"request": "GET /receipts", "response": {}}"#)
        ])
        let daemon = try Command.serving(in: folder.path)

        _ = try daemon.fetch("GET /receipts")
        _ = try daemon.fetch("GET /reciepts")

        let timeWidth = "14:03:07".count
        let gap = String(repeating: " ", count: 37)
        #expect(try daemon.nextLine().dropFirst(timeWidth) == "  200      GET /receipts\(gap)stubs/a.stubs.json:2")
        #expect(try daemon.nextLine().dropFirst(timeWidth) == "  404      GET /reciepts  miss")
        #expect(try daemon.nextLine() == "  nearest: stubs/a.stubs.json:2  path: expected /receipts, got /reciepts")

        // The method, the path and the host each have characters that would control a terminal.
        _ = try daemon.fetch("G\u{7}T /\u{1B}[2J%0Aforged\u{9B}", headers: ["Host": "\u{1B}]0;x"])

        let log = try daemon.finish(sending: SIGTERM).output
        #expect(log.contains(#"G\u{07}T /\u{1B}[2J%0Aforged\u{009B}  miss  "#))
        #expect(log.contains(#"(\u{1B}]0;x)"#))
        let controlCharacters = log.unicodeScalars.filter { $0 != "\n" && $0.properties.generalCategory == .control }
        #expect(controlCharacters.isEmpty)
    }

    @Test func theSummaryNamesTheRulesTheHostsAndTheDashboard() throws {
        let daemon = try Command.serving(["--fail", "not_found"])

        let expectedSummary = [
            "  rules      15 rules in 3 files, reloaded when saved",
            "  hosts      api.example.test, auth.example.test",
            "  forced     not_found",
            "  dashboard  \(daemon.url)/_stubd/",
        ]
        #expect(daemon.summary == expectedSummary)
        #expect(try daemon.fetch("GET /receipts").status == 404)
    }

    @Test func jsonLinesHoldNothingElseAndNoSecret() throws {
        let daemon = try Command.serving(["--log", "json"])

        _ = try daemon.fetch("GET /reciepts", headers: ["Authorization": "Bearer sesame"])
        _ = try daemon.fetch("GET /receipts/0")
        let result = try daemon.finish(sending: SIGTERM)

        let lines = try result.output.split(separator: "\n").map { try JSON.parse(Array($0.utf8)) }
        #expect(lines.map { $0["failure"]?.text } == ["null", "\"not-found\""])
        #expect(lines.first?["miss"]?.bool == true)
        #expect(!result.output.contains("sesame"))
        #expect(result.errors.contains("/_stubd/"), "the summary goes to standard error")
    }

    @Test func aClosedLogDoesNotStopTheServing() throws {
        let daemon = try Command.serving()

        try daemon.closeOutput()

        for _ in 0..<50 {
            try #require(daemon.fetch("GET /receipts").status == 200)
        }
    }

    @Test func quietKeepsTheFirstLineAndFailForcesAFailure() throws {
        let daemon = try Command.serving(["--quiet", "--fail", "token-expired"])

        #expect(try daemon.fetch("GET /receipts").status == 401)
        #expect(try daemon.finish(sending: SIGTERM).output == "")
    }

    @Test func aLogThatNobodyReadsDoesNotStopTheServing() throws {
        let daemon = try Command.serving()
        let client = try daemon.connect()

        // These log about 300 kB, which is more than a pipe holds.
        let longRequest = "GET /receipts?" + String(repeating: "x", count: 1000)
        for _ in 0..<300 {
            try #require(client.request(longRequest).readResponse().status == 200)
        }

        #expect(try daemon.finish(sending: SIGTERM).code == 0)
    }

    @Test(arguments: [SIGINT, SIGTERM])
    func aSignalEndsItCleanlyWithConnectionsHeld(signal: Int32) throws {
        let daemon = try Command.serving()
        let created = try daemon.admin("POST", "sandboxes", #"{"failure": "stalled-body"}"#)
        let sandbox = try Port(url: created.json["url"]?.string)

        var clients: [RawClient] = []
        for _ in 0..<20 {
            clients.append(try daemon.connect().request("GET /reports/export"))
            clients.append(try sandbox.connect().request("GET /"))
        }
        // Each request is held once its line is in the log.
        for _ in clients {
            _ = try daemon.nextLine()
        }

        #expect(try daemon.finish(sending: signal).code == 0)
        #expect(try clients[0].readToEnd().bytes.isEmpty)
    }

    #if os(Linux)
    @Test(arguments: [#""timeout""#, #""stalled-body""#, #"{"delay": "1h"}"#])
    func aHeldConnectionCostsNoThreadAndIsFreedWhenItsClientLeaves(response: String) throws {
        let folder = try TemporaryFolder([
            "stubs/a.stubs.json": ruleFile(#"{"request": "/a", "response": \#(response)}"#)
        ])
        let daemon = try Command.serving(in: folder.path)
        func descriptorCount() throws -> Int {
            try FileManager.default.contentsOfDirectory(atPath: "/proc/\(daemon.pid)/fd").count
        }
        func threadCount() throws -> Int {
            try FileManager.default.contentsOfDirectory(atPath: "/proc/\(daemon.pid)/task").count
        }
        let descriptorsAtStart = try descriptorCount()

        var clients = try (0..<100).map { _ in try daemon.connect().request("GET /a") }
        // Each request is held once its line is in the log.
        for _ in clients {
            _ = try daemon.nextLine()
        }
        #expect(try descriptorCount() >= descriptorsAtStart + 100)
        #expect(try threadCount() < 10)

        // A client closes its connection when it goes away.
        clients = []
        try eventually("the descriptors were freed") { try descriptorCount() < descriptorsAtStart + 5 }
    }

    @Test(arguments: ["stalled-body", "truncated-body", "mid-body-drop"])
    func aConnectionWhoseBodyBrokeOffIsFreedWhileAnOlderOneStaysOpen(failure: String) throws {
        let rules = #"{"request": "/a", "response": "\#(failure)"}, {"request": "/b", "response": {}}"#
        let folder = try TemporaryFolder(["stubs/a.stubs.json": ruleFile(rules)])
        let daemon = try Command.serving(in: folder.path)
        func descriptorCount() throws -> Int {
            try FileManager.default.contentsOfDirectory(atPath: "/proc/\(daemon.pid)/fd").count
        }
        let olderClient = try daemon.connect().request("GET /b")
        _ = try daemon.nextLine()
        let descriptorsAtStart = try descriptorCount()

        for _ in 0..<20 {
            let client = try daemon.connect().request("GET /a")
            _ = try withExtendedLifetime(client) { try daemon.nextLine() }
        }
        try withExtendedLifetime(olderClient) {
            try eventually("the descriptors were freed") { try descriptorCount() <= descriptorsAtStart }
        }
    }
    #endif
}
