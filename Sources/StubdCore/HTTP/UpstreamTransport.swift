/// Carries requests to upstreams. Only the `stubd` command has one, so the embedded server never connects out.
package protocol UpstreamTransport: Sendable {
    /// Returns at once, and calls the receiver on another thread.
    func send(_ call: UpstreamCall, to receiver: any UpstreamReceiver)
}

/// One request on its way to an upstream.
package struct UpstreamCall: Sendable {
    package let upstream: Upstream
    package let request: HTTPRequest
    /// What the upstream's path has in front of the request's, such as `/v1`.
    package let pathPrefix: String
    /// Whether the answer must be complete, and decompressed, before the client gets any of it. A forced failure
    /// and the judge of a sweep need that.
    package var needsWholeAnswer: Bool = false

    /// The path and query to ask the upstream for.
    package var target: String { pathPrefix + request.target }

    /// The method and the path, for messages.
    package var requestName: String { "\(request.method) \(request.path)".excerpt() }
}

/// Takes an upstream's answer. `finish` is always called once, last. A streamed answer first calls `begin` and `pass`.
package protocol UpstreamReceiver: Sendable {
    /// True once the client has left.
    var isCancelled: Bool { get }

    /// Starts an answer whose body is passed on as it comes.
    /// - Parameters:
    ///   - head: The status and the headers.
    ///   - length: The size of the body, if it is known in advance.
    func begin(_ head: StubResponse, length: Int?)

    /// Passes on the next piece of the body. It blocks while the client is far behind.
    func pass(_ piece: [UInt8])

    func finish(_ outcome: UpstreamOutcome)
}

/// How a request to an upstream ended.
package enum UpstreamOutcome: Sendable {
    /// The whole answer, of which nothing has been passed on yet.
    case answered(StubResponse)
    /// The last piece has been passed on. `copy` is the whole answer for the journal, unless it was too large to keep.
    case passedOn(size: Int, copy: StubResponse?)
    /// The kind of the error gives the client's status, if the client has not had one yet.
    case failed(StubError)
    case cancelled
}
