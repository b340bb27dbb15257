// Most of these tests fail on purpose. `check` runs each in a process of its own, and reads what it prints.
import Foundation
import StubdTesting
import XCTest

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

enum HTTPError: Error { case invalidCredentials, other }

struct Service: ServiceTestable {
    let rules: [StubRule] = [.get("/a", .json("[]"))]
    let failures: FailureTable<HTTPError> = [.forbidden: .invalidCredentials]
    let table: [StubFailure] = [.notFound]
    let ruleFiles: StubRuleFiles = .none
    var on403: @Sendable () -> HTTPError = { .invalidCredentials }

    func call(_ stub: Stub) async throws {
        let status = try await (stub.session.data(from: stub.url.appendingPathComponent("a")).1 as! HTTPURLResponse)
            .statusCode
        if status != 200 { throw status == 403 ? on403() : HTTPError.other }
    }
}

let wrong = Service { .other }

@Test func rightService() async { await Service().checkFailures() }

@Test func wrongUnderSwiftTesting() async { await wrong.checkFailures() }

@Test(arguments: wrong.rows) func wrongByRow(_ row: Service.Row) async { await row.check() }

@Test func wrongInADetachedTask() async { await Task.detached { await wrong.checkFailures() }.value }

final class Cases: XCTestCase {
    func testWrongUnderXCTest() async { await wrong.checkFailures() }

    func testTwoSharedStubs() async throws {
        for _ in 0..<2 { _ = try await makeStub(options: .sharedSession) }
    }

    func testMissUnderXCTest() async throws { try await askForB(makeStub(onlyA)) }
}

let onlyA: [StubRule] = [.get("/a", .status(200))]

func askForB(_ stub: Stub) async throws { _ = try await stub.session.data(from: stub.url.appendingPathComponent("b")) }

@Test(.stub(onlyA)) func missUnderATrait() async throws { try await askForB(.current) }

@Test func trapsOn403() async { await Service { fatalError("the service's own trap") }.checkFailures() }

struct OwnSession: ServiceTestable {
    let rules: [StubRule] = [.get("/", .failure(.serverError))]
    let failures: FailureTable<HTTPError> = [:]
    let deadline: Duration = .seconds(5)

    func call(_ stub: Stub) async throws {
        let session = URLSession(configuration: .ephemeral)
        @Sendable func fetch() async throws -> Int {
            _ = try await session.data(from: stub.url)
            throw HTTPError.other
        }
        for _ in 0..<100_000 {
            async let first = fetch()
            async let second = fetch()
            _ = try? await first + second
        }
    }
}

@Test func deadlocksItsOwnSession() async { await OwnSession().checkFailures() }
