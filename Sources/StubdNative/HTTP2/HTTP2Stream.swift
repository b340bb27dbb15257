import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// One stream of an HTTP/2 connection. It feeds its request to an `Exchange`, and is that exchange's wire.
///
/// After a stream has run to its end, the object and its `Connection` serve a later one.
///
/// It is `@unchecked Sendable` because it only runs on the event loop's thread. The exception is `resume`, which just
/// schedules work on that thread.
final class HTTP2Stream: Wire, @unchecked Sendable {
    enum Phase {
        case receiving
        /// The request is complete, and has not been passed to the exchange.
        case received
        /// The exchange has not given its response yet.
        case deciding
        case sending
        /// nghttp2 has the whole response.
        case sent
        /// A failure or a deadline has ended it, or it is closed.
        case ended
    }

    let loop: EventLoop
    private(set) var id: Int32 = 0
    /// It and `exchange` are nil once the stream is retired, which breaks the reference cycles.
    private(set) var owner: HTTP2Connection?
    var phase: Phase = .ended
    /// Nil unless the request is a gRPC call.
    var call: Call?
    var body: HTTP2Body?
    /// How the reply's failure is to end the connection, if it has one that does.
    private(set) var plannedEnding: StubFailure.Ending?

    private let connection: Connection
    private var exchange: Exchange?
    private var head: HTTP2RequestHead
    /// The invalid bytes that the reply's failure sends before it ends the connection.
    private var lastBytes: [UInt8] = []
    private var isSuspended: Bool = false

    init(on connection: Connection, of owner: HTTP2Connection) {
        self.connection = connection
        self.owner = owner
        loop = owner.loop
        head = HTTP2RequestHead(reusing: [:], sizeLimit: 0)
        exchange = Exchange(connection, wire: self)
    }

    var hasSentResponse: Bool { phase == .sent }
    /// Whether the sandbox has the request, and the response is not complete.
    var isAnswering: Bool { phase == .deciding || phase == .sending }

    func open(as id: Int32) {
        self.id = id
        phase = .receiving
        plannedEnding = nil
        head = HTTP2RequestHead(reusing: exchange?.headers ?? [:], sizeLimit: owner?.server.limits.headBufferSize ?? 0)
    }

    /// - Parameter isCancelled: Whether it is the client's doing, if the response is not complete.
    func close(isCancelled: Bool) {
        if isCancelled, isAnswering { connection.recordCancellation() }
        if isCancelled, phase == .receiving, call != nil { exchange?.abandonCall() }
        if let deadline = call.take()?.deadline { loop.cancel(deadline) }
        phase = .ended
        body = nil
        exchange?.finish()
    }

    /// Frees what a closed stream has in the server.
    func retire() {
        connection.unregister()
        exchange = nil
        owner = nil
    }

    // MARK: The request

    func receiveField(name: String, value: String) { head.add(name: name, value: value) }

    func endHead(endsRequest: Bool) {
        guard let exchange else { return }

        let headers = head.finishHeaders()
        exchange.begin(target: head.target)
        if head.isOversized { exchange.markHeadAsOversized(size: head.size) }
        guard exchange.receiveHead(method: head.method, headers: headers) else { return breakOff() }
        // The head alone has been answered if it announces a body that is too large.
        guard phase == .receiving else { return }

        if GRPCFraming.isGRPC(contentType: headers["Content-Type"]) {
            call = Call()
            owner?.proceedAfterRead(with: self)
        }
        if head.method == "CONNECT" {
            // Its stream is meant to be a tunnel, so its client never ends it.
            endRequest()
        } else if !endsRequest, headers["Expect"]?.equalsIgnoringCase("100-continue") == true {
            owner?.session?.sendHead(HTTP2Fields([":status": "100"]), on: id)
        }
    }

    func receiveBody(_ piece: ArraySlice<UInt8>) {
        guard phase == .receiving else { return }
        exchange?.receiveBody(piece)
        if call?.lastOffer == .headers { owner?.proceedAfterRead(with: self) }
    }

