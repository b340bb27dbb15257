import Foundation
import StubdTesting
import TestSupport
import Testing

/// Which rows a Swift sweep plans for a WebSocket. The acceptance tests hold the verdicts against real clients.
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

    @Test(arguments: [(1, StubVerdict.reported), (2, .recovered)])
    func aFlowIsJudgedOnItsSocket(attempts: Int, verdict: StubVerdict) async {
        let failures: [StubFailure] = [.serverError, .wsDrop, .wsGoingAway, .wsBadFrame, .truncatedBody, .grpcInternal]
        let report = await sweepReport(rules, options: StubSweepOptions(failures: failures, ruleFiles: .none)) { stub in
            try await Self.chat(with: stub, attempts: attempts)
        }
        #expect(report.rows.map(\.verdict) == [verdict, verdict, verdict, verdict, .notApplicable, .notApplicable])
    }
}
