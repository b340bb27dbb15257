import StubdCore

/// A thread that waits for sockets and timers. A socket can have one registration with each loop.
///
/// Actions run with no lock held, so one can still run just after it was cancelled, and must check that it is wanted.
package final class EventLoop: Sendable {
    package typealias Action = @Sendable () -> Void

    /// A handle for a scheduled action, by which it can be cancelled.
    package struct Registration: Sendable {
        fileprivate let token: UInt64
        fileprivate let watched: (socket: Socket, event: SocketEvent)?
    }

    /// What the lock guards.
    private struct State {
        var actions: [UInt64: Action] = [:]
        var timers: TimerQueue = TimerQueue()
        /// Unlike a descriptor, a token is never reused, so an event for a closed socket finds no action.
        var lastToken: UInt64 = wakeupToken
        var thread: NativeThread?
        var isStopped: Bool = false
    }

    private static let wakeupToken: UInt64 = 1
    /// One hour. A longer wait could overflow the poller's 32-bit timeout.
    private static let longestPollMilliseconds: Double = 3_600_000
    /// Keeps a queue of only a few timers from being searched for cancelled ones again and again.
    private static let cancelledTimerAllowance: Int = 64

    private let poller: Poller
    private let wakeupPipe: WakeupPipe
    private let state: Locked<State> = Locked(State())

    package init() throws(SystemError) {
        wakeupPipe = try WakeupPipe()
        poller = try Poller()
        poller.add(wakeupPipe.readEnd, for: .readable, token: Self.wakeupToken)
        let thread = try NativeThread { self.run() }
        state.withLock { $0.thread = thread }
    }

    deinit {
        poller.release()
        wakeupPipe.release()
    }

    /// Runs the action whenever the socket has something to read, until the registration is cancelled.
    package func whenReadable(_ socket: Socket, _ action: @escaping Action) -> Registration {
        watch(socket, for: .readable, action)
    }

    package func whenWritable(_ socket: Socket, _ action: @escaping Action) -> Registration {
        watch(socket, for: .writable, action)
    }

    func whenPeerLeaves(_ socket: Socket, _ action: @escaping Action) -> Registration {
        watch(socket, for: .hangUp, action)
    }

    /// Runs the action once, at the deadline.
    @discardableResult
    package func at(_ deadline: ContinuousClock.Instant, _ action: @escaping Action) -> Registration {
        state.withLock { state in
            let token = Self.register(action, in: &state)

            // The thread sleeps until the earliest deadline that it knows of, so it must be woken for an earlier one.
            let isEarliest = if let earliest = state.timers.earliest { deadline < earliest } else { true }
            if isEarliest { wakeupPipe.signal() }
            state.timers.insert(TimerQueue.Timer(deadline: deadline, token: token))

            // A cancelled timer stays in the queue until it is due, so long ones would pile up there.
            if state.timers.count > 2 * state.actions.count + Self.cancelledTimerAllowance {
                let actions = state.actions
                state.timers.keep { actions[$0] != nil }
            }
            return Registration(token: token, watched: nil)
        }
    }

    /// Cancels a timer or a watch. Cancel a socket's watch before the socket is closed.
    package func cancel(_ registration: Registration) {
        if let (socket, event) = registration.watched { poller.remove(socket.descriptor, for: event) }
        _ = state.withLock { $0.actions.removeValue(forKey: registration.token) }
    }

    /// Stops the thread, and returns when no action is running any more.
    package func stop() {
        let thread: NativeThread? = state.withLock { state in
            state.isStopped = true
            return state.thread.take()
        }
        wakeupPipe.signal()
        thread?.join()

        // The actions are returned, so that what they capture is released outside the lock.
        _ = state.withLock { state in
            defer { state.actions = [:] }
            return state.actions
        }
    }

    func watch(_ socket: Socket, for event: SocketEvent, _ action: @escaping Action) -> Registration {
        let token = state.withLock { Self.register(action, in: &$0) }
        poller.add(socket.descriptor, for: event, token: token)
        return Registration(token: token, watched: (socket, event))
    }

    private static func register(_ action: @escaping Action, in state: inout State) -> UInt64 {
        state.lastToken += 1
        if !state.isStopped { state.actions[state.lastToken] = action }
        return state.lastToken
    }

    private func run() {
        while let timeout = nextPollTimeout() {
            let readyTokens = poller.wait(milliseconds: timeout)
            if readyTokens.contains(Self.wakeupToken) { wakeupPipe.drain() }
            for action in takeDueActions(readyTokens: readyTokens) { action() }
        }
    }

    /// The milliseconds until the next timer, or -1 if there is no timer. It is nil once the loop is stopped.
    private func nextPollTimeout() -> Int32? {
        state.withLock { state in
            guard !state.isStopped else { return nil }
            guard let deadline = state.timers.earliest else { return -1 }
            let milliseconds = ((deadline - .now).inSeconds * 1000).rounded(.up)
            return Int32(min(Self.longestPollMilliseconds, max(0, milliseconds)))
        }
    }

    /// The actions of the ready sockets, which stay registered, and of the due timers, which are removed.
    private func takeDueActions(readyTokens: [UInt64]) -> [Action] {
        state.withLock { state in
            var due = readyTokens.compactMap { state.actions[$0] }
            let now = ContinuousClock.now
            while let token = state.timers.removeFirst(dueBy: now) {
                if let action = state.actions.removeValue(forKey: token) { due.append(action) }
            }
            return due
        }
    }
}
