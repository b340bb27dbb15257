/// What stubd sends on a WebSocket: a message, a ping, or the socket's end. A string literal is a text message.
///
/// ```swift
/// let feed = StubResponse.webSocket(onOpen: ["hello", .json(#"{"price": 7}"#).delayed(by: .seconds(1)), .close()])
/// ```
public struct StubMessage: Sendable, Hashable, ExpressibleByStringInterpolation {
    package enum Content: Sendable, Hashable {
        case text(utf8: [UInt8])
        /// It is sent as text. It differs only in how a template's tags are read.
        case json(utf8: [UInt8])
        case binary([UInt8])
        case ping([UInt8])
        case close(code: Int, reason: String)
        case failure(StubFailure)
    }

    package var content: Content
    /// The wait since the message before it in its list.
    package var delay: Duration = .zero
    /// The most bytes of the message in one frame. Nil sends it in one frame.
    package var fragmentSize: Int?

    package init(_ content: Content) { self.content = content }

    /// A text message.
    public init(stringLiteral text: String) { self = .text(text) }

    /// A text message.
    public static func text(_ text: String) -> StubMessage { StubMessage(.text(utf8: text.bytes)) }

    /// A text message with this JSON, byte for byte. Text that is not JSON is an error where the message is used.
    public static func json(_ text: String) -> StubMessage { StubMessage(.json(utf8: text.bytes)) }

    /// A binary message.
    public static func data(_ bytes: some Sequence<UInt8>) -> StubMessage { StubMessage(.binary(Array(bytes))) }

    /// A ping, which a client answers with a pong.
    public static func ping(_ text: String = "") -> StubMessage { StubMessage(.ping(text.bytes)) }

    /// Starts the closing handshake.
    public static func close(code: Int = 1000, reason: String = "") -> StubMessage {
        StubMessage(.close(code: code, reason: reason))
    }

    /// Fails the socket with a failure of the `webSocket` table, such as `.wsDrop`.
    public static func failure(_ failure: StubFailure) -> StubMessage { StubMessage(.failure(failure)) }

    /// This message, after a wait that starts when the message before it is sent.
    public func delayed(by delay: Duration) -> StubMessage {
        var message = self
        message.delay = delay
        return message
    }

    /// This message, split into frames of at most this many bytes.
    public func fragmented(every size: Int) -> StubMessage {
        var message = self
        message.fragmentSize = size
        return message
    }

    package var isDrop: Bool { content == .failure(.wsDrop) }

    /// The bytes of its text or data.
    package var size: Int {
        switch content {
        case .text(let bytes), .json(let bytes), .binary(let bytes), .ping(let bytes): bytes.count
        case .close, .failure: 0
        }
    }

    /// Whether it is a close or a failure, after which no message is sent.
    package var isLast: Bool {
        switch content {
        case .close, .failure: true
        case .text, .json, .binary, .ping: false
        }
    }
}
