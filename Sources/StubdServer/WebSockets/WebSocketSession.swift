import StubdCore
import StubdEngine

/// One open WebSocket. It has the socket while the transport keeps the connection suspended, and gives it back to be
/// closed.
///
/// It decides nothing. It sends what is posted to its outbox, and reports what happens to the sandbox.
///
/// It is `@unchecked Sendable` because it only runs on the event loop's thread. The exceptions are `start` and `abort`,
/// which schedule work on that thread, and `endsWithReset`, which has a lock.
final class WebSocketSession: SocketPump.Owner, @unchecked Sendable {
    private enum Phase {
        case open
        /// Under `ws-silent`. It reads and records, and sends nothing.
        case silent
        /// It has sent its last frame, and waits for the client's close.
        case closing
        case finished
    }

    /// How long the client has to answer a close, and to read what comes before a drop.
    private static let closeTimeout: Duration = .seconds(2)
    /// Past this many unsent bytes of replies or of pongs, it reads no more until the client has caught up.
    private static let backlogLimit: Int = 4 << 20
    /// Replies that wait out a delay do not stop it from reading. Past this many bytes of them, it closes the socket.
    private static let delayedReplyLimit: Int = 64 << 20

    private let connection: Connection
    private let sandbox: Sandbox
    private let outbox: WebSocketOutbox
    private let pump: SocketPump
    private let ending: Locked<SocketPump.Ending?> = Locked(nil)
    private var parser: WebSocketParser
    private var phase: Phase = .open
    private var hasFailed: Bool = false
    private var schedule: MessageSchedule = MessageSchedule()
    /// The bytes that go before any scheduled message: the 101, pongs and closes.
    private var urgentOutput: [UInt8]
    /// Whether a worker is matching the client's last messages. Nothing is read until their replies are posted.
    private var isAwaitingReplies: Bool = false
    /// The client's close. It is answered after the replies to the messages before it.
    private var unansweredClose: [UInt8]?
    private var timer: (due: ContinuousClock.Instant, registration: EventLoop.Registration)?
    /// Drops the socket even if the client does not read the messages before the drop.
    private var dropTimer: EventLoop.Registration?

    init(_ upgrade: UpgradedWire, outbox: WebSocketOutbox, on connection: Connection) {
        self.connection = connection
        self.outbox = outbox
        sandbox = connection.destination.sandbox
        parser = WebSocketParser(messageLimit: sandbox.limits.bodyBytes)
        urgentOutput = upgrade.head
        pump = SocketPump(upgrade.stream, on: connection.socket, loop: connection.loop)
        pump.owner = self
    }

    /// Whether the connection must be reset. That is also so if the session never got to its end.
    var endsWithReset: Bool { ending.withLock { $0 ?? .reset } == .reset }

    /// Call it once the connection is suspended.
    func start() {
        outbox.whenPosted { [weak self] in self?.flushSoon() }
        flushSoon()
    }

    /// Drops the socket, because its sandbox is reset or closed.
    func abort() { connection.loop.at(.now) { self.pump.end(.reset) } }

    private func flushSoon() { connection.loop.at(.now) { self.flush() } }

    /// Schedules what has been posted, and sends what is due.
    private func flush() {
        for batch in outbox.takeAll() where phase != .finished {
            let lastDue = schedule.add(batch, at: .now)
            guard batch.messages.last?.isDrop == true, dropTimer == nil else { continue }
            dropTimer = connection.loop.at(lastDue + Self.closeTimeout) { self.pump.end(.reset) }
        }
        pump.flush()
    }

    // MARK: Receiving

    var wantsInput: Bool {
        if isAwaitingReplies || urgentOutput.count > Self.backlogLimit { return false }
        guard schedule.replyBytes > Self.backlogLimit, let due = schedule.nextDue else { return true }
        return due > .now
    }

    func receive(_ bytes: [UInt8]) {
        var input = bytes[...]
        var events: [WebSocketEvent] = []
        do {
            while phase != .finished, unansweredClose == nil, let parsed = try parser.next(from: &input) {
                if let event = handle(parsed) { events.append(event) }
            }
        } catch {
            events.append(closeAtOnce(code: error.code, reason: error.reason))
        }
        if schedule.replyBytes > Self.delayedReplyLimit {
            let reason = "more than \(Self.delayedReplyLimit) bytes of replies wait for their delays"
            events.append(closeAtOnce(code: WebSocketCloseCode.policyViolation, reason: reason))
        }
        guard !events.isEmpty else { return }

        isAwaitingReplies = true
        sandbox.replyLater(to: events, on: outbox) { [self] in
            connection.loop.at(.now) {
                self.isAwaitingReplies = false
                self.flush()
            }
        }
    }

