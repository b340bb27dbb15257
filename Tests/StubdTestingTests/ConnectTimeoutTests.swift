import StubdTesting
import Testing

@Suite struct ConnectTimeoutTests {
    @Test(arguments: [false, true])
    func aServiceGetsATimeoutAndMustReportIt(atOnce: Bool) async {
        let sound = service([.connectTimeout]) { try await $0.list() }.with {
            $0.failures = [.connectTimeout: .timeout]
            $0.atOnce = atOnce
        }
        let swallowing = service([.connectTimeout]) { (try? await $0.list()) ?? [] }

        #expect(await sound.failureReport().failedRows == [])
        #expect(await swallowing.failureReport().failedRows == ["connect-timeout"])
    }
}
