import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// A sandbox: a private port with its own added rules, forced failure and journal.
public final class Stub: Sendable {
    /// The base URL for the service under test.
    public let url: URL
    /// The sandbox's id in the admin API, or nil for the main port.
    public let id: String?
    /// The timeout of `session`. Give it to a service that makes its own session, so that rows which stall end soon.
    public let timeout: TimeInterval

    private let control: any SandboxControl
    private let madeSession: Guarded<URLSession?> = Guarded(nil)

    package init(control: any SandboxControl, id: String?, url: String, timeout: TimeInterval = 60) throws {
        guard let parsed = URL(string: url), parsed.host != nil else {
            throw StubError(.invalidInput, "\(url.quoted) is not a URL; write it as http://127.0.0.1:8080")
        }
        self.control = control
        self.id = id
        self.url = parsed
        self.timeout = timeout
    }

    /// A session that shares no cache, cookies or connections with any other, and goes straight to loopback.
    public var session: URLSession {
        madeSession.withLock { made in
            let session: URLSession = made ?? URLSession(configuration: configuration)
            made = session
            return session
        }
    }

    /// A new configuration like that of `session`, for a service that needs a delegate or headers of its own.
    public var configuration: URLSessionConfiguration { .isolated(timeout: timeout) }

    /// Adds rules as one batch, which wins over all earlier rules. Returns their ids.
    @discardableResult
    public func add(_ rules: [StubRule]) async throws -> [String] { try await control.add(rules, to: id) }

    /// Adds rules as one batch, which wins over all earlier rules. Returns their ids.
    @discardableResult
    public func add(_ rules: StubRule...) async throws -> [String] { try await add(rules) }

    /// The added rules, newest batch first, and then those of the files.
    public func rules() async throws -> [StubListedRule] { try await control.rules(in: id) }

    /// Removes one added rule.
    public func removeRule(id rule: String) async throws { try await control.removeRule(rule, from: id) }

    /// Removes every added rule.
    public func removeAllRules() async throws { try await control.removeRule(nil, from: id) }

    /// Forces a failure on every request, matched or not, in place of any failure that was forced before.
    /// - Parameters:
    ///   - failure: What the requests get.
    ///   - request: Narrows it to the requests that match.
    ///   - rule: Narrows it to the requests that the rule of this id answers.
    ///   - skip: How many of those pass first.
    ///   - times: How many then fail. The default is all.
    public func force(
        _ failure: StubFailure, on request: StubMatcher? = nil, rule: String? = nil, skip: Int = 0, times: Int? = nil
    ) async throws {
        try await control.force(ForcedFailure(failure, request: request, rule: rule, skip: skip, times: times), on: id)
    }

    /// Ends the forced failure.
    public func clearFailure() async throws { try await control.force(nil, on: id) }

    /// The requests that arrived, or those of them that match.
    public func journal(matching request: StubMatcher? = nil) async throws -> StubJournal {
        try await control.journal(of: id, matching: request)
    }

    /// Clears the added rules, the forced failure, the sequences and the journal, and ends held connections.
    public func reset() async throws { try await control.reset(id) }

    /// Frees the port and all that the sandbox holds. Its methods throw after this.
    public func delete() async throws {
        guard let id else { throw StubError(.invalidInput, "the main port cannot be deleted; use reset()") }
        try await control.deleteSandbox(id)
    }
}
