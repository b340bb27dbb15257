import StubdHarness

/// A stub's response as a rule for one request.
///
/// OHHTTPStubs hands the app any status and any headers, even those that no server could send, such as status 0 or a
/// `Content-Encoding` that the body does not have. So only the body and its type cross the socket as they are. The
/// status and the other headers are put back when the response arrives.
struct SandboxAnswer: Sendable {
    /// Ties a request to its rule. In a response, it shows that the rule answered.
    private static let tokenHeader: String = "Stubd-Stub"
    /// The headers that the server adds by itself, and that the stub did not ask for.
    private static let headersOfServer: [String] = ["Date", "Connection", "Transfer-Encoding"]
    /// OHHTTPStubs sends a piece of a slow body every quarter of a second.
    private static let piecesPerSecond: Double = 4
    private static let lastToken: Locked<Int> = Locked(0)

    let rule: StubRule
    /// The headers by which the request finds its rule.
    let requestHeaders: StubHeaders
    private let status: Int
    private let headers: StubHeaders
    private let bodySize: Int

    /// - Parameter isInSweep: A sweep judges by the status that was sent, so it gets the real one wherever that can be.
    init(_ response: HTTPStubsResponse, isInSweep: Bool) throws {
        let token = Self.lastToken.withLock { lastToken in
            lastToken += 1
            return String(lastToken)
        }
        let body = try response.readBody()
        status = Int(response.statusCode)
        headers = StubHeaders((response.httpHeaders ?? [:]).map { (key: "\($0.key.base)", value: "\($0.value)") })
        bodySize = body.count
        requestHeaders = [Self.tokenHeader: token]

        var sentHeaders = requestHeaders
        sentHeaders["Content-Type"] = headers["Content-Type"]?.printable

        // A server sends no body with a 204, and URLSession on Linux drops the body of a 3xx.
        let losesBody = !body.isEmpty && (!StubResponse.allowsBody(status) || (300..<400).contains(status))
        let sendsStatus = (200...999).contains(status) && (isInSweep || !losesBody)
        let sentBody = sendsStatus && losesBody ? [] : Array(body)
        var sent = StubResponse.recorded(status: sendsStatus ? status : 200, headers: sentHeaders, body: sentBody)
        sent.failure = response.failure
        rule = .when(.header(Self.tokenHeader, .equals(token)), Self.timed(sent, as: response))
    }

    /// The wait before the headers, or between two pieces of the body.
    var longestSilence: TimeInterval {
        let sent = rule.responses[0]
        guard let dribble = sent.dribble else { return sent.delay.inSeconds }
        return max(sent.delay.inSeconds, dribble.time.inSeconds / Double(min(dribble.pieces, sent.body.size)))
    }

    /// The failure if it is one of the whole port, such as `no-connection`, which no rule can give.
    var failureOfPort: StubFailure? { rule.responses[0].failure.flatMap { $0.closesPort ? $0 : nil } }

    /// The response with the stub's own status and headers. What a failure has changed stays changed.
    func responseForApp(from received: HTTPURLResponse) -> HTTPURLResponse? {
        guard received.value(forHTTPHeaderField: Self.tokenHeader) != nil, let url = received.url else {
            return received
        }

        let sent = rule.responses[0]
        var unchanged = sent.headers
        unchanged["Content-Length"] = String(bodySize)

        var shown = headers
        for (key, value) in received.allHeaderFields {
            let name = "\(key.base)"
            let isOfServer = Self.headersOfServer.contains(where: name.equalsIgnoringCase)
            if !isOfServer, unchanged[name] != "\(value)" { shown[name] = "\(value)" }
        }
        let fields = Dictionary(shown.map { ($0.name, $0.value) }) { first, second in "\(first), \(second)" }
        return HTTPURLResponse(
            url: url, statusCode: received.statusCode == sent.status ? status : received.statusCode,
            httpVersion: "HTTP/1.1", headerFields: fields)
    }

    private static func timed(_ untimed: StubResponse, as response: HTTPStubsResponse) -> StubResponse {
        let requestTime = response.requestTime.clampedWait
        let bodyTime = response.secondsToSend(bytes: untimed.body.size)
        guard untimed.body.size > 0, bodyTime > 0 else {
            return untimed.delayed(by: .seconds((requestTime + bodyTime).clampedWait))
        }

        let pieces = Int((bodyTime * piecesPerSecond).rounded(.up))
        return untimed.delayed(by: .seconds(requestTime)).dribbled(in: pieces, over: .seconds(bodyTime))
    }
}

extension TimeInterval {
    /// Suites write a huge or infinite time for a request that never ends.
    private static let longestWait: TimeInterval = 3600

    /// This time, brought between zero and an hour.
    var clampedWait: TimeInterval { isNaN ? 0 : Swift.min(Swift.max(self, 0), Self.longestWait) }
}
