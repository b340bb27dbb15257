import Foundation
import StubdTesting

@Suite(.stub([.when(.any, .status(200))], ruleFiles: .none)) struct VerifyingTests {
    private let stub: Stub

    init() async throws {
        stub = try .current
        for line in ["GET /a", "POST /b?q=x+y", "GET /a"] {
            _ = try await API(stub).send(line, body: line == "GET /a" ? nil : #"{"id": 7}"#)
        }
    }

    @Test(arguments: [
        ("/a", StubCount.exactly(2), true), ("/a", .once, false), ("/a", .atLeast(2), true), ("/a", .atLeast(3), false),
        ("/a", .atMost(2), true), ("/a", .atMost(1), false), ("/c", .never, true), ("/b", .never, false),
    ])
    func counts(path: String, count: StubCount, holds: Bool) async throws {
        #expect(try await issues { await stub.verify(StubMatcher(path), count) }.isEmpty == holds)
    }

    @Test func aFailedCheckPrintsWhatDidArrive() async throws {
        #expect(
            try await issues { await stub.verify("PUT /b") } == [
                """
                expected PUT /b exactly 1 time, but it came 0 times; 3 requests arrived:
                  GET /a  200  added-1
                  POST /b?q=x+y  200  added-1
                    body: {"id": 7}
                  GET /a  200  added-1
                """
            ])
    }

    @Test func order() async throws {
        await stub.verify(inOrder: "/a", "/b", "/a")
        await stub.verify(inOrder: "/a", "/a")
        let found = try await issues { await stub.verify(inOrder: "/b", "/a", "/b") }
        #expect(found.map { $0.hasPrefix("expected /b after /a, but none came") } == [true])
    }

    @Test func bodiesAndQueriesAreDecoded() async throws {
        let request = try await stub.requests(matching: isMethodPOST())[0]
        #expect(
            try request.decode([String: Int].self) == ["id": 7]
                && request.queryItems == [URLQueryItem(name: "q", value: "x y")])
        #expect(
            #expect(throws: StubError.self) { try request.decode([Int].self) }?.description.contains(
                "is not a Array<Int>") == true)
    }

    /// With an hour to wait, only the arrival can end these in time.
    @Test func aWaitIsWokenByTheArrival() async throws {
        let last = try await stub.requests.last
        async let next = stub.waitForRequest("/a", after: last, within: .seconds(3600))
        async let sent = API(stub).send("GET /a")
        #expect(try await issues { await stub.verifyNoRequest("/a", after: last, within: .seconds(3600)) }.count == 1)
        #expect(try await next.number == 4)
        _ = try await sent
    }

    @Test func aWaitThatRunsOutSaysWhatCame() async throws {
        let error = await #expect(throws: StubError.self) {
            try await stub.waitForRequest("/c", within: .milliseconds(20))
        }
        #expect(
            error?.kind == .timedOut
                && error?.description.hasPrefix("waited 20ms for /c in vain; 3 requests arrived") == true)
        await stub.verifyNoRequest("/c", within: .milliseconds(20))
    }

    @Test func neverCannotPassOnceTheJournalHasDroppedRequests() async throws {
        for _ in 0..<17 { _ = try await API(stub).send("POST /big", body: String(repeating: "x", count: 1 << 20)) }
        #expect(try await issues { await stub.verify("/a", .never) }.map { $0.contains("no longer kept") } == [true])
    }
}
