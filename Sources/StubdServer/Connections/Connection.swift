#if os(Linux) || os(macOS)
/// One client's socket, and the only owner of its suspending and resuming.
///
/// A stray resume cancels the next suspend, and stopping libmicrohttpd with a connection suspended aborts the
/// process. So timers, hang-ups, resets and shutdown all go through this lock.
final class Connection: Sendable {
    enum Wait {
        case until(ContinuousClock.Instant)
        /// One of a run of short waits with no known end, so a client that leaves ends it too.
        case poll(at: ContinuousClock.Instant)
        case untilClientLeaves
        /// Until `wake` is called.
        case forWork
    }

    private struct State {
        var parked: HTTPWire?
        var registrations: [EventLoop.Registration] = []
        /// Counts the waits, so that a timer of an earlier one wakes nothing.
        var waits: Int = 0
        var isInterrupted: Bool = false
        var isAbandoned: Bool = false
    }

    /// A client that half-closes after its request looks gone and still wants its answer, so a short wait is sat out.
    private static let longestUnwatchedWait: Duration = .seconds(5)

    let id: Int
    let socket: Socket
    let site: Site
    private let loop: EventLoop
    private let spare: Socket
    private let state: Locked<State> = Locked(State())

    init(id: Int, socket: Socket, site: Site, loop: EventLoop, spare: Socket) {
        self.id = id
        self.socket = socket
        self.site = site
        self.loop = loop
        self.spare = spare
    }

    /// Whether the current exchange must end without its answer.
    var isInterrupted: Bool { state.withLock { $0.isInterrupted } }

    func beginExchange() { state.withLock { $0.isInterrupted = false } }

    /// Suspends the connection, from inside a callback. Returns false if it must end instead.
    func park(_ wire: HTTPWire, _ wait: Wait) -> Bool {
        state.withLock { state in
            guard !state.isInterrupted, !state.isAbandoned else { return false }
            wire.suspend()
            state.parked = wire
            state.waits += 1
            let thisWait: Int = state.waits
            let (deadline, watchesClient): (ContinuousClock.Instant?, Bool) =
                switch wait {
                case .until(let deadline): (deadline, deadline - .now > Self.longestUnwatchedWait)
                case .poll(let deadline): (deadline, true)
                case .untilClientLeaves: (nil, true)
                case .forWork: (nil, false)
                }
            if let deadline { state.registrations.append(loop.at(deadline) { self.end(thisWait, interrupting: false) }) }
            if watchesClient { state.registrations.append(loop.whenPeerLeaves(socket) { self.end(thisWait, interrupting: true) }) }
            return true
        }
    }

    func wake() { state.withLock(unpark) }

    /// Makes the current exchange end with a reset, now if it waits, and else when it next would.
    func interrupt() {
        state.withLock { state in
            state.isInterrupted = true
            unpark(&state)
        }
    }

    /// Closes a connection that is not held. libmicrohttpd then sees its end and frees it.
    func hangUp() {
        state.withLock { if !$0.isAbandoned { socket.shutDown() } }
    }

    /// Sends a TCP reset, from inside a callback. If this returns true, the callback must carry on and the next one fail.
    func reset(_ wire: HTTPWire) -> Bool {
        state.withLock { state in
            guard !state.isAbandoned else { return false }
            state.isAbandoned = true
            // Swapping the socket of a connection that is not suspended aborts the process under epoll.
            wire.suspend()
            socket.reset(leaving: spare)
            wire.resume()
            return true
        }
    }

    /// After this, nothing suspends the connection or touches its socket.
    func abandon() {
        state.withLock { state in
            (state.isAbandoned, state.isInterrupted) = (true, true)
            unpark(&state)
        }
    }

    private func end(_ wait: Int, interrupting: Bool) {
        state.withLock { state in
            guard state.waits == wait, state.parked != nil else { return }
            if interrupting { state.isInterrupted = true }
            unpark(&state)
        }
    }

    private func unpark(_ state: inout State) {
        state.registrations.forEach(loop.cancel)
        state.registrations = []
        state.parked?.resume()
        state.parked = nil
    }
}
#endif
