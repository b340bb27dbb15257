import StubdCore
import StubdServer

/// Tells from a new connection's first bytes whether it speaks HTTP/1.1, HTTP/2 or TLS.
///
/// If the connection starts with a CONNECT, a `ConnectReader` answers that, and the bytes inside the tunnel decide.
package struct ProtocolSniffer: Sendable {
    private enum Outcome {
        /// No unread bytes are there, so the socket can be watched for more.
        case needsMoreBytes
        /// The bytes so far, such as `CON`, could start a CONNECT, HTTP/2 or another method. They stay unread, so the socket
        /// stays readable and watching it would spin. It is checked again after a pause instead.
        case ambiguous
        case plain, encrypted
        /// HTTP/2 without TLS, by prior knowledge.
        case plainHTTP2
        case ended
    }

    /// The first byte of a TLS handshake record (RFC 8446, section 5.1).
    private static let handshakeRecord: UInt8 = 0x16
    /// How the preface of HTTP/2 starts (RFC 9113, section 3.4). It is as long as `ConnectReader.opening`.
    private static let prefaceOpening: [UInt8] = "PRI * HT".bytes
    /// The pause after ambiguous bytes doubles each time. Once it reaches this, the connection counts as plain HTTP.
    private static let longestPause: Duration = .seconds(2)

    /// The host that a CONNECT asked for, once that has been answered.
    private var tunnel: Authority?
    private var connectReader: ConnectReader = ConnectReader()

    /// Calls `admit` once it is known what the connection speaks, unless the connection ends before that.
    package static func sniff(_ connection: Connection, then admit: @escaping @Sendable (Connection.Channel) -> Void) {
        ProtocolSniffer().continueSniffing(on: connection, pause: .milliseconds(1), admit)
    }

    private func continueSniffing(
        on connection: Connection, pause: Duration, _ admit: @escaping @Sendable (Connection.Channel) -> Void
    ) {
        var next = self
        switch next.examine(connection.socket) {
        case .needsMoreBytes:
            connection.whenReadable { [next] in next.continueSniffing(on: connection, pause: pause, admit) }
        case .ambiguous where pause < Self.longestPause:
            connection.after(pause) { [next] in next.continueSniffing(on: connection, pause: pause * 2, admit) }
        case .plain, .ambiguous:
            admit(Connection.Channel(tunnel: next.tunnel, isEncrypted: false))
        case .plainHTTP2:
            admit(Connection.Channel(tunnel: next.tunnel, isEncrypted: false, isHTTP2: true))
        case .encrypted:
            admit(Connection.Channel(tunnel: next.tunnel, isEncrypted: true))
        case .ended:
            connection.close()
        }
    }

    /// Peeks at the socket's next bytes. Only those of a CONNECT are consumed.
    private mutating func examine(_ socket: Socket) -> Outcome {
        if connectReader.isInsideHead { return readConnect(from: socket) }

        guard let start = socket.receive(atMost: ConnectReader.opening.count, peeking: true) else {
            return .needsMoreBytes
        }
        guard let firstByte = start.first else { return .ended }
        if Self.prefaceOpening.starts(with: start) { return start == Self.prefaceOpening ? .plainHTTP2 : .ambiguous }

        // A connection gets one tunnel. A second CONNECT inside it is passed on to `Exchange`, which refuses it.
        let mayBeConnect = tunnel == nil && ConnectReader.opening.starts(with: start)
        guard mayBeConnect else { return firstByte == Self.handshakeRecord ? .encrypted : .plain }
        guard start == ConnectReader.opening else { return .ambiguous }
        return readConnect(from: socket)
    }

    private mutating func readConnect(from socket: Socket) -> Outcome {
        switch connectReader.read(from: socket) {
        case .needsMoreBytes:
            return .needsMoreBytes
        case .ended:
            return .ended
        case .established(let target):
            tunnel = target
            return examine(socket)
        }
    }
}
