import StubdCore

/// One port that accepts connections, and can refuse or ignore them for a while.
final class Listener: Sendable {
    /// What the lock guards.
    private struct State {
        var socket: Socket?
        var watch: EventLoop.Registration?
        /// stubd's own connection, which fills the queue of a port that ignores its clients.
        var blocker: Socket?
        var isListening: Bool = false
        var isClosed: Bool = false
    }

    /// The limit lets timers and other ports have their turn during a flood of connections.
    private static let maxAcceptsPerTurn: Int = 64

    let address: IPAddress
    let port: Int
    private let loop: EventLoop
    private let onAccept: @Sendable (Result<Socket, SystemError>) -> Void
    private let state: Locked<State>

    /// Takes over a bound socket.
    ///
    /// `onAccept` runs under the listener's lock, so it is not called after `refuse` or `close` has returned.
    init(
        _ socket: Socket, address: IPAddress, loop: EventLoop,
        onAccept: @escaping @Sendable (Result<Socket, SystemError>) -> Void
    ) {
        self.address = address
        self.loop = loop
        self.onAccept = onAccept
        port = socket.port
        state = Locked(State(socket: socket))
    }

    /// Starts to accept connections, unless it already does or has been closed.
    func listen() throws(SystemError) {
        try state.withLock { (state) throws(SystemError) in
            guard !state.isListening, !state.isClosed else { return }
            let socket = try boundSocket(&state)
            try socket.startListening()
            state.blocker.take()?.release()
            state.isListening = true
            startWatching(&state)
        }
    }

    /// Refuses connections until the next `listen`.
    ///
    /// Where the platform allows it, the port stays bound, so that no other process is given it in the meantime.
    func refuse() {
        state.withLock { state in
            guard !state.isClosed else { return }
            stopListening(&state)
            if Platform.boundPortRefuses { state.socket = try? Socket.bound(to: address, port: port) }
        }
    }

    /// Neither accepts nor refuses connections until the next `listen`. A client that is still trying then gets through.
    ///
    /// Linux drops a client's SYN while the queue of a listener is full. Darwin drops it at a port that is only bound.
    func ignoreClients() throws(SystemError) {
        guard Platform.boundPortRefuses else {
            return try state.withLock { (state) throws(SystemError) in
                guard !state.isClosed else { return }
                stopListening(&state)
                state.socket = try Socket.bound(to: address, port: port)
            }
        }

        try state.withLock { (state) throws(SystemError) in
            guard !state.isClosed, state.blocker == nil else { return }
            let socket = try boundSocket(&state)
            state.blocker = try socket.fillQueue(at: address)
            state.isListening = false
            if let watch = state.watch.take() { loop.cancel(watch) }
        }
    }

    func close() {
        state.withLock { state in
            stopListening(&state)
            state.isClosed = true
        }
    }

    /// The socket that holds the port. It binds a new one if there is none.
    private func boundSocket(_ state: inout State) throws(SystemError) -> Socket {
        if let socket = state.socket { return socket }

        let socket = try Socket.bound(to: address, port: port)
        state.socket = socket
        return socket
    }

    private func stopListening(_ state: inout State) {
        if let watch = state.watch { loop.cancel(watch) }
        state.socket?.stopListening()
        state.blocker?.release()
        state = State()
    }

    private func startWatching(_ state: inout State) {
        guard state.isListening, state.watch == nil, let socket = state.socket else { return }
        state.watch = loop.whenReadable(socket) { self.acceptWaitingClients() }
    }

    private func acceptWaitingClients() {
        state.withLock { state in
            guard state.watch != nil, let socket = state.socket else { return }
            for _ in 0..<Self.maxAcceptsPerTurn {
                let result = socket.acceptClient()
                switch result {
                case .success:
                    onAccept(result)
                case .failure(let error):
                    if error.isOutOfResources {
                        pauseWatching(&state)
                        onAccept(result)
                    }
                    return
                }
            }
        }
    }

    /// Stops accepting for a moment. A client that could not be accepted keeps the socket readable, so the loop would
    /// spin if it kept watching.
    private func pauseWatching(_ state: inout State) {
        if let watch = state.watch.take() { loop.cancel(watch) }
        loop.at(.now + .milliseconds(50)) {
            self.state.withLock { self.startWatching(&$0) }
        }
    }
}
