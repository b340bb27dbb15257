import StubdCore
import StubdFormats
import StubdServer

/// The connections that speak HTTP/2. They share one thread, which starts with the first of them.
final class HTTP2Server: Sendable {
    private struct State {
        var loop: EventLoop?
        /// By connection id.
        var connections: [Int: HTTP2Connection] = [:]
    }

    let limits: Config.Limits
    let warn: @Sendable (String) -> Void
    let headCache: ResponseHeadCache = ResponseHeadCache()
    private let certificates: HandshakeCertificate.Source
    private let state: Locked<State> = Locked(State())

    init(
        limits: Config.Limits, certificates: @escaping HandshakeCertificate.Source,
        warn: @escaping @Sendable (String) -> Void
    ) {
        self.limits = limits
        self.certificates = certificates
        self.warn = warn
    }

    /// Takes over a connection from which nothing but a CONNECT has been read.
    func serve(_ connection: Connection, on channel: Connection.Channel) {
        guard let loop = startedLoop(), let stream = stream(of: connection, isEncrypted: channel.isEncrypted),
            let served = HTTP2Connection(connection, over: stream, loop: loop, server: self)
        else {
            warn("cannot speak HTTP/2; check the limits on memory, open files and threads")
            return connection.close()
        }

        connection.beginServing(on: channel)
        state.withLock { $0.connections[connection.id] = served }
        loop.at(.now) { served.flush() }
    }

    func forget(_ connection: Connection) { state.withLock { $0.connections[connection.id] = nil } }

    func stop() {
        state.withLock { $0.loop }?.stop()
        // Closing a connection takes the lock, so the connections are copied out first.
        let connections = state.withLock { Array($0.connections.values) }
        for connection in connections { connection.close() }
    }

    private func startedLoop() -> EventLoop? {
        state.withLock { state in
            if state.loop == nil { state.loop = try? EventLoop() }
            return state.loop
        }
    }

    private func stream(of connection: Connection, isEncrypted: Bool) -> (any ByteStream)? {
        guard isEncrypted else { return connection.socket }
        let certificate = HandshakeCertificate(for: connection, from: certificates)
        return HTTP2TLSStream(on: connection.socket, certificate: certificate)
    }
}