    /// Closes the socket of a client that has broken the protocol or a limit. Returns what the sandbox must be told.
    private func closeAtOnce(code: Int, reason: String) -> WebSocketEvent {
        if phase == .open { urgentOutput += WebSocketFrame.close(code: code, reason: reason) }
        finish(with: .close)
        return .closed(by: .error, code: code, reason: reason)
    }

    /// Returns what the sandbox must be told.
    private func handle(_ parsed: WebSocketParser.Event) -> WebSocketEvent? {
        switch parsed {
        case .message(let content, let isText):
            return .received(content, isText: isText, isLost: hasFailed)
        case .ping(let payload):
            if phase == .open { urgentOutput += WebSocketFrame.bytes(.pong, payload[...]) }
            return .pinged
        case .pong:
            return nil
        case .close where phase == .closing:
            finish(with: .close)
            return nil
        case .close(let code, let reason):
            if phase == .open { unansweredClose = WebSocketFrame.close(code: code) }
            return .closed(by: .client, code: code, reason: reason)
        }
    }

    // MARK: Sending

    func nextOutput() -> [UInt8] {
        var output = urgentOutput
        urgentOutput = []

        let now = ContinuousClock.now
        var events: [WebSocketEvent] = []
        while output.count < BodyStream.blockSize, let item = schedule.removeFirst(dueBy: now) {
            if let event = carryOut(item, appendingTo: &output) { events.append(event) }
        }
        // The journal is told first, so that it has every message that the client has.
        if !events.isEmpty { sandbox.record(events, on: outbox) }

        if output.isEmpty, !isAwaitingReplies, phase == .open, let close = unansweredClose {
            output = close
            finish(with: .close)
        }
        // While there is output, the pump asks again by itself.
        if output.isEmpty, phase != .closing, let due = schedule.nextDue { wake(at: due) { $0.pump.flush() } }
        return output
    }

    /// Returns what the sandbox must be told.
    private func carryOut(_ item: MessageSchedule.Item, appendingTo output: inout [UInt8]) -> WebSocketEvent? {
        // A socket that is silent or closing can only be dropped.
        guard phase == .open || item.message.isDrop else { return nil }

        switch item.message.content {
        case .text(let content), .json(let content):
            output += WebSocketFrame.message(content, isText: true, fragmentSize: item.message.fragmentSize)
            return .sent(content, isText: true, isReply: item.isReply)
        case .binary(let content):
            output += WebSocketFrame.message(content, isText: false, fragmentSize: item.message.fragmentSize)
            return .sent(content, isText: false, isReply: item.isReply)
        case .ping(let payload):
            output += WebSocketFrame.bytes(.ping, payload[...])
            return nil
        case .close(let code, let reason):
            output += WebSocketFrame.close(code: code, reason: reason)
            awaitClose()
            return .closed(by: .server, code: code, reason: reason)
        case .failure(let failure):
            hasFailed = true
            if let fault = failure.socketFault { output += begin(fault) }
            return .failed(failure)
        }
    }

    /// Returns the bytes to send.
    private func begin(_ fault: StubFailure.SocketFault) -> [UInt8] {
        switch fault {
        case .drop:
            finish(with: .reset)
            return []
        case .silence:
            phase = .silent
            return []
        case .close(let code):
            awaitClose()
            return WebSocketFrame.close(code: code)
        case .badFrame:
            awaitClose()
            return WebSocketFrame.invalid
        }
    }

    // MARK: Ending

    private func awaitClose() {
        // The client's close may have come already.
        guard unansweredClose == nil else { return finish(with: .close) }

        phase = .closing
        schedule = MessageSchedule()
        wake(at: .now + Self.closeTimeout) { session in
            session.finish(with: .close)
            session.pump.flush()
        }
    }

    private func finish(with ending: SocketPump.Ending) {
        phase = .finished
        schedule = MessageSchedule()
        pump.finish(with: ending)
    }

    func pumpDidEnd(_ ending: SocketPump.Ending) {
        if ending == .clientLeft, phase == .open || phase == .silent {
            sandbox.record([.closed(by: .client, code: nil, reason: "")], on: outbox)
        }
        phase = .finished
        if let timer = timer.take() { connection.loop.cancel(timer.registration) }
        if let dropTimer = dropTimer.take() { connection.loop.cancel(dropTimer) }

        self.ending.withLock { $0 = ending }
        connection.endUpgrade()
    }

    /// Sets the session's one timer.
    private func wake(at due: ContinuousClock.Instant, _ action: @escaping @Sendable (WebSocketSession) -> Void) {
        guard timer?.due != due else { return }
        if let timer { connection.loop.cancel(timer.registration) }
        timer = (due, connection.loop.at(due) { action(self) })
    }
}
