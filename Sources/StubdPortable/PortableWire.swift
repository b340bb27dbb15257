import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// Reads the requests of one connection and writes their responses, one after another.
///
/// The work is done in steps, such as one read, one parsed event or one write. A turn is a run of steps, after which
/// the event loop serves other connections.
///
/// It is `@unchecked Sendable` because it only runs on the event loop's thread. The exception is `resume`, which just
/// schedules work on that thread.
final class PortableWire: Wire, @unchecked Sendable {
    private enum Phase {
        case reading
        /// The request is complete, and the exchange has not given its response yet.
        case deciding
        case writing(ResponseWriter)
    }

    /// What to do after a step.
    private enum NextAction {
        case step
        case waitToRead
        case waitToWrite
        case close
    }

    /// A turn ends after this many steps, so that a busy connection cannot starve the others.
    private static let stepsPerTurn: Int = 64

    private let connection: Connection
    private let loop: EventLoop
    private let didClose: () -> Void
    /// Nil once the connection is closed, which breaks the reference cycle between the wire and the exchange.
    private var exchange: Exchange?
    private var parser: RequestParser
    private var request: RequestHead?
    private var isRequestComplete: Bool = false
    private var phase: Phase = .reading
    private var unsent: ArraySlice<UInt8> = []
    /// The socket event or the timer that will start the next turn.
    private var nextTurn: EventLoop.Registration?
    private var isSuspended: Bool = true

    /// The wire starts out suspended. Call `resume` to start reading.
    init(_ connection: Connection, loop: EventLoop, headLimit: Int, didClose: @escaping () -> Void) {
        self.connection = connection
        self.loop = loop
        self.didClose = didClose
        parser = RequestParser(headLimit: headLimit)
        exchange = Exchange(connection, wire: self)
    }

    // MARK: Wire

    func suspend() { isSuspended = true }

    func resume() {
        loop.at(.now) {
            self.isSuspended = false
            self.takeTurn()
        }
    }

    func send(_ reply: Reply, from stream: BodyStream?, options: SendOptions) -> Bool {
        guard let request else { return false }
        // If the response comes before the end of the request, the connection must close. The client may or may not
        // send the rest of the body, so the next bytes could be either that or a new request.
        let writer = ResponseWriter(reply, from: stream, options: options, for: request, mustClose: !isRequestComplete)
        phase = .writing(writer)
        return true
    }

    func send(_ breakage: Reply.Breakage, of reply: Reply) {
        connection.socket.sendAtOnce(BrokenResponse.bytes(for: breakage, of: reply))
    }

    func upgrade(with reply: Reply) -> UpgradedWire? { UpgradedWire(connection.socket, answering: reply) }

    func close() {
        guard let exchange = exchange.take() else { return }
        cancelNextTurn()
        phase = .reading
        exchange.finish()
        connection.unregister()
        connection.socket.finishSending()
        connection.socket.release()
        didClose()
    }

    // MARK: Steps

    /// Runs steps until the connection has to wait, is suspended or closes.
    ///
    /// The socket is only watched between turns, so it is never watched while the connection is suspended.
    private func takeTurn() {
        cancelNextTurn()
        for _ in 0..<Self.stepsPerTurn {
            guard let exchange, !isSuspended else { return }
            switch step(exchange) {
            case .step: continue
            case .waitToRead: nextTurn = loop.whenReadable(connection.socket) { self.takeTurn() }
            case .waitToWrite: nextTurn = loop.whenWritable(connection.socket) { self.takeTurn() }
            case .close: close()
            }
            return
        }
        if !isSuspended { nextTurn = loop.at(.now) { self.takeTurn() } }
    }

    private func cancelNextTurn() {
        if let registration = nextTurn.take() { loop.cancel(registration) }
    }

    private func step(_ exchange: Exchange) -> NextAction {
        guard unsent.isEmpty else { return flush() }
        switch phase {
        case .reading: return read(into: exchange)
        case .deciding: return exchange.advance() ? .step : .close
        case .writing(let writer): return write(from: writer, for: exchange)
        }
    }

    private func flush() -> NextAction {
        guard let sent = connection.socket.sendSome(unsent) else { return .close }
        unsent = sent == unsent.count ? [] : unsent.dropFirst(sent)
        return sent == 0 ? .waitToWrite : .step
    }

    private func read(into exchange: Exchange) -> NextAction {
        let event: RequestParser.Event?
        do {
            event = try parser.next()
        } catch {
            connection.socket.sendRefusal(status: error.status, error.reason)
            return .close
        }

        switch event {
        case nil: return receive()
        case .head(let head): return begin(head, in: exchange)
        case .body(let piece): exchange.receiveBody(piece)
        case .end:
            isRequestComplete = true
            phase = .deciding
        }
        return .step
    }

    private func receive() -> NextAction {
        guard let bytes = connection.socket.receive(atMost: BodyStream.blockSize, peeking: false) else {
            return .waitToRead
        }
        guard !bytes.isEmpty else { return .close }
        parser.append(bytes)
        return .step
    }

    private func begin(_ head: RequestHead, in exchange: Exchange) -> NextAction {
        request = head
        isRequestComplete = false
        exchange.begin(target: head.target)
        guard exchange.receiveHead(method: head.method, headers: head.headers) else { return .close }

        // If the head alone has been answered, the phase has changed, and the client is not asked for the body.
        if case .reading = phase, head.expectsContinue {
            unsent = "HTTP/1.1 100 Continue\r\n\r\n".bytes[...]
        }
        return .step
    }

    private func write(from writer: ResponseWriter, for exchange: Exchange) -> NextAction {
        switch writer.next() {
        case .bytes(let bytes):
            unsent = bytes
            return .step
        case .aborted:
            return .close
        case .finished:
            guard writer.keepsConnection else { return .close }
            exchange.finish()
            phase = .reading
            return .step
        }
    }
}
