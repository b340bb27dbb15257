import StubdCore
import StubdEngine

/// Handles the requests of one connection, one after another, from their first line to the end of their replies.
///
/// The transport calls it from one thread. For each request it calls, in order:
///
/// 1. `begin`
/// 2. `receiveHead`
/// 3. `receiveBody`, for each piece of the body
/// 4. `advance`, until the wire has been given a response
/// 5. `finish`
///
/// If a call returns false, the transport must close the connection. Replies go out through the wire, which is the
/// transport's side of the connection.
package final class Exchange {
    /// How far the current request has got.
    private enum Phase {
        case readingHead
        case readingBody
        indirect case delayed(Reply)
        /// A worker decides what the request gets, because that may be slow or the sandbox is busy.
        case awaitingAnswer
        /// An admin call or an upstream is at work, or a gate holds the request.
        case awaitingReply
        /// The connection is a WebSocket, and is suspended until that ends.
        case upgraded(WebSocketSession)
        /// Nothing more will be sent, so the next step ends the connection.
        case finished
    }

    package let connection: Connection
    private let sandbox: Sandbox
    private let channel: Connection.Channel?
    private let wire: any Wire
    private var phase: Phase = .finished
    /// The wait that the next call of `advance` begins.
    private var nextWait: Connection.Wait?
    private var method: String = ""
    private var target: String = ""
    private var body: [UInt8] = []
    /// The size of the whole body, which is counted even when the body is too large to keep.
    private var bodySize: Int = 0
    /// Whether the reply is delayed, slow, at a gate or with an upstream. The sandbox keeps track of such a request,
    /// and must be told when it is finished.
    private var isHeld: Bool = false
    /// The size of the target and the headers, if the transport has had to drop some of them.
    private var oversizedHeadSize: Int?
    /// Whether the socket has served an earlier request. HTTP/2 sets it, since a socket has several exchanges there.
    package var hasHadEarlierRequest: Bool = false
    /// The CORS headers that this request's origin gets.
    private var corsHeaders: StubHeaders?
    /// The previous request's address and its `Host` header. Most requests repeat the header, and need not parse it.
    private var lastAddress: (host: String?, value: HTTPRequest.Address)?
    /// The latest request's headers. A transport may build the next request's over them, to share their storage.
    package private(set) var headers: StubHeaders = [:]

    package init(_ connection: Connection, wire: any Wire) {
        self.connection = connection
        self.wire = wire
        sandbox = connection.destination.sandbox
        channel = connection.channel
    }

    package var awaitsHead: Bool { if case .readingHead = phase { true } else { false } }

    /// Starts a request. `target` is its request target, exactly as the client sent it.
    package func begin(target: String) {
        phase = .readingHead
        self.target = target
        bodySize = 0
        oversizedHeadSize = nil
        connection.beginExchange()
    }

    /// Takes the method and the headers. If this already sends a reply, the transport need not read the body.
    package func receiveHead(method: String, headers: StubHeaders) -> Bool {
        self.method = method
        self.headers = headers

        // A client that sends `Expect` has sent no body yet, so it can be spared sending one that is too large.
        // See https://www.rfc-editor.org/rfc/rfc9110#section-10.1.1
        if headers["Expect"] != nil, let length = headers["Content-Length"], let size = Int(length),
            size > sandbox.limits.bodyBytes
        {
            bodySize = size
            return answer(takeRequest())
        }

        // Any other request is answered after its body. An earlier reply would close the connection, and an earlier
        // failure would race the upload.
        phase = .readingBody
        return true
    }

    /// Says that the head was too large to keep, so that the request is refused.
    package func markHeadAsOversized(size: Int) { oversizedHeadSize = size }

    /// A body over the limit is still read to its end, or the client would see a broken pipe and not the 413.
    package func receiveBody(_ piece: ArraySlice<UInt8>) {
        bodySize += piece.count
        if bodySize <= sandbox.limits.bodyBytes {
            body += piece
        } else {
            body = []
        }
    }

    /// Whether the first message of a gRPC call has arrived in full.
    package var hasFirstMessage: Bool { GRPCFraming.endOfFirstMessage(in: body[...]) != nil }

    /// Calls `answerNow`, on another thread, if the rule of a gRPC call that is still arriving wants to answer it.
    package func offerEarlyAnswer(_ answerNow: @escaping @Sendable () -> Void) {
        sandbox.ifAnsweredEarly(makeRequest(body: body), then: answerNow)
    }

    /// Says that the client has left a gRPC call before its end.
    package func abandonCall() { sandbox.recordIfUnmatched(asTheAppMadeIt(takeRequest()), on: connection) }

    /// Takes the next step towards a response, which may be to suspend the connection. Returns false to have the
    /// connection closed.
    package func advance() -> Bool {
        if let wait = nextWait.take() { return suspendOrReset(wait) }

        switch phase {
        case .readingBody: return answer(takeRequest())
        case .delayed(let reply): return connection.isInterrupted ? reset() : send(reply)
        case .awaitingAnswer:
            guard let answer = connection.takeDeliveredAnswer() else { return reset() }
            return carryOut(answer)
        case .awaitingReply:
            guard let reply = connection.takeDeliveredReply() else { return reset() }
            return sendAfterDelay(reply)
        case .upgraded(let session): return session.endsWithReset ? reset() : false
        case .readingHead, .finished: return reset()
        }
    }

    package func finish() {
        if isHeld { sandbox.endHold(of: connection) }
        phase = .finished
        nextWait = nil
        isHeld = false
        body = []
    }

    private func takeRequest() -> HTTPRequest {
        let request = makeRequest(body: body)
        hasHadEarlierRequest = true
        body = []
        return request
    }

    private func makeRequest(body: [UInt8]) -> HTTPRequest {
        var request = HTTPRequest(
            method: method, target: target, headers: headers, body: body, address: address(forHost: headers["Host"]),
            isEncrypted: channel?.isEncrypted == true)
        if channel?.tunnel != nil { request.isProxied = true }
        request.isOnReusedConnection = hasHadEarlierRequest
        request.isHTTP2 = channel?.isHTTP2 == true
        request.recognize(aliases: sandbox.aliases)
        return request
    }

    private func address(forHost host: String?) -> HTTPRequest.Address {
        if let lastAddress, lastAddress.host == host { return lastAddress.value }
        let address = HTTPRequest.Address(authority(forHost: host))
        lastAddress = (host: host, value: address)
        return address
    }

    /// Whom a request is for: the tunnel's host, or else the port's host in the config, or else its `Host` header.
    private func authority(forHost host: String?) -> Authority {
        if let tunnel = channel?.tunnel {
            // A client that resolves names by itself tunnels to an IP address, and only its Host header has the name.
            let hidesName = tunnel.isIPAddress && host != nil
            if !hidesName { return tunnel }
        }
        if let portHost = connection.destination.host { return portHost }
        return Authority(host ?? "")
    }

    // MARK: Answering

    private func answer(_ request: HTTPRequest) -> Bool {
        corsHeaders = nil
        guard request.method != "CONNECT" else {
            return send(.error(400, "a CONNECT must be the first request of its connection"))
        }

        let headSize = oversizedHeadSize ?? target.utf8.count + request.headers.byteCount
        let sizeRefusal = sandbox.limits.refusal(bodySize: bodySize, headSize: headSize)

        if request.target.hasPrefix(AdminAPI.commonPrefix), let admin = connection.destination.admin,
            admin.handles(request)
        {
            if let sizeRefusal { return send(sizeRefusal) }
            return answer(request, from: admin)
        }

        if let origin = request.headers["Origin"] {
            corsHeaders = sandbox.corsHeaders(allowing: origin)
        }

        if let sizeRefusal { return refuse(asTheAppMadeIt(request), with: sizeRefusal) }
        // Most requests were not forwarded, and are spared the copy.
        if request.headers[Forwarding.originHeader] == nil { return answerFromSandbox(request) }
        return answerFromSandbox(asTheAppMadeIt(request))
    }

    /// The Swift client may have forwarded a request for another URL to this port.
    private func asTheAppMadeIt(_ request: HTTPRequest) -> HTTPRequest {
        var original = request.unforwarded
        original.recognize(aliases: sandbox.aliases)
        return original
    }

    private func answer(_ request: HTTPRequest, from admin: AdminAPI) -> Bool {
        phase = .awaitingReply
        let targetAuthority = URLParts(target).authority.map(Authority.init)
        let proxiedAuthorities = [targetAuthority, channel?.tunnel].compactMap { $0 }
        admin.answer(request, proxiedTo: proxiedAuthorities, from: connection, then: connection.deliver)
        return waitOnNextStep(.forReply(endsWhenClientLeaves: false))
    }

    /// Records a request that no rule gets to see, and sends its refusal.
    private func refuse(_ request: HTTPRequest, with refusal: Reply) -> Bool {
        var entry = StubJournalEntry(request: request, connection: connection.number)
        entry.bodySize = bodySize
        entry.status = refusal.status
        sandbox.record(entry)
        return send(refusal)
    }

    private func answerFromSandbox(_ request: HTTPRequest) -> Bool {
        let isFromAllowedOrigin = corsHeaders != nil
        let isPreflight = isFromAllowedOrigin && request.isPreflight
        if !isPreflight, let answer = sandbox.answerIfQuick(request, on: connection) { return carryOut(answer) }

        phase = .awaitingAnswer
        sandbox.answerLater(request, isFromAllowedOrigin: isFromAllowedOrigin, on: connection)
        return waitOnNextStep(.forAnswer)
    }

    private func carryOut(_ answer: Answer) -> Bool {
        switch answer {
        case .respond(let reply):
            guard reply.mayWait else { return send(reply) }
            isHeld = true
            return sendAfterDelay(reply)
        case .hold, .forward: return awaitReply()
        }
    }

    private func awaitReply() -> Bool {
        isHeld = true
        phase = .awaitingReply
        return waitOnNextStep(.forReply(endsWhenClientLeaves: true))
    }

    // MARK: Sending

    private func sendAfterDelay(_ reply: Reply) -> Bool {
        guard reply.delay > .zero else { return send(reply) }
        phase = .delayed(reply)
        return waitOnNextStep(.until(.now + reply.delay))
    }

    private func send(_ reply: Reply) -> Bool {
        guard let corsHeaders else { return write(reply) }
        var replyWithCORS = reply
        replyWithCORS.addCORSHeaders(corsHeaders)
        return write(replyWithCORS)
    }

    private func write(_ reply: Reply) -> Bool {
        phase = .finished
        let omitsBody = method == "HEAD" || reply.status == 304
        let options = SendOptions(omitsBody: omitsBody, closesConnection: !sandbox.keepsAlive)

        // Most replies are small and go out in one piece, so they need no stream.
        if !reply.isPiecemeal, case .bytes(let bytes) = reply.body, bytes.count <= BodyStream.blockSize {
            return wire.send(reply, from: nil, options: options)
        }

        if let outbox = reply.webSocketOutbox {
            guard let upgraded = wire.upgrade(with: reply) else { return reset() }
            let session = WebSocketSession(upgraded, outbox: outbox, on: connection)
            phase = .upgraded(session)
            return waitOnNextStep(.forEnd(of: session))
        }

        if case .broken(let breakage, let ending) = reply.delivery {
            wire.send(breakage, of: reply)
            return end(ending)
        }

        do {
            let stream = try BodyStream(reply, on: connection, wire: wire)
            return wire.send(reply, from: stream, options: options)
        } catch {
            return send(.error(500, error.description))
        }
    }

    private func end(_ ending: StubFailure.Ending) -> Bool {
        switch ending {
        case .close: false
        case .reset: reset()
        case .stall: waitOnNextStep(.untilClientLeaves)
        }
    }

    /// Puts off a wait until the transport's next call, which follows immediately. It always returns true.
    ///
    /// libmicrohttpd only notes that a request has been read in full when a call returns without suspending. If the
    /// first call suspended, it would read again on resuming, take a half-close for the end, and drop the reply.
    private func waitOnNextStep(_ wait: Connection.Wait) -> Bool {
        nextWait = wait
        return true
    }

    private func suspendOrReset(_ wait: Connection.Wait) -> Bool {
        if connection.suspend(wire, wait) { return true }
        return reset()
    }

    /// Ends the connection with a TCP reset.
    private func reset() -> Bool {
        phase = .finished
        return connection.reset(wire)
    }
}
