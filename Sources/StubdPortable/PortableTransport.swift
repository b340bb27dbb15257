import StubdCore
import StubdEngine
import StubdFormats
import StubdHTTP1
import StubdLibraries
import StubdServer

/// HTTP/1.1 in Swift, for tests on systems that have no libmicrohttpd. It speaks no TLS and no HTTP/2.
package final class PortableTransport: Transport {
    package static let workContext: WorkContext = .withSystemLibraries(regexEngine: FoundationRegexEngine())

    private static let adviceOnTLS: String =
        "a client began a TLS handshake, and the server that these tests embed speaks no TLS; "
        + "send https URLs through stub.session, or start a daemon with `stubd` and set STUBD_ADMIN_URL to its address"

    private static let adviceOnHTTP2: String =
        "a client began to speak HTTP/2, as gRPC does, and the server that these tests embed speaks only HTTP/1.1; "
        + "start a daemon with `stubd` and set STUBD_ADMIN_URL to its address"
    /// How long a client of HTTP/2 has to read its refusal.
    private static let timeToReadRefusal: Duration = .seconds(1)

    /// Every connection is read and written on this loop's thread.
    private let loop: EventLoop
    private let headLimit: Int
    private let warn: @Sendable (String) -> Void
    /// The wires of the open connections, by connection ID.
    private let wires: Locked<[Int: PortableWire]> = Locked([:])

    package init(limits: Config.Limits, warn: @escaping @Sendable (String) -> Void) throws(StubError) {
        do {
            loop = try EventLoop()
        } catch {
            throw StubError(.unavailable, "cannot start the server: \(error)")
        }
        headLimit = limits.headBufferSize
        self.warn = warn
    }

    package func serve(_ connection: Connection) {
        ProtocolSniffer.sniff(connection) { channel in
            guard !channel.isEncrypted else { return self.refuseHandshake(on: connection, through: channel.tunnel) }
            guard !channel.isHTTP2 else { return self.refuseHTTP2(on: connection) }

            connection.beginServing(on: channel)
            let wire = PortableWire(connection, loop: self.loop, headLimit: self.headLimit) {
                self.wires.withLock { $0[connection.id] = nil }
            }
            self.wires.withLock { $0[connection.id] = wire }
            wire.resume()
        }
    }

    package func reject(_ socket: Socket, because reason: String) { socket.sendRefusal(status: 503, reason) }

    package func stop() {
        loop.stop()
        // Closing a wire takes the lock, so the wires are copied out first.
        let openWires = wires.withLock { Array($0.values) }
        for wire in openWires { wire.close() }
    }

    private func refuseHTTP2(on connection: Connection) {
        warn(Self.adviceOnHTTP2)
        connection.recordRefusedHTTP2(because: Self.adviceOnHTTP2)
        connection.socket.sendAtOnce(HTTP2Frame.refusal(because: Self.adviceOnHTTP2))
        connection.socket.finishSending()
        // The client is still sending. Closing now would reset the connection, and could destroy the refusal.
        connection.after(Self.timeToReadRefusal) { connection.close() }
    }

    /// A TLS client does not show its user a plain-text response, so the advice also goes to the log and the journal.
    private func refuseHandshake(on connection: Connection, through tunnel: Authority?) {
        warn(Self.adviceOnTLS)
        connection.recordRefusedHandshake(through: tunnel, because: Self.adviceOnTLS)
        connection.socket.sendRefusal(status: 400, Self.adviceOnTLS)
        connection.close()
    }
}
