import StubdCore

/// Moves bytes between a socket and a protocol that reads and writes at the same time, as WebSockets and HTTP/2 do.
///
/// It is `@unchecked Sendable` because it is only used on its event loop's thread.
package final class SocketPump: @unchecked Sendable {
    /// The protocol's side.
    package protocol Owner: AnyObject {
        /// False while it cannot take more. The pump then leaves the client's bytes in the socket.
        var wantsInput: Bool { get }

        func receive(_ bytes: [UInt8])

        /// The next bytes to send, or none. It is only asked once the last have been sent.
        func nextOutput() -> [UInt8]

        /// The pump no longer uses the socket. The owner must see to it that the socket is closed or reset.
        func pumpDidEnd(_ ending: Ending)
    }

    package enum Ending: Sendable {
        /// The client has closed the connection or reset it.
        case clientLeft
        case close
        case reset
    }

    private enum Phase {
        case running
        /// It sends what the owner still has, and then ends in this way.
        case finishing(Ending)
        /// Everything is sent. It drops what the client sends, and waits for the right time to end.
        case lingering(Ending)
        case ended
    }

    /// A turn ends after this many reads or writes, so that a busy connection cannot starve the others.
    private static let stepsPerTurn: Int = 16
    /// How long a client has to close its side. Closing a socket with unread bytes resets it, and the client could
    /// then lose the last bytes that were sent.
    private static let timeToClose: Duration = .seconds(2)
    /// The pause before the first check that the client has all bytes before a reset, which would discard them.
    private static let firstPauseBeforeReset: Duration = .milliseconds(5)

    package weak var owner: (any Owner)?
    private let stream: any ByteStream
    private let socket: Socket
    private let loop: EventLoop
    private var phase: Phase = .running
    private var unsent: ArraySlice<UInt8> = []
    private var watch: (event: SocketEvent, registration: EventLoop.Registration)?
    private var timer: EventLoop.Registration?

    package init(_ stream: any ByteStream, on socket: Socket, loop: EventLoop) {
        self.stream = stream
        self.socket = socket
        self.loop = loop
    }

    /// Sends what the owner has, and watches the socket. Call it whenever the owner has new output or wants input again,
    /// except from inside a call of the pump's, which does this next.
    package func flush() {
        let isBlocked = !write()
        if !isBlocked, case .finishing(let ending) = phase { linger(before: ending) }
        updateWatch(isWriting: isBlocked)
    }

    /// Makes the pump end once the owner has nothing more to send. The owner gets no more input.
    package func finish(with ending: Ending) {
        if case .running = phase { phase = .finishing(ending) }
    }

    /// Ends at once, and drops what is unsent.
    package func end(_ ending: Ending) {
        if case .ended = phase { return }
        phase = .ended
        unsent = []
        updateWatch(isWriting: false)
        if let timer = timer.take() { loop.cancel(timer) }
        owner?.pumpDidEnd(ending)
    }

    private var wantsInput: Bool {
        switch phase {
        case .running: owner?.wantsInput == true
        case .finishing, .lingering: true
        case .ended: false
        }
    }

    private func takeTurn() {
        let hasInputEnded = !read()
        flush()
        guard hasInputEnded else { return }

        if case .lingering(let ending) = phase {
            end(ending)
        } else {
            end(.clientLeft)
        }
    }

    /// Returns false if the client's input has ended.
    private func read() -> Bool {
        // Under TLS, a read gives one record, of at most this size. A shorter read has most likely emptied the socket.
        let fullRead = 16 << 10
        for _ in 0..<Self.stepsPerTurn {
            guard wantsInput, let bytes = stream.receiveSome() else { break }
            guard !bytes.isEmpty else { return false }
            if case .running = phase { owner?.receive(bytes) }
            if bytes.count < fullRead { break }
        }
        return true
    }

    /// Returns true if there is nothing left to send.
    private func write() -> Bool {
        for _ in 0..<Self.stepsPerTurn {
            switch phase {
            case .lingering, .ended: return true
            case .running, .finishing: break
            }
            if unsent.isEmpty { unsent = ArraySlice(owner?.nextOutput() ?? []) }
            if unsent.isEmpty { return true }

            guard let count = stream.sendSome(unsent) else {
                end(.clientLeft)
                return true
            }
            if count == 0 { return false }
            unsent = count == unsent.count ? [] : unsent.dropFirst(count)
        }
        return false
    }

    private func linger(before ending: Ending) {
        phase = .lingering(ending)
        guard ending != .reset else { return resetOnceDelivered(after: Self.firstPauseBeforeReset) }
        stream.finishSending()
        timer = loop.at(.now + Self.timeToClose) { self.end(ending) }
    }

    /// The pause doubles, and a client that does not read is reset when that has reached `timeToClose`.
    private func resetOnceDelivered(after pause: Duration) {
        timer = loop.at(.now + pause) {
            guard case .lingering = self.phase else { return }
            guard self.socket.unsentBytes > 0, pause < Self.timeToClose else { return self.end(.reset) }
            self.resetOnceDelivered(after: pause * 2)
        }
    }

    private func updateWatch(isWriting: Bool) {
        let event: SocketEvent? =
            switch (wantsInput, isWriting) {
            case (true, true): .readableOrWritable
            case (true, false): .readable
            case (false, true): .writable
            case (false, false): nil
            }
        guard event != watch?.event else { return }

        if let old = watch.take() { loop.cancel(old.registration) }
        guard let event else { return }
        watch = (event, loop.watch(socket, for: event) { self.takeTurn() })
    }
}
