import Foundation
import StubdTesting

private struct Calling: CallbackServiceTestable {
    let rules: [StubRule] = [.get("/receipts", .json("[1]"))]
    let failures: FailureTable<APIError> = [.notFound: .notFound]
    let table: [StubFailure] = [.serverError]
    var deadline: Duration = .seconds(60)
    var requiresMainQueue = false
    let deliver: @Sendable (Result<[Int], any Error>, StubCompletion) -> Void

    func call(_ stub: Stub, done: StubCompletion) {
        Task { deliver(await Task { try await API(stub).list() }.result, done) }
    }
}

extension Result {
    fileprivate var error: Failure? { if case .failure(let error) = self { error } else { nil } }
}

@Suite struct CallbackTests {
    @Test func eachShapeOfCallbackPasses() async {
        #expect(await Calling { $1.result($0) }.failureReport().results.map(\.problem) == [nil, nil, nil])
        #expect(await Calling { $1.valueOrError(try? $0.get(), $0.error) }.failureReport().problems == [])
        #expect(await Calling { $1.error($0.error) }.failureReport().problems == [])
    }

    @Test func aHiddenFailureFails() async {
        #expect(
            await Calling { $1.valueOrError((try? $0.get()) ?? [], nil) }.failureReport().failedRows == [
                "server-error", "not-found",
            ])
    }

    @Test func callingBackTwiceFails() async {
        let report = await Calling { result, done in
            if let error = result.error as? APIError, error == .serverError { done.error(error) }
            done.error(result.error as? APIError == .notFound ? result.error : nil)
        }.failureReport()
        #expect(
            report.problems == ["server-error: the service called back twice: with serverError, and then with success"])
    }

    @Test func neverCallingBackFails() async {
        let report = await Calling(deadline: .seconds(5)) { if $0.error as? APIError != .notFound { $1.result($0) } }
            .failureReport()
        #expect(
            report.problems.map { $0.hasPrefix("not-found: the call never called back within its deadline") } == [true],
            "\(report.problems)")
    }

    @Test func neitherAValueNorAnErrorFails() async {
        let report = await Calling { $1.valueOrError(nil as Int?, $0.error) }.failureReport()
        #expect(report.problems == ["success: the callback had neither a value nor an error"])
    }

    @Test func theMainQueueCanBeRequired() async {
        let report = await Calling(requiresMainQueue: true) { result, done in
            (result.error as? APIError == .notFound ? DispatchQueue.global() : .main).async { done.result(result) }
        }.failureReport()
        #expect(report.problems == ["not-found: the callback did not come on the main queue"])
    }
}
