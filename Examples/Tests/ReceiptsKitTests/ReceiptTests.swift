import ReceiptsKit
import StubdTesting

/// With no `rules`, the answers come from this package's `stubs` folder.
struct OneReceipt: ServiceTestable {
    let failures: FailureTable<HTTPError> = [.notFound: .notFound, .malformedJSON: .invalidResponse]

    func call(_ stub: Stub) async throws {
        _ = try await ReceiptsService(baseURL: stub.url, session: stub.session).receipt(id: 1)
    }
}

@Test func oneReceiptFails() async { await OneReceipt().checkFailures() }

@Test func receiptIsDecoded() async throws {
    try await withStub { stub in
        let receipt = try await ReceiptsService(baseURL: stub.url, session: stub.session).receipt(id: 1)
        #expect(receipt.merchant == "Corner Bakery")
        #expect(try await stub.journal().entries.map(\.target) == ["/receipts/1"])
    }
}
