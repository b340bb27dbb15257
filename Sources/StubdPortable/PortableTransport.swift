import StubdCore
import StubdEngine
import StubdFormats
import StubdHTTP1
import StubdLibraries
import StubdServer

/// HTTP/1.1 in Swift, for tests on systems that have no libmicrohttpd. It speaks no TLS.
package final class PortableTransport: Transport {
    package static let workContext: WorkContext = .withSystemLibraries(regexEngine: FoundationRegexEngine())

    private static let adviceOnTLS: String =
        "a client began a TLS handshake, and the server that these tests embed speaks no TLS; "
        + "send https URLs through stub.session, or start a daemon with `stubd` and set STUBD_ADMIN_URL to its address"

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

    /// A TLS client does not show its user a plain-text response, so the advice also goes to the log and the journal.
    private func refuseHandshake(on connection: Connection, through tunnel: Authority?) {
        warn(Self.adviceOnTLS)
        connection.recordRefusedHandshake(through: tunnel, because: Self.adviceOnTLS)
        connection.socket.sendRefusal(status: 400, Self.adviceOnTLS)
        connection.close()
    }
}
