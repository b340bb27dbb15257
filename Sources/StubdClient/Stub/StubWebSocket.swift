import Foundation

/// The WebSockets of a stub whose handshakes match. A test sends on them, ends them, and waits for their messages.
///
/// ```swift
/// try await stub.add(.get("/chat", .webSocket(onOpen: ["hello"])))
/// let chat = stub.webSocket("GET /chat")
///
/// // Start the client, with stub.webSocketURL as its base URL.
/// try await chat.waitForConnection()
/// try await chat.send("news")
/// try await chat.waitForMessage("thanks")
///
/// try await chat.drop()
/// try await chat.waitForConnection()
/// ```
public struct StubWebSocket: Sendable {
    let request: StubMatcher
    let stub: Stub

    /// The messages of these sockets in both directions, oldest first.
    public var messages: [StubJournalMessage] {
        get async throws { Self.messages(in: try await stub.requests(matching: request)) }
    }

    /// Waits until one of the sockets is open, and returns its handshake.
    ///
    /// A socket that has ended does not count. So after `close` or `drop`, this waits for the client to reconnect.
    @discardableResult
    public func waitForConnection(within timeout: Duration = .seconds(10)) async throws -> StubJournalEntry {
        try await waitForSocket(.open, within: timeout)
    }

    /// Waits until the connection of one of the sockets is gone, and returns the handshake of the first such socket.
    @discardableResult
    public func waitForEnd(within timeout: Duration = .seconds(10)) async throws -> StubJournalEntry {
        try await waitForSocket(.finished, within: timeout)
    }

    /// Waits for the client's first message that meets the condition, and returns it.
    ///
    /// If none arrives in time, it throws an error that lists the messages that did.
    /// - Parameters:
    ///   - condition: The message to wait for, or nil for any. One that has arrived already counts.
    ///   - earlier: Only a message after this one counts.
    ///   - timeout: How long to wait.
    @discardableResult
    public func waitForMessage(
        _ condition: StubText? = nil, after earlier: StubJournalMessage? = nil, within timeout: Duration = .seconds(10)
    ) async throws -> StubJournalMessage {
        var query = JournalQuery(request: request, timeout: timeout)
        query.messages = JournalQuery.Messages(condition: condition, after: earlier?.number ?? 0)

        let wanted = try condition.map { "the message \(try $0.encoded().text.excerpt())" } ?? "a message"
        let entries = try await stub.waitForEntries(matching: query, describedAs: "\(wanted) on \(request.summary)")
        guard let first = Self.messages(in: entries).first else {
            throw StubError(.unexpectedAnswer, "the daemon found a socket without the message; run the same release")
        }
        return first
    }

    /// Sends on each of the sockets that is open. It throws if none is.
    public func send(_ messages: StubMessage...) async throws {
        try await send(messages)
    }

    /// Sends on each of the sockets that is open. It throws if none is.
    /// - Parameters:
    ///   - messages: What to send, in order.
    ///   - handshake: Narrows it to the socket that this request opened.
    public func send(_ messages: [StubMessage], to handshake: StubJournalEntry? = nil) async throws {
        let command = WebSocketCommand(messages: messages, request: request, number: handshake?.number)
        _ = try await stub.control.send(command, in: stub.id)
    }

    /// Closes the open sockets with the closing handshake.
    public func close(code: Int = 1000, reason: String = "") async throws {
        try await send(.close(code: code, reason: reason))
    }

    /// Ends the open sockets with a TCP reset, as a network that fails does.
    public func drop() async throws {
        try await fail(with: .wsDrop)
    }

    /// Fails the open sockets with a failure of the `webSocket` table, such as `.wsSilent`.
    public func fail(with failure: StubFailure) async throws {
        try await send(.failure(failure))
    }

    private func waitForSocket(_ state: JournalQuery.SocketState, within timeout: Duration) async throws
        -> StubJournalEntry
    {
        var query = JournalQuery(request: request, timeout: timeout)
        query.socketState = state
        let awaited = "a WebSocket of \(request.summary) to be \(state.rawValue)"
        return try await stub.waitForEntries(matching: query, describedAs: awaited)[0]
    }

    private static func messages(in entries: [StubJournalEntry]) -> [StubJournalMessage] {
        entries.flatMap { $0.webSocket?.messages ?? [] }.sorted { $0.number < $1.number }
    }
}

extension Stub {
    /// `url` with the scheme `ws`. It is the base URL for a WebSocket client.
    public var webSocketURL: URL {
        var parts = URLComponents(url: url, resolvingAgainstBaseURL: true)
        parts?.scheme = url.scheme == "https" ? "wss" : "ws"
        return parts?.url ?? url
    }

    /// Returns the WebSockets whose handshakes match, now or later.
    public func webSocket(_ request: StubMatcher = .any) -> StubWebSocket {
        StubWebSocket(request: request, stub: self)
    }
}
