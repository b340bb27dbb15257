import StubdCore
import StubdFormats

/// Passes each connection that a port accepts to the transport, unless `limits.connections` has been reached.
final class Network: Sendable {
    let loop: EventLoop
    private let table: ConnectionTable = ConnectionTable()
    private let connectionLimit: Int
    private let transport: any Transport
    /// Takes the place of each socket that is reset. It is opened in advance, so that a reset still works when
    /// descriptors have run out.
    private let spareSocket: Socket
    private let warn: @Sendable (String) -> Void

    init(transport: any Transport.Type, limits: Config.Limits, warn: @escaping @Sendable (String) -> Void)
        throws(StubError)
    {
        connectionLimit = limits.connections
        self.warn = Self.withoutRepeats(warn)

        do {
            spareSocket = try Socket.open()
            loop = try EventLoop()
        } catch {
            throw StubError(.unavailable, "cannot start the server: \(error)")
        }

        do {
            self.transport = try transport.init(limits: limits, warn: self.warn)
        } catch {
            loop.stop()
            spareSocket.release()
            throw error
        }
    }

    func listener(on socket: Socket, address: IPAddress, for destination: PortDestination) -> Listener {
        Listener(socket, address: address, loop: loop) { result in
            switch result {
            case .success(let client): self.serve(client, for: destination)
            case .failure(let error): self.warn("cannot accept connections for now: \(error)")
            }
        }
    }

    /// Call this once, after every listener is closed.
    func stop() {
        loop.stop()
        for connection in table.all {
            if connection.channel == nil {
                connection.close()
            } else {
                // The transport has taken this one over, and closes it when it stops.
                connection.abandon()
            }
        }
        transport.stop()
        spareSocket.release()
    }

    private func serve(_ client: Socket, for destination: PortDestination) {
        guard table.count < connectionLimit else {
            let reason =
                "there are \(connectionLimit) connections, which is the limit; raise limits.connections in the config"
            warn(reason)
            transport.reject(client, because: reason)
            client.release()
            return
        }

        let connection = table.insert { id in
            Connection(
                id: id, number: id, socket: client, destination: destination, table: table, loop: loop,
                spareSocket: spareSocket)
        }
        transport.serve(connection)
    }

    /// Wraps `warn`, so that it gets the same message at most once in 10 seconds.
    private static func withoutRepeats(_ warn: @escaping @Sendable (String) -> Void) -> @Sendable (String) -> Void {
        let lastTimes = Locked<[String: ContinuousClock.Instant]>([:])
        return { message in
            lastTimes.withLock { lastTimes in
                if let last = lastTimes[message], last + .seconds(10) >= .now { return }
                lastTimes[message] = .now
                warn(message)
            }
        }
    }
}
