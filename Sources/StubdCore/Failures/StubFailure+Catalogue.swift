extension StubFailure {
    // MARK: The standard table

    /// 400 with a small JSON error.
    public static let badRequest: StubFailure = jsonError(400, "bad-request")

    /// 401 with a small JSON error, and the challenge that HTTP requires. It is for a `Bearer` token, because a
    /// challenge for `Basic` hangs URLSession on Linux.
    public static let unauthorized: StubFailure = jsonError(
        401, "unauthorized", headers: ["WWW-Authenticate": "Bearer realm=\"stubd\""])

    /// 403 with a small JSON error.
    public static let forbidden: StubFailure = jsonError(403, "forbidden")

    /// 404 with a small JSON error.
    public static let notFound: StubFailure = jsonError(404, "not-found")

    /// 500 with a small JSON error.
    public static let serverError: StubFailure = jsonError(500, "server-error")

    /// 504 with a small JSON error.
    public static let gatewayTimeout: StubFailure = jsonError(504, "gateway-timeout")

    /// No answer until the client leaves.
    public static let timeout: StubFailure = StubFailure(
        "timeout", .end(.stall, at: .beforeResponse), "no answer until the client leaves")

    /// A TCP reset, with no byte before it.
    public static let connectionDrop: StubFailure = StubFailure(
        "connection-drop", .end(.reset, at: .beforeResponse), "a TCP reset, with no byte before it")

    /// The port refuses connections. It comes before any request, so it can only be forced on a sandbox.
    public static let noConnection: StubFailure = StubFailure(
        "no-connection", .refuse, "the port refuses connections (only forced on a sandbox)")

    // MARK: The rest of the full table

    /// 408 with a small JSON error.
    public static let requestTimeout: StubFailure = jsonError(408, "request-timeout")

    /// 409 with a small JSON error.
    public static let conflict: StubFailure = jsonError(409, "conflict")

    /// 429 with `Retry-After: 1`.
    public static let rateLimited: StubFailure = jsonError(429, "rate-limited", headers: ["Retry-After": "1"])

    /// 503 with `Retry-After: 1`.
    public static let unavailable: StubFailure = jsonError(503, "unavailable", headers: ["Retry-After": "1"])

    /// 502 with an HTML page, as a proxy sends it.
    public static let badGateway: StubFailure = StubFailure(
        "bad-gateway", .answer(htmlPage(502, title: "502 Bad Gateway")), "502 with an HTML page")

    /// 200 with an HTML page, as hotel Wi-Fi sends it.
    public static let captivePortal: StubFailure = StubFailure(
        "captive-portal", .answer(htmlPage(200, title: "Sign in to the network")), "200 with an HTML page",
        needs: .content,
        neverReachesService: true)

    /// A clean close with no byte.
    public static let emptyReply: StubFailure = StubFailure(
        "empty-reply", .end(.close, at: .beforeResponse), "a clean close with no byte")

    /// Bytes that are not HTTP.
    public static let garbage: StubFailure = StubFailure("garbage", .garbage, "bytes that are not HTTP")

    /// The headers promise the whole body, and silence follows half of it.
    public static let stalledBody: StubFailure = StubFailure(
        "stalled-body", .end(.stall, at: .midBody), "half of the body, then silence")

    /// The headers promise the whole body, and the connection closes half way through it.
    public static let truncatedBody: StubFailure = StubFailure(
        "truncated-body", .end(.close, at: .midBody), "half of the body, then a clean close")

    /// The headers promise the whole body, and the connection is reset half way through it.
    public static let midBodyDrop: StubFailure = StubFailure(
        "mid-body-drop", .end(.reset, at: .midBody), "half of the body, then a TCP reset")

    /// Broken chunked framing.
    public static let badChunk: StubFailure = StubFailure("bad-chunk", .damage(.badChunk), "broken chunked framing")

    /// A gzip header and then invalid data.
    public static let corruptGzip: StubFailure = StubFailure(
        "corrupt-gzip", .damage(.corruptGzip), "a gzip header and then invalid data")

    /// A 307 to the same URL.
    public static let redirectLoop: StubFailure = StubFailure("redirect-loop", .redirectToItself, "a 307 to itself")

    /// A success that is valid HTTP, but holds only about half of the JSON.
    public static let malformedJSON: StubFailure = StubFailure(
        "malformed-json", .damage(.malformedJSON), "a well-framed 200 with about half of the JSON", needs: .json)

    /// A success that is valid HTTP, but has no body.
    public static let emptyBody: StubFailure = StubFailure(
        "empty-body", .damage(.emptyBody), "a well-framed 200 with no body", needs: .content)

    /// A valid file of another type: a PNG, or JSON in place of an image.
    public static let wrongContentType: StubFailure = StubFailure(
        "wrong-content-type", .damage(.wrongContentType), "a 200 with a PNG, or with JSON in place of an image",
        needs: .content)

    // MARK: In no table

    /// A clean close in the middle of the headers. It crashes URLSession on Linux, so it is in no table.
    public static let truncatedHeaders: StubFailure = StubFailure(
        "truncated-headers", .end(.close, at: .midHeaders), "a close inside the headers (crashes URLSession on Linux)")

    /// A connection is neither accepted nor refused, until the client gives up. It can only be forced on a sandbox.
    public static let connectTimeout: StubFailure = StubFailure(
        "connect-timeout", .ignoreConnection, "the port neither accepts nor refuses (only forced on a sandbox)")

    /// 401 with a Basic challenge. It hangs URLSession on Linux, so it is in no table.
    public static let basicChallenge: StubFailure = jsonError(
        401, "basic-challenge", headers: ["WWW-Authenticate": "Basic realm=\"stubd\""],
        note: " (hangs URLSession on Linux)")

    /// The name under which the journal shows a body that a `ForcedFailure` replaced or changed.
    ///
    /// The name alone does not say what to send, so `builtIn` does not list it.
    package static let changedBody: StubFailure = StubFailure("changed-body", .damage(.changedBody), "another body")

    /// Every built-in failure that has a name of its own for users to write.
    package static let builtIn: [StubFailure] =
        .thorough + graphQLRows + protocolRows + [.truncatedHeaders, .basicChallenge, .connectTimeout]
        + [.tlsUntrusted, .tlsExpired, .tlsWrongHost] + namedAtOnce

    // MARK: Helpers

    /// A failure that answers with this status, and a body such as `{"error":"not-found","status":404}`.
    private static func jsonError(
        _ status: Int, _ name: String, headers: StubHeaders = [:], note: String = ""
    ) -> StubFailure {
        let body = JSON.object(["error": .string(name), "status": .int(status)])
        let response = StubResponse.json(body.text, status: status, headers: headers)
        let headerSummary = headers.map { " and \($0.name): \($0.value)" }.joined()
        return StubFailure(name, .answer(response), "\(status) with a JSON error\(headerSummary)\(note)")
    }

    private static func htmlPage(_ status: Int, title: String) -> StubResponse {
        let html = "<!DOCTYPE html>\n<html><head><title>\(title)</title></head><body><h1>\(title)</h1></body></html>\n"
        return .text(html, status: status, headers: ["Content-Type": MediaType.html])
    }
}

// Neither table may ever grow, because a new row could make a user's passing tests fail after an upgrade.
extension [StubFailure] {
    /// The 9 failures that every service meets sooner or later.
    public static let standard: [StubFailure] = [
        .badRequest, .unauthorized, .forbidden, .notFound, .serverError, .gatewayTimeout, .timeout, .connectionDrop,
        .noConnection,
    ]

    /// The standard table and 17 more.
    public static let full: [StubFailure] =
        standard + [
            .requestTimeout, .conflict, .rateLimited, .unavailable, .badGateway, .captivePortal, .emptyReply, .garbage,
            .stalledBody, .truncatedBody, .midBodyDrop, .badChunk, .corruptGzip, .redirectLoop, .malformedJSON,
            .emptyBody, .wrongContentType,
        ]
}
