/// What a rule answers.
///
/// Start with a status or a body, and then change how it is sent:
///
/// ```swift
/// let created = StubResponse.status(201, headers: ["Location": "/receipts/7"])
/// let slow = StubResponse.json(#"{"id": 7}"#).delayed(by: .milliseconds(200))
/// let cutShort = StubResponse.text("Hello, world").failing(with: .truncatedBody)
/// ```
public struct StubResponse: Sendable, Hashable {
    /// The status, from 200 to 999.
    public var status: Int
    /// The headers. `Content-Type` follows the body unless it is set here.
    public var headers: StubHeaders
    /// The headers that follow the body. Only a client that speaks HTTP/2 gets them.
    public var trailers: StubHeaders = [:]
    /// The wait before the first byte.
    public var delay: Duration = .zero
    /// The speed at which the body is sent, or nil for full speed.
    public var bandwidth: StubBandwidth?
    /// A failure that is applied to this response.
    public var failure: StubFailure?
    /// The name of a gate that holds each request until the test lets it go.
    public var gate: String?
    package var body: Body
    /// If true, no `Content-Type` is added. An answer that was recorded without one needs this.
    package var omitsContentType: Bool = false
    /// If false, a request with a `Range` gets the whole body.
    package var servesRanges: Bool = true
    package var templating: Templating?
    package var randomDelay: RandomDelay?
    package var dribble: Dribble?

    package init(status: Int = 200, headers: StubHeaders = [:], body: Body = .empty) {
        self.status = status
        self.headers = headers
        self.body = body
    }

    /// A response with no body.
    public static func status(_ status: Int, headers: StubHeaders = [:]) -> StubResponse {
        StubResponse(status: status, headers: headers)
    }

    /// This JSON text, byte for byte. Text that is not JSON is an error when the rule is added.
    public static func json(_ text: String, status: Int = 200, headers: StubHeaders = [:]) -> StubResponse {
        StubResponse(status: status, headers: headers, body: .json(utf8: text.bytes))
    }

    /// This text, as UTF-8.
    public static func text(_ text: String, status: Int = 200, headers: StubHeaders = [:]) -> StubResponse {
        StubResponse(status: status, headers: headers, body: .text(utf8: text.bytes))
    }

    /// These bytes, such as a `Data`.
    public static func data(_ bytes: some Sequence<UInt8>, status: Int = 200, headers: StubHeaders = [:])
        -> StubResponse
    {
        StubResponse(status: status, headers: headers, body: .bytes(Array(bytes)))
    }

    /// A failure in place of an answer.
    public static func failure(_ failure: StubFailure) -> StubResponse { StubResponse().failing(with: failure) }

    /// This response after a wait.
    public func delayed(by delay: Duration) -> StubResponse { changed { $0.delay = delay } }

    /// This response with its body sent at a speed.
    public func throttled(to bandwidth: StubBandwidth) -> StubResponse { changed { $0.bandwidth = bandwidth } }

    /// This response with its body sent evenly over about this time.
    public func spread(over time: Duration) -> StubResponse {
        let bytesPerSecond = (Double(body.content.count) / time.inSeconds).rounded()
        // A time that is zero or negative gives no usable speed.
        guard bytesPerSecond.isFinite, bytesPerSecond >= 0 else { return self }

        let slowest = 1.0
        let fastest = 1e9
        let clamped = min(max(bytesPerSecond, slowest), fastest)
        return throttled(to: StubBandwidth(bytesPerSecond: Int(clamped)))
    }

    /// This response, held at a gate of this name until the test lets it go.
    ///
    /// ```swift
    /// try await stub.add(.get("/receipts", .json("[1]").held(at: "list")))
    /// // Start the request, and check the app's loading state.
    /// try await stub.gate("list").open()
    /// ```
    public func held(at gate: String) -> StubResponse { changed { $0.gate = gate } }

    /// This response with a failure applied to it, such as `.truncatedBody`.
    public func failing(with failure: StubFailure) -> StubResponse { changed { $0.failure = failure } }

    /// A copy of this response, with a change made to it.
    package func changed(_ change: (inout StubResponse) -> Void) -> StubResponse {
        var copy = self
        change(&copy)
        return copy
    }

    /// The headers, with the body's `Content-Type` added if they have none and `omitsContentType` is not set.
    package var completedHeaders: StubHeaders {
        guard !omitsContentType, let type = body.contentType else { return headers }
        return headers.filling(from: ["Content-Type": type])
    }

    /// Whether it has an error status and a JSON content type.
    package var isJSONError: Bool { status >= 400 && MediaType.isJSON(completedHeaders["Content-Type"]) }

    /// Whether a response with this status may have a body (RFC 9110, sections 15.3.5, 15.3.6 and 15.4.5).
    package static func allowsBody(_ status: Int) -> Bool { status != 204 && status != 205 && status != 304 }
}
