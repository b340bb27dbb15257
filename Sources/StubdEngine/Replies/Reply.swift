import StubdCore

/// What is sent for one request: a response with every decision made, in terms that hold for any version of HTTP. A
/// transport, which is the HTTP implementation under the server, turns it into bytes.
package struct Reply: Sendable {
    /// How much of the reply the client gets.
    package enum Delivery: Sendable {
        case whole
        /// The headers promise the whole body, and only this many bytes of it are sent.
        case cut(after: Int, then: StubFailure.Ending)
        /// The client gets no well-formed response.
        case broken(Breakage, then: StubFailure.Ending)
    }

    /// What is sent in place of a well-formed response.
    package enum Breakage: Sendable {
        case nothing
        /// The status line and headers start, and never end.
        case partialHead
        /// Bytes that are not HTTP.
        case garbage
        /// The head and the start of the body, and then invalid framing.
        case badFraming
        /// An HTTP/2 stream is ended, and its connection is left alone.
        case endedStream(StubFailure.StreamFault)
    }

    /// The properties that few replies use.
    private struct Extras {
        var bandwidth: StubBandwidth?
        var delivery: Delivery = .whole
        var gate: String?
        var failure: StubFailure?
        var pieceEnds: [Int] = []
        var liveBody: LiveBody?
        var hasUnknownLength: Bool = false
        var trailers: StubHeaders = [:]
        var isGRPC: Bool = false
        var webSocket: WebSocketPlan?
        var webSocketOutbox: WebSocketOutbox?
    }

    /// An optional `Extras` on the heap. It keeps `Reply` small, which matters because a reply is copied several times
    /// for each request.
    private indirect enum ExtrasBox {
        case empty
        case filled(Extras)
    }

    package var status: Int
    package var headers: StubHeaders
    package internal(set) var body: ReplyBody
    /// How long to wait before sending anything.
    package var delay: Duration
    /// Set only while this is a rule's own reply, unchanged. A transport can then build its bytes once and reuse them.
    /// So code that changes a reply that may have a key must set the key to nil.
    package internal(set) var cacheKey: ReplyCacheKey?
    /// Whether the body's memory is shared with its rule, so that the journal can keep the body at no extra cost.
    var isSharedWithRule: Bool = true
    /// Whether it only tells the Swift client's forwarder which `URLError` to throw.
    var isURLError: Bool = false
    private var extrasBox: ExtrasBox = .empty

    package init(_ response: StubResponse) {
        status = response.status
        headers = response.completedHeaders
        body = ReplyBody(of: response)
        delay = response.delay

        if response.bandwidth != nil || response.failure != nil || response.gate != nil {
            extras = Extras(bandwidth: response.bandwidth, gate: response.gate, failure: response.failure)
        }
        if response.body.stream != nil {
            extras.pieceEnds = body.schedule.map(\.end)
        }
        if !response.trailers.isEmpty {
            trailers = response.trailers
        }
        if let socket = response.openedSocket {
            webSocket = WebSocketPlan(socket)
        }
        addHeaders(impliedBy: response)
        if case .grpc(let call) = response.body {
            addEnding(of: call, hasMetadata: !response.headers.isEmpty)
        }
    }

    /// Adds the headers that a real server sends with this kind of body.
    private mutating func addHeaders(impliedBy response: StubResponse) {
        if response.body.isFixture, status == 200, response.templating == nil {
            headers = headers.filling(from: ["Accept-Ranges": "bytes"])
        }
        // A stream does not announce its length. This header tells the transport to send the body in chunks, just as it
        // would if the rule had set the header.
        if response.body.stream != nil, headers["Content-Length"] == nil {
            headers["Transfer-Encoding"] = "chunked"
        }
        if case .events = response.body {
            headers = headers.filling(from: ["Cache-Control": "no-cache"])
        }
    }

    // MARK: Extras

    private var extras: Extras {
        get {
            guard case .filled(let extras) = extrasBox else { return Extras() }
            return extras
        }
        set { extrasBox = .filled(newValue) }
    }

    package var bandwidth: StubBandwidth? {
        get { extras.bandwidth }
        set { extras.bandwidth = newValue }
    }

    package var delivery: Delivery {
        get { extras.delivery }
        set { extras.delivery = newValue }
    }

    /// The gate at which the request is to wait. A reply that has left the engine has none.
    var gate: String? {
        get { extras.gate }
        set { extras.gate = newValue }
    }

    /// The failure that the rule or a gate command names, as opposed to a forced one. `withOwnFailure` applies it.
    var failure: StubFailure? {
        get { extras.failure }
        set { extras.failure = newValue }
    }

    /// The offset in the body at which each of the rule's pieces ends. The body's schedule has these offsets too, but a
    /// forced failure drops the schedule, and `early-end` still needs them.
    var pieceEnds: [Int] { extras.pieceEnds }

    /// Set if the body is still coming from an upstream. `body` is then empty.
    package var liveBody: LiveBody? {
        get { extras.liveBody }
        set { extras.liveBody = newValue }
    }

    /// Whether it passes on an upstream's answer that states no length, and so must state none itself.
    package var hasUnknownLength: Bool {
        get { extras.hasUnknownLength }
        set { extras.hasUnknownLength = newValue }
    }

    /// What follows the body in HTTP/2.
    package var trailers: StubHeaders {
        get { extras.trailers }
        set { extras.trailers = newValue }
    }

    /// Whether it is the answer to a gRPC call.
    package var isGRPC: Bool {
        get { extras.isGRPC }
        set { extras.isGRPC = newValue }
    }

    /// The WebSocket that it is to open.
    var webSocket: WebSocketPlan? {
        get { extras.webSocket }
        set { extras.webSocket = newValue }
    }

    /// Set if it is a 101. The connection is a WebSocket from then on, and sends what is posted here.
    package var webSocketOutbox: WebSocketOutbox? {
        get { extras.webSocketOutbox }
        set { extras.webSocketOutbox = newValue }
    }

    // MARK: How it is sent

    /// Whether it has nothing but a status, headers, a body in memory and maybe a delay.
    package var isSimple: Bool {
        guard case .empty = extrasBox, case .bytes = body else { return false }
        return true
    }

    /// False if the client never sees `status`.
    var sendsStatus: Bool {
        switch delivery {
        case .broken(.nothing, _), .broken(.garbage, _), .broken(.endedStream, _): false
        case .whole, .cut, .broken: !isURLError
        }
    }

    /// Whether the reply is sent slowly, only in part or broken, or opens a WebSocket.
    package var isPiecemeal: Bool {
        if isSimple { return false }
        guard case .whole = delivery else { return true }
        return bandwidth != nil || !body.schedule.isEmpty || liveBody != nil || webSocketOutbox != nil
    }

    /// Whether the request may be kept waiting, because the reply is late, slow, cut short or broken.
    package var mayWait: Bool { delay > .zero || isPiecemeal }

    /// The size of the body that a client gets, or nil if that is not known in advance.
    package var sentSize: Int? {
        if hasUnknownLength { return nil }
        return liveBody?.length ?? sentBody.size
    }

    /// The body that a client gets, which is empty under a status such as 204.
    package var sentBody: ReplyBody { StubResponse.allowsBody(status) ? body : .bytes([]) }
}
