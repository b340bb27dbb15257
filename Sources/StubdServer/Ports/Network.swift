#if os(Linux) || os(macOS)
import StubdCore

/// Joins the ports to libmicrohttpd: it accepts each connection, notes where it arrived, and hands it over.
final class Network: Sendable {
    let loop: EventLoop
    private let table: ConnectionTable = ConnectionTable()
    private let daemon: HTTPDaemon
    /// Stands in for each socket that is reset. It is opened now, so that a reset works when descriptors run out.
    private let spare: Socket
    private let warn: @Sendable (String) -> Void
    private let lastWarning: Locked<ContinuousClock.Instant?> = Locked(nil)

    init(warn: @escaping @Sendable (String) -> Void) throws(StubError) {
        do {
            spare = try Socket.open()
            loop = try EventLoop()
        } catch {
            throw StubError(.unavailable, "cannot start the server: \(error)")
        }
        guard let daemon = HTTPDaemon(table: table) else {
            loop.stop()
            spare.release()
            throw StubError(.unavailable, "libmicrohttpd did not start; check the limits on open files and threads")
        }
        self.daemon = daemon
        self.warn = warn
    }

    func listener(on socket: Socket, address: IPAddress, site: Site) -> Listener {
        Listener(socket, address: address, loop: loop) { result in
            switch result {
            case .success(let client): self.serve(client, at: site)
            case .failure(let error): self.warnNowAndThen("cannot accept connections for now: \(error)")
            }
        }
    }

    /// Call this once, after every listener is closed.
    func stop() {
        loop.stop()
        for connection in table.all { connection.abandon() }
        daemon.stop()
        spare.release()
    }

    private func serve(_ client: Socket, at site: Site) {
        let connection: Connection = table.insert {
            Connection(id: $0, socket: client, site: site, loop: loop, spare: spare)
        }
        if !daemon.adopt(client) { table.remove(connection) }
    }

    private func warnNowAndThen(_ message: String) {
        lastWarning.withLock { last in
            guard last.map({ $0 + .seconds(10) < .now }) ?? true else { return }
            last = .now
            warn(message)
        }
    }
}
#endif
