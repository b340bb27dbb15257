/// The calls with which a test controls a sandbox: a private port with its own added rules, state and journal.
///
/// The embedded server implements them directly, and the client of a daemon sends them to the admin API.
/// A nil `sandbox` stands for the main port.
package protocol SandboxControl: Sendable {
    func makeSandbox(_ options: SandboxOptions) async throws -> SandboxAddress
    func deleteSandbox(_ sandbox: String) async throws

    /// Adds the rules as one batch, and returns the id of each.
    func add(_ rules: [StubRule], to sandbox: String?) async throws -> [String]
    func rules(in sandbox: String?) async throws -> [StubListedRule]
    /// Removes one added rule, or all of them if `id` is nil.
    func removeRule(_ id: String?, from sandbox: String?) async throws

    /// Forces a failure in place of any earlier one, or clears it if `failure` is nil.
    func force(_ failure: ForcedFailure?, on sandbox: String?) async throws

    func journal(of sandbox: String?) async throws -> StubJournal
    /// Returns the matching requests once there are enough of them, or the time is up. Each arrival wakes the search.
    func search(_ query: JournalQuery, in sandbox: String?) async throws -> StubJournal

    /// Opens or closes a gate, or releases one request from it.
    func operate(_ command: GateCommand, in sandbox: String?) async throws

    /// Sends on the open WebSockets that the command selects, and returns their number. It throws if there is none.
    func send(_ command: WebSocketCommand, in sandbox: String?) async throws -> Int

    func state(of sandbox: String?) async throws -> [String: String]
    /// Sets or unsets the named states, and leaves the others as they are.
    func changeState(_ changes: StateChanges, in sandbox: String?) async throws

    func reset(_ sandbox: String?) async throws
}
