import StubdSweep

/// A sandbox that belongs to one test, and is checked when that test is done with it.
struct StubScope: Sendable {
    let stub: Stub
    private let allowsMisses: Bool
    private let site: CallSite

    init(_ rules: [StubRule], ruleFiles: StubRuleFiles, allowsMisses: Bool, at site: CallSite) async throws {
        let control: any SandboxControl = try Backend.control()
        let address: SandboxAddress = try await control.makeSandbox(ruleFiles.options(forTestAt: site.path))
        do {
            stub = try Stub(control: control, id: address.id, url: address.url)
            if !rules.isEmpty { try await stub.add(rules) }
        } catch {
            try? await control.deleteSandbox(address.id)
            throw error
        }
        self.allowsMisses = allowsMisses
        self.site = site
        DeadlockWatch.start()
    }

    func end() async {
        do {
            let journal: StubJournal = try await stub.journal()
            try await stub.delete()
            if !allowsMisses, journal.misses > 0 { site.fail(journal.firstMissReport) }
        } catch {
            site.fail("the stub could not be checked: \(error)")
        }
    }
}
