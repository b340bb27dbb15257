extension StubResponse {
    package enum Body: Hashable, Sendable {
        case empty
        /// JSON and text are kept as UTF-8, so that a reply can share their memory.
        case json(utf8: [UInt8])
        case text(utf8: [UInt8])
        case bytes([UInt8])
        /// A fixture, which is a file that is served as the body. `content` is empty in a rule read back from a daemon.
        case file(path: String, content: [UInt8])
        /// A fixture that stays on disk, and is read from the absolute path `location` while it is being sent.
        case largeFile(path: String, location: String, size: Int)
        /// A fixture whose path is a template, with every file that the path could name. No other file can be served,
        /// whatever a request puts into the path.
        case files(path: String, contents: [String: [UInt8]])
        case pieces([StubPiece], interval: Duration)
        case events([StubEvent], interval: Duration)
        indirect case webSocket(WebSocket)
        indirect case grpc(GRPC)
        /// A body that could not be made. Builders do not throw, so the error comes when the rule is added.
        case unavailable(String)
    }
}

extension StubResponse.Body {
    /// The bytes of the body. It is empty for a fixture that is only read or chosen when it is sent.
    package var content: [UInt8] {
        switch self {
        case .empty, .unavailable, .files, .largeFile, .webSocket: []
        case .json(let content), .text(let content), .bytes(let content), .file(_, let content): content
        case .pieces, .events: stream?.pieces.flatMap(\.content) ?? []
        case .grpc(let call): call.framedMessages.flatMap(\.content)
        }
    }

    /// The `Content-Type` for a response that does not set one.
    package var contentType: String? {
        switch self {
        case .empty, .unavailable, .webSocket: nil
        case .json: MediaType.json
        case .text: MediaType.text
        case .bytes: MediaType.binary
        case .file(let path, _), .files(let path, _), .largeFile(let path, _, _): MediaType.ofFile(path)
        case .pieces(let pieces, _):
            pieces.allSatisfy { $0.content.exactText != nil } ? MediaType.text : MediaType.binary
        case .events: MediaType.events
        case .grpc: GRPCFraming.contentType
        }
    }

    package var size: Int {
        if case .largeFile(_, _, let size) = self { return size }
        return content.count
    }

    /// Whether the body is one file, whose path is not a template.
    package var isFixture: Bool {
        switch self {
        case .file, .largeFile: true
        default: false
        }
    }

    package var isWebSocket: Bool {
        guard case .webSocket = self else { return false }
        return true
    }

    /// The pieces in which the body is sent, or nil if it is sent as a whole.
    package var stream: (pieces: [StubPiece], interval: Duration)? {
        switch self {
        case .pieces(let pieces, let interval): (pieces, interval)
        case .events(let events, let interval): (events.map(\.piece), interval)
        case .grpc(let call) where call.isTimed: (call.framedMessages, call.interval)
        default: nil
        }
    }
}
