// Most of these tests fail on purpose. `check` runs each in a process of its own, and reads what it prints.
// It expects a failure to be reported at the line of the test's `func`, so those tests must stay on one line.
import Foundation
import StubdTesting
import XCTest

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

enum HTTPError: Error { case invalidCredentials, other }

/// A service with one request. It is correct unless `on403` is replaced.
struct Service: ServiceTestable {
    let rules: [StubRule] = [.get("/a", .json("[]"))]
    let failures: FailureTable<HTTPError> = [.forbidden: .invalidCredentials]
    let table: [StubFailure] = [.notFound]
    let ruleFiles: StubRuleFiles = .none
    var on403: @Sendable () -> HTTPError = { .invalidCredentials }

    func call(_ stub: Stub) async throws {
        let (_, response) = try await stub.session.data(from: stub.url.appendingPathComponent("a"))
        switch (response as! HTTPURLResponse).statusCode {
        case 200: return
        case 403: throw on403()
        default: throw HTTPError.other
        }
    }
}

/// It throws the wrong error for a 403.
let wrong = Service(on403: { .other })

@Test func rightService() async { await Service().checkFailures() }

@Test func wrongUnderSwiftTesting() async { await wrong.checkFailures() }

@Test(arguments: wrong.rows) func wrongByRow(_ row: Service.Row) async { await row.check() }

@Test func wrongInADetachedTask() async { await Task.detached { await wrong.checkFailures() }.value }

final class Cases: XCTestCase {
    func testWrongUnderXCTest() async { await wrong.checkFailures() }

    func testTwoSharedStubs() async throws {
        for _ in 0..<2 { _ = try await makeStub(options: .sharedSession) }
    }

    func testWrongWithoutAsync() { wrong.checkFailures() }

    func testBadRuleWithoutAsync() { _ = makeStub([.get("/a", .json("{"))]) }

    /// stubd takes 0.0.0.0 for another machine, and Linux connects it to loopback.
    func testEscapeFromAQueue() {
        let stub = makeStub(onlyA, options: .thorough)
        let url = URL(string: "http://0.0.0.0:\(stub.url.port!)/a")!
        let done = expectation(description: "the request ends")
        DispatchQueue.global().async { URLSession.shared.dataTask(with: url) { _, _, _ in done.fulfill() }.resume() }
        wait(for: [done], timeout: 60)
    }

    func testMissUnderXCTest() async throws { try await askForB(makeStub(onlyA)) }
}

let onlyA: [StubRule] = [.get("/a", .status(200))]

/// Makes a request that `onlyA` does not match.
func askForB(_ stub: Stub) async throws {
    _ = try await stub.session.data(from: stub.url.appendingPathComponent("b"))
}

@Test(.stub(onlyA)) func missUnderATrait() async throws { try await askForB(.current) }

@Test func trapsOn403() async { await Service { fatalError("the service's own trap") }.checkFailures() }

/// Its rows run in turn, so the wrong error for the 404 is found before the 403 traps.
struct TrapsLate: ServiceTestable {
    let rules: [StubRule] = [.get("/a", .json("[]"))]
    let failures: FailureTable<HTTPError> = [.notFound: .invalidCredentials]
    let table: [StubFailure] = [.conflict, .notFound, .forbidden, .serverError]
    let ruleFiles: StubRuleFiles = .none
    let usesSharedSession = true

    func call(_ stub: Stub) async throws { try await Service { fatalError("the service's own trap") }.call(stub) }
}

@Test func trapsAfterAFinding() async { await TrapsLate().checkFailures() }

/// Blocks the queue that every URLSession shares on Linux, as Foundation's deadlock does.
///
/// The deadlock itself comes from a race, which on a busy machine ends about one time in four with a trap instead.
final class QueueBlocker: URLProtocol {
    override class func canInit(with request: URLRequest) -> Bool { true }
    override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }
    override func startLoading() { DispatchSemaphore(value: 0).wait() }
    override func stopLoading() {}
}

/// A service whose own session deadlocks.
struct OwnSession: ServiceTestable {
    let rules: [StubRule] = [.get("/", .failure(.serverError))]
    let failures: FailureTable<HTTPError> = [:]
    let deadline: Duration = .seconds(5)

    func call(_ stub: Stub) async throws {
        let configuration = URLSessionConfiguration.ephemeral
        configuration.protocolClasses = [QueueBlocker.self]
        _ = try await URLSession(configuration: configuration).data(from: stub.url)
    }
}

@Test func deadlocksItsOwnSession() async { await OwnSession().checkFailures() }
