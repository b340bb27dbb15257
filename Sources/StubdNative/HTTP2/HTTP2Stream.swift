import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// One stream of an HTTP/2 connection. It feeds its request to an `Exchange`, and is that exchange's wire.
///
/// After a stream has run to its end, the object and its lane serve a later one.
///
/// It is `@unchecked Sendable` because it only runs on the event loop's thread. The exception is `resume`, which just
/// schedules work on that thread.
final class HTTP2Stream: Wire, @unchecked Sendable {
    private enum Phase {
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

    /// How much of a gRPC call had arrived when its rule was last offered to answer it.
    private enum Offer {
        case notYet, atHeaders, atFirstMessage
    }

    private(set) var id: Int32 = 0
    private let lane: Connection
    private let loop: EventLoop
    /// Both are nil once the stream is retired, which breaks the reference cycles.
    private var owner: HTTP2Connection?
    private var exchange: Exchange?
    private var phase: Phase = .ended
    private var head: HTTP2RequestHead
    /// Nil unless the request is a gRPC call.
    private var offer: Offer?
    private var body: HTTP2Body?
    /// How the reply's failure is to end the connection, if it has one that does.
    private var plannedEnding: StubFailure.Ending?
    /// What follows the body's start under `bad-chunk`.
    private var lastBytes: [UInt8] = []
    private var deadline: EventLoop.Registration?
    private var isSuspended: Bool = false

    init(on lane: Connection, of owner: HTTP2Connection) {
        self.lane = lane
        self.owner = owner
        loop = owner.loop
        head = HTTP2RequestHead(reusing: [:], sizeLimit: 0)
        exchange = Exchange(lane, wire: self)
    }

    var hasSentResponse: Bool { phase == .sent }

    func open(as id: Int32) {
        self.id = id
        phase = .receiving
        head = HTTP2RequestHead(reusing: exchange?.headers ?? [:], sizeLimit: owner?.server.limits.headBufferSize ?? 0)
    }

    /// - Parameter isCancelled: Whether it is the client's doing, if the response is not complete.
    func close(isCancelled: Bool) {
        if isCancelled, phase == .deciding || phase == .sending { lane.recordCancellation() }
        phase = .ended
        offer = nil
        body = nil
        if let deadline = deadline.take() { loop.cancel(deadline) }
        exchange?.finish()
    }

    /// Frees the lane of a closed stream.
    func retire() {
        lane.unregister()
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
        // On a lane, this never answers, and so cannot fail.
        _ = exchange.receiveHead(method: head.method, headers: headers)

        if GRPCFraming.isGRPC(contentType: headers["Content-Type"]) {
            offer = .notYet
            owner?.proceedAfterRead(with: self)
        }
        if !endsRequest, headers["Expect"]?.equalsIgnoringCase("100-continue") == true {
            owner?.session?.sendHead(HTTP2Fields([":status": "100"]), on: id)
        }
    }

    func receiveBody(_ piece: ArraySlice<UInt8>) {
        guard phase == .receiving else { return }
        exchange?.receiveBody(piece)
        if offer == .atHeaders { owner?.proceedAfterRead(with: self) }
    }

    func endRequest() {
        guard phase == .receiving else { return }
        phase = .received
        owner?.proceedAfterRead(with: self)
    }

    /// Does what the request now allows. It must not be called from inside one of nghttp2's callbacks.
    func proceed() {
        guard let exchange, let owner else { return }
        if phase == .receiving { offerEarlyAnswer(to: exchange) }

        if phase == .received {
            exchange.hasHadEarlierRequest = owner.hasProcessedRequest
            phase = owner.beginProcessing(id) ? .deciding : .ended
        }
        while phase == .deciding, !isSuspended {
            if !exchange.advance() { breakOff() }
        }

        // Only a call that waits can miss its deadline.
        let mayWait = phase == .deciding || (phase == .sending && body?.isPaced == true)
        if offer != nil, deadline == nil, mayWait { startDeadline(of: exchange) }
    }

    // MARK: gRPC

    private func offerEarlyAnswer(to exchange: Exchange) {
        let arrived: Offer = exchange.endOfFirstMessage == nil ? .atHeaders : .atFirstMessage
        guard offer != nil, offer != arrived else { return }
        offer = arrived

        exchange.offerEarlyAnswer { [id] bodySize in
            self.loop.at(.now) {
                guard self.id == id, self.phase == .receiving else { return }
                self.exchange?.keepBody(upTo: bodySize)
                self.phase = .received
                self.proceed()
                self.owner?.flush()
            }
        }
    }

    private func startDeadline(of exchange: Exchange) {
        guard let timeout = GRPCFraming.timeout(in: exchange.headers) else { return }
        deadline = loop.at(.now + timeout) { [id] in
            if self.id == id { self.endAtDeadline() }
        }
    }

    private func endAtDeadline() {
        // A failure that stalls stands for a server that does nothing at all, so the client must keep its own time.
        guard phase == .deciding || phase == .sending, plannedEnding != .stall, let owner else { return }

        let hasSentHead = phase == .sending
        close(isCancelled: true)
        let ending = Reply(.grpc(status: .deadlineExceeded, statusMessage: "the deadline passed before stubd's answer"))
        if hasSentHead {
            body = HTTP2Body(trailers: GRPCFraming.trailers(for: .deadlineExceeded, message: ""))
            owner.session?.resumeBody(of: id)
        } else {
            owner.session?.respond(on: id, with: owner.server.headCache.fields(of: ending), hasBody: false)
        }
        owner.flush()
    }

    // MARK: Wire

    func suspend() { isSuspended = true }

    func resume() {
        loop.at(.now) {
            self.isSuspended = false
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
            let head = HTTP2Fields([":status": String(reply.status)])
            owner?.session?.sendHead(head, on: id)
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
        guard !lane.isInterrupted, let plannedEnding, plannedEnding != .stall else { return false }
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