    func endRequest() {
        guard phase == .receiving else { return }
        phase = .received
        owner?.proceedAfterRead(with: self)
    }

    /// Does what the request now allows. It must not be called from inside one of nghttp2's callbacks.
    func proceed() {
        guard let exchange, let owner else { return }
        if phase == .receiving, call != nil { offerEarlyAnswer(to: exchange) }

        if phase == .received {
            exchange.hasHadEarlierRequest = owner.hasProcessedRequest
            phase = owner.beginProcessing(id) ? .deciding : .ended
        }
        while phase == .deciding, !isSuspended {
            if !exchange.advance() { breakOff() }
        }
        if isAnswering, call != nil { startDeadline(of: exchange) }
    }

    // MARK: Wire

    func suspend() { isSuspended = true }

    func resume() {
        loop.at(.now) {
            self.isSuspended = false
            // nghttp2 does not ask for more of a body while the client's window is full, so it would not find out.
            if self.phase == .sending, self.connection.isInterrupted { self.breakOff() }
            if self.phase == .sending { self.owner?.session?.resumeBody(of: self.id) }
            if self.phase == .deciding { self.proceed() }
            self.owner?.flush()
        }
    }

    func send(_ reply: Reply, from stream: BodyStream?, options: SendOptions) -> Bool {
        guard let owner else { return false }

        let body = options.omitsBody ? HTTP2Body(trailers: [:]) : HTTP2Body(of: reply, from: stream)
        if case .cut(_, let ending) = reply.delivery, !options.omitsBody { plannedEnding = ending }
        self.body = body
        phase = body.isAbsent ? .sent : .sending

        let fields = owner.server.headCache.fields(of: reply, omitsBody: options.omitsBody)
        owner.session?.respond(on: id, with: fields, hasBody: !body.isAbsent)
        return true
    }

    func send(_ breakage: Reply.Breakage, of reply: Reply) {
        if case .broken(_, let ending) = reply.delivery { plannedEnding = ending }

        switch breakage {
        case .nothing:
            break
        case .garbage:
            lastBytes = BrokenResponse.garbage
        case .partialHead:
            // The frame announces two fields, each of them ":status: 200" by its index, and ends after the first.
            let status200: UInt8 = 0x88
            lastBytes = HTTP2Frame.bytes(.headers, stream: id, payload: [status200, status200]).dropLast()
        case .badFraming:
            if let owner { owner.session?.sendHead(owner.server.headCache.fields(of: reply), on: id) }
            // DATA must belong to a stream, and stream 0 is the connection itself (RFC 9113, section 6.1).
            lastBytes = HTTP2Frame.bytes(.data, stream: 0, payload: "not on a stream".bytes)
        case .endedStream(let fault):
            end(with: fault)
        }
    }

    func upgrade(with reply: Reply) -> UpgradedWire? { nil }

    // MARK: The response

    func nextPiece(atMost room: Int) -> HTTP2Body.Piece {
        guard let piece = body?.next(atMost: room) else { return .broken }

        switch piece {
        case .last where phase == .sending:
            phase = .sent
        case .broken:
            // If the connection is to end, a reset of the stream must not come first.
            if endConnectionIfPlanned() { return .waiting }
        default:
            break
        }
        return piece
    }

    /// Ends a stream that the exchange has given up on.
    private func breakOff() {
        guard phase != .ended else { return }
        if !endConnectionIfPlanned() { owner?.session?.reset(id, code: .internalError) }
    }

    /// Returns false if only the stream is to end, as when its sandbox is reset.
    private func endConnectionIfPlanned() -> Bool {
        phase = .ended
        guard !connection.isInterrupted, let plannedEnding, plannedEnding != .stall else { return false }
        owner?.end(with: plannedEnding == .reset ? .reset : .close, after: lastBytes)
        return true
    }

    private func end(with fault: StubFailure.StreamFault) {
        phase = .ended
        switch fault {
        case .reset: owner?.session?.reset(id, code: .internalError)
        case .refusal: owner?.session?.reset(id, code: .refusedStream)
        case .goAway: owner?.goAway(refusing: id)
        }
    }
}
