import Foundation

/// A client for the admin API of a running daemon.
///
/// ```swift
/// let stub = try await StubClient().makeSandbox()
/// try await stub.add(.get("/receipts", .json("[1, 2]")))
/// ```
public struct StubClient: Sendable {
    private let connection: AdminConnection

    /// Makes a client. Nothing is sent until it is used.
    /// - Parameters:
    ///   - url: The daemon's main port. The default is `STUBD_ADMIN_URL`, or else `http://127.0.0.1:8080`.
    ///   - token: For a daemon that listens beyond loopback. The default is `STUBD_TOKEN`.
    public init(url: URL? = nil, token: String? = nil) {
        connection = AdminConnection(address: url?.absoluteString, token: token)
    }

    /// The rules, forced failure and journal of the main port, which every user of the daemon shares.
    public func mainPort() throws -> Stub {
        try Stub(control: connection, id: nil, url: connection.address)
    }

    /// Checks that the daemon is ready, and says what it is.
    @discardableResult
    public func health() async throws -> StubHealth {
        try await connection.health()
    }

    /// Opens a private port with its own added rules, forced failure and journal.
    /// - Parameters:
    ///   - stubs: Folders or rule files on the daemon's machine, in place of its own. An empty list means none.
    ///   - config: A config on the daemon's machine, in place of its own.
    ///   - failure: A failure to force from the start.
    ///   - keepAlive: Whether connections stay open. Clients silently resend on those, which can hide a failure.
    public func makeSandbox(
        stubs: [String]? = nil, config: String? = nil, failure: StubFailure? = nil, keepAlive: Bool = false
    ) async throws -> Stub {
        let address: SandboxAddress = try await connection.makeSandbox(
            SandboxOptions(stubs: stubs, config: config, failure: failure, keepAlive: keepAlive))
        return try Stub(
            control: connection, id: address.id, url: address.url,
            needsForwarding: address.needsForwarding || failure?.urlErrorCode != nil)
    }
}

/// What a daemon says of itself.
public struct StubHealth: Sendable {
    /// The daemon's version.
    public let version: String
    /// The URL of each port under `hosts` in its config.
    public let hosts: [String: URL]
}
