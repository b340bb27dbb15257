import StubdCore

/// Every open connection of a server.
final class ConnectionTable: Sendable {
    private let state: Locked<(lastID: Int, open: [Int: Connection])> = Locked((lastID: 0, open: [:]))
    private let lastStreamID: Locked<Int> = Locked(0)

    var count: Int { state.withLock { $0.open.count } }
    var all: [Connection] { state.withLock { Array($0.open.values) } }

    /// Makes a connection with the next id, and registers it here and with its sandbox.
    func insert(_ make: (_ id: Int) -> Connection) -> Connection {
        let connection = state.withLock { state in
            state.lastID += 1
            let connection = make(state.lastID)
            state.open[connection.id] = connection
            return connection
        }
        connection.destination.sandbox.add(connection)
        return connection
    }

    /// Streams count down from -1, so that the numbers of connections have no gaps. The table does not list them.
    func makeStreamID() -> Int {
        lastStreamID.withLock { id in
            id -= 1
            return id
        }
    }

    func remove(_ connection: Connection) {
        connection.destination.sandbox.remove(connection)
        state.withLock { $0.open[connection.id] = nil }
    }
}
