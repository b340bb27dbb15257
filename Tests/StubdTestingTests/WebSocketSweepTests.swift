import Foundation
import StubdTesting
import TestSupport
import Testing

/// Which rows a Swift sweep and a table plan for a WebSocket. The acceptance tests hold the verdicts against real clients.
@Suite struct WebSocketSweepTests {
    private let rules: [StubRule] = [
        .get("/chat", .webSocket(onOpen: ["hello"], replies: [.on("ping", send: ["pong"])]))
    ]

    /// The client blocks, so it gets a thread of its own.
    private static func chat(with stub: Stub, attempts: Int) async throws {
        @Sendable func chatOnce() throws {
            let socket = try RawWebSocket(port: stub.url.port ?? 0)
            try socket.expect(.text("hello"))
            socket.send(.text("ping"))
            try socket.expect(.text("pong"))
        }

        try await withCheckedThrowingContinuation { continuation in
            Thread.detachNewThread {
                let hasSucceeded = (1..<attempts).contains { _ in (try? chatOnce()) != nil }
                continuation.resume(with: hasSucceeded ? .success(()) : Result(catching: chatOnce))
            }
        }
    }

    private struct Chat: ServiceTestable {
        let rules: [StubRule]
        let failures: FailureTable<TestProblem> = [:]
        let ruleFiles: StubRuleFiles = .none
        let table: [StubFailure] = [.wsDrop, .wsServerError]
        let deadline: Duration = .seconds(60)
        let hidesErrors: Bool

        func call(_ stub: Stub) async throws {
            do {
                try await chat(with: stub, attempts: 2)
            } catch  where hidesErrors {}
        }
    }

    @Test(arguments: [(false, []), (true, ["ws-drop", "ws-server-error"])] as [(Bool, [String])])
    func aTableFailsEachReconnectionToo(hidesErrors: Bool, failedRows: [String]) async {
        #expect(await Chat(rules: rules, hidesErrors: hidesErrors).failureReport().failedRows == failedRows)
    }

    @Test(arguments: [(1, StubVerdict.reported), (2, .recovered)])
    func aFlowIsJudgedOnItsSocket(attempts: Int, verdict: StubVerdict) async {
        let failures: [StubFailure] = [.serverError, .wsDrop, .wsGoingAway, .wsBadFrame, .truncatedBody, .grpcInternal]
        let report = await sweepReport(rules, options: StubSweepOptions(failures: failures, ruleFiles: .none)) { stub in
            try await Self.chat(with: stub, attempts: attempts)
        }
        #expect(report.rows.map(\.verdict) == [verdict, verdict, verdict, verdict, .notApplicable, .notApplicable])
    }
}
