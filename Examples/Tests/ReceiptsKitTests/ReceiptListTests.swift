import ReceiptsKit
import StubdTesting

/// A suite on the main actor can conform too, as the tests of a view model must.
@MainActor
struct ReceiptListTests: ServiceTestable {
    let rules: [StubRule] = [.get("/receipts", .json("[1, 2]"))]
    let failures: FailureTable<HTTPError> = [.timeout: .timeout]
    let table: [StubFailure] = .standard

    func call(_ stub: Stub) async throws {
        MainActor.assertIsolated()
        let ids = try await ReceiptsService(baseURL: stub.url, session: stub.session).receipts()
        #expect(ids == [1, 2])
    }

    @Test func listFails() async { await checkFailures() }
}
