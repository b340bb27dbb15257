import StubdCore
import StubdEngine

/// One client's socket, or one stream of HTTP/2 on such a socket. No other type suspends or resumes it.
///
/// So a stream waits, is held and is interrupted just as a connection of HTTP/1.1 is, without its neighbours.
///
/// To suspend a connection is to make the transport leave it alone while it waits, as for a delay or a gate.
///
/// In libmicrohttpd, a stray resume cancels the next suspend, and stopping with a connection suspended aborts the
/// process. So timers, hang-ups, resets and shutdown all go through this object's lock.
package final class Connection: Sendable {
    /// Whether a connection's requests come through a CONNECT tunnel or over TLS. The requests themselves do not say.
    package struct Channel: Sendable {
        /// The host that a CONNECT asked for.
        package let tunnel: Authority?
        package let isEncrypted: Bool
        package let isHTTP2: Bool

        package init(tunnel: Authority?, isEncrypted: Bool, isHTTP2: Bool = false) {
            self.tunnel = tunnel
            self.isEncrypted = isEncrypted
            self.isHTTP2 = isHTTP2
        }
    }

    /// A wait that is under way.
    private struct Suspension {
        let wire: any Wire
        let endsWhenClientLeaves: Bool
        let recordsClientLeaving: Bool
        let isForBody: Bool
        let webSocket: WebSocketSession?
        let timer: EventLoop.Registration?
    }

    /// What the lock guards.
    private struct State {
        var channel: Channel?
        var suspension: Suspension?
        /// What the event loop watches for: the first bytes, then the client's leaving, and then the next reminder.
        var watch: EventLoop.Registration?
        /// Numbers the suspensions, so that the timer of an earlier one cannot end a later one.
        var suspensionCount: Int = 0
        var deliveredAnswer: Answer?
        var deliveredReply: Reply?
        /// Whether more of an upstream's body has come while the connection was not waiting for it.
        var hasUnseenBody: Bool = false
        /// What ends the current admin call's wait, if its client leaves.
        var onClientLeaving: EventLoop.Action?
        var hasClientLeft: Bool = false
        /// Whether the current request must end without its reply. The next request clears it.
        var isInterrupted: Bool = false
        /// Whether the connection is ending for good. Nothing may then suspend it or touch its socket.
        var isAbandoned: Bool = false
    }

    /// A client that half-closes after its request looks as if it has left, but still wants its reply. So a wait of up
    /// to this length runs to its end, whatever the client does.
    static let longestWaitAfterHalfClose: Duration = .seconds(5)
    /// For the same reason, a longer wait of an admin call goes on for this long.
    private static let graceAfterHalfClose: Duration = .seconds(2)

    package let id: Int
    /// What the journal calls it. A stream has the number of its socket's connection.
    let number: Int
    package let socket: Socket
    let destination: PortDestination
    let loop: EventLoop
    private let table: ConnectionTable
    /// Takes the place of `socket` in a TCP reset.
    private let spareSocket: Socket
    private let state: Locked<State> = Locked(State())

    init(
        id: Int, number: Int, socket: Socket, destination: PortDestination, table: ConnectionTable, loop: EventLoop,
        spareSocket: Socket
    ) {
        self.id = id
        self.number = number
        self.socket = socket
        self.destination = destination
        self.table = table
        self.loop = loop
        self.spareSocket = spareSocket
    }

    /// Whether it stands for a stream of HTTP/2. It must then leave the socket to the connection that made it.
    var isStream: Bool { id != number }

    /// Makes a connection that stands for streams of this one, one at a time. Its owner must `unregister` it.
    package func makeStream() -> Connection {
        let stream = Connection(
            id: table.makeStreamID(), number: number, socket: socket, destination: destination, table: table,
            loop: loop, spareSocket: spareSocket)
        stream.state.withLock { [channel] in $0.channel = channel }
        destination.sandbox.add(stream)
        return stream
    }

    // MARK: Detecting the protocol

    /// Whether a client that offers both HTTP/2 and HTTP/1.1 is to get HTTP/2.
    package var prefersHTTP2: Bool { destination.sandbox.prefersHTTP2 }

    /// Nil until the transport has detected the protocol. From then on, closing the connection is the transport's job.
    var channel: Channel? { state.withLock { $0.channel } }

    /// Runs the action once, when there is something to read. Use it only while the protocol is being detected.
    package func whenReadable(_ action: @escaping EventLoop.Action) {
        state.withLock { state in
            state.watch = loop.whenReadable(socket) {
                let watch = self.state.withLock { $0.channel == nil ? $0.watch.take() : nil }
                guard let watch else { return }
                self.loop.cancel(watch)
                action()
            }
        }
    }

    /// Runs the action after a pause. Use it only while the protocol is being detected.
    package func after(_ pause: Duration, _ action: @escaping EventLoop.Action) { loop.at(.now + pause, action) }

    /// Marks the protocol as detected. The transport calls it before it starts to read requests.
    package func beginServing(on channel: Channel) {
        state.withLock { state in
            state.channel = channel
            // A transport does not notice a client that leaves a suspended connection, so the event loop watches.
            // In HTTP/2 only streams are suspended, and the socket is always read.
            guard !channel.isHTTP2 else { return }
            state.watch = loop.whenPeerLeaves(socket) { self.handleClientLeaving() }
        }
    }

    // MARK: Waiting

    /// Whether the current exchange must end without its reply.
    package var isInterrupted: Bool { state.withLock { $0.isInterrupted } }

    func beginExchange() {
        state.withLock { state in
            state.isInterrupted = false
            state.deliveredAnswer = nil
            state.deliveredReply = nil
            state.onClientLeaving = nil
        }
    }

    /// Suspends the connection until the wait is over. Returns false if the connection must end instead.
    ///
    /// Call it only from inside a call from the transport.
    func suspend(_ wire: any Wire, _ wait: Wait) -> Bool {
        let endsWhenClientLeaves = wait.endsWhenClientLeaves

        // The sandbox's lock must never be taken under the connection's, so the sandbox is told afterwards.
        var hadClientLeft = false
        defer { if hadClientLeft { destination.sandbox.recordClientLeft(self) } }

        return state.withLock { state in
            hadClientLeft = state.hasClientLeft && wait.recordsClientLeaving
            if state.isInterrupted || state.isAbandoned { return false }
            if endsWhenClientLeaves, state.hasClientLeft { return false }

            wire.suspend()
            state.suspensionCount += 1
            let suspensionNumber = state.suspensionCount
            let timer = wait.deadline.map { scheduleResume(at: $0, ofSuspension: suspensionNumber) }
            state.suspension = Suspension(
                wire: wire, endsWhenClientLeaves: endsWhenClientLeaves, recordsClientLeaving: wait.recordsClientLeaving,
                isForBody: wait.isForBody, webSocket: wait.webSocket, timer: timer)

            if let webSocket = wait.webSocket {
                // The session watches the socket from now on, and a socket can have only one watch with the loop.
                cancelWatch(&state)
                webSocket.start()
            }

            if wait.isForBody, state.hasUnseenBody {
                state.hasUnseenBody = false
                resume(&state)
            }
            if state.deliveredAnswer != nil || state.deliveredReply != nil { resume(&state) }
            return true
        }
    }

    /// Hands over what a worker has decided for the request. It may come before the connection waits for it.
    func deliver(_ answer: Answer) {
        state.withLock { state in
            state.deliveredAnswer = answer
            resume(&state)
        }
    }

    /// Removes and returns the answer that `deliver` was given. It is nil if the wait ended for another reason.
    func takeDeliveredAnswer() -> Answer? { state.withLock { $0.isInterrupted ? nil : $0.deliveredAnswer.take() } }

    /// Has the event loop run `action` soon after the client has left, unless the wait is short enough to sit out.
    func whenClientLeaves(duringWaitOf length: Duration, _ action: @escaping EventLoop.Action) {
        guard length > Self.longestWaitAfterHalfClose else { return }
        state.withLock { state in
            if state.hasClientLeft {
                loop.at(.now + Self.graceAfterHalfClose, action)
            } else {
                state.onClientLeaving = action
            }
        }
    }

    /// Hands over a reply from the admin API, an upstream or a gate. It may come before the connection waits for it.
    func deliver(_ reply: Reply) {
        state.withLock { state in
            state.deliveredReply = reply
            state.onClientLeaving = nil
            resume(&state)
        }
    }

    /// Removes and returns the reply that `deliver` was given. It is nil if the wait ended for another reason.
    func takeDeliveredReply() -> Reply? { state.withLock { $0.isInterrupted ? nil : $0.deliveredReply.take() } }

    /// Says that more of an upstream's body has come, or its end. It may come before the connection waits for it.
    func announceBody() {
        state.withLock { state in
            if state.suspension?.isForBody == true {
                resume(&state)
            } else {
                state.hasUnseenBody = true
            }
        }
    }

    /// Takes the socket back from a WebSocket that has ended.
    func endUpgrade() { state.withLock(resume) }

    private func scheduleResume(at deadline: ContinuousClock.Instant, ofSuspension number: Int)
        -> EventLoop.Registration
    {
        loop.at(deadline) {
            self.state.withLock { state in
                if state.suspensionCount == number { self.resume(&state) }
            }
        }
    }

    private func resume(_ state: inout State) {
        guard let suspension = state.suspension.take() else { return }
        if let timer = suspension.timer { loop.cancel(timer) }
        suspension.wire.resume()
    }

    // MARK: Ending

    /// Makes the current exchange end with a TCP reset: at once if it is waiting, or else when it would next wait.
    func interrupt() {
        state.withLock { state in
            state.isInterrupted = true
            // The transport must not get the socket back while a WebSocket still uses it.
            if let webSocket = state.suspension?.webSocket { return webSocket.abort() }
            resume(&state)
        }
    }

    /// Records that the client has cancelled a stream before its reply was sent in full.
    package func recordCancellation() {
        state.withLock { state in
            state.hasClientLeft = true
            if let action = state.onClientLeaving.take() { loop.at(.now, action) }
        }
        destination.sandbox.recordClientLeft(self)
    }

    /// Shuts down a connection that has no delayed or waiting reply. The transport then sees its end and frees it.
    func hangUp() {
        state.withLock { if !$0.isAbandoned, !isStream { socket.shutDown() } }
    }

    /// Sends a TCP reset. Call it only from inside a call from the transport.
    ///
    /// If this returns true, the connection was suspended and resumed, so the transport will repeat its current call.
    /// The current call must then report success, and the repeated call must fail, so that the transport closes.
    ///
    /// For a stream it does nothing and returns false. The transport knows whether the stream or the socket is to end.
    func reset(_ wire: any Wire) -> Bool {
        state.withLock { state in
            guard !state.isAbandoned, !isStream else { return false }
            abandon(&state)
            // Swapping the socket of a connection that is not suspended aborts the process under epoll.
            wire.suspend()
            socket.reset(replacingWith: spareSocket)
            wire.resume()
            return true
        }
    }

    /// Removes the connection from the server and from its sandbox.
    ///
    /// Call it before the socket is closed, since the system then gives the same descriptor to another socket.
    package func unregister() {
        abandon()
        table.remove(self)
    }

    /// Closes the socket with a TCP reset. For a socket that libmicrohttpd has, use `reset`.
    package func closeWithReset() {
        unregister()
        socket.reset(replacingWith: spareSocket)
        socket.release()
    }

    package func close() {
        unregister()
        socket.release()
    }

    /// Ends any wait. After this, nothing suspends the connection or touches its socket.
    func abandon() { state.withLock(abandon) }

    private func abandon(_ state: inout State) {
        state.isAbandoned = true
        state.isInterrupted = true
        cancelWatch(&state)
        resume(&state)
    }

    private func cancelWatch(_ state: inout State) {
        if let watch = state.watch.take() { loop.cancel(watch) }
    }

    private func handleClientLeaving() {
        let suspensionNumber: Int? = state.withLock { state in
            guard !state.isAbandoned else { return nil }
            state.hasClientLeft = true
            if let action = state.onClientLeaving.take() { loop.at(.now + Self.graceAfterHalfClose, action) }
            cancelWatch(&state)
            scheduleReminder(after: .milliseconds(10), &state)
            return state.suspension?.recordsClientLeaving == true ? state.suspensionCount : nil
        }
        guard let suspensionNumber else { return }

        // The journal is told first. Once the exchange ends, the sandbox no longer knows which entry was this client's.
        destination.sandbox.recordClientLeft(self)

        state.withLock { state in
            guard state.suspensionCount == suspensionNumber else { return }
            guard state.suspension?.endsWhenClientLeaves == true else { return }
            state.isInterrupted = true
            resume(&state)
        }
    }

    /// Keeps reminding the transport that the client has left, until the transport lets go of the connection.
    ///
    /// Under epoll, libmicrohttpd misses a close that arrives together with the client's last bytes, and would keep the
    /// connection for ever.
    private func scheduleReminder(after pause: Duration, _ state: inout State) {
        state.watch = loop.at(.now + pause) {
            self.state.withLock { state in
                guard !state.isAbandoned else { return }
                Platform.announceEndOfInput(self.socket.descriptor)
                self.scheduleReminder(after: min(pause * 2, .seconds(1)), &state)
            }
        }
    }
}
