import StubdCore

/// A saved request and its answer.
package struct SavedExchange: Sendable {
    let request: SavedRequest
    package let answer: StubResponse
    /// The request with every id and time left out.
    let masked: MaskedRequest

    package init(_ request: SavedRequest, answer: StubResponse, settings: ReplaySettings, origins: TokenOrigins) {
        self.request = request
        self.answer = answer
        masked = MaskedRequest(request, keeping: [], settings: settings, origins: origins)
    }

    private init(request: SavedRequest, answer: StubResponse, masked: MaskedRequest) {
        self.request = request
        self.answer = answer
        self.masked = masked
    }

    /// Matches the method, the host and the path.
    package var endpoint: StubMatcher { masked.endpoint }

    package func withAnswer(_ other: StubResponse) -> SavedExchange {
        SavedExchange(request: request, answer: other, masked: masked)
    }

    /// An answer to a `Range` is right for that range alone.
    var rangeMatcher: StubMatcher {
        guard [206, 416].contains(answer.status) else { return .any }
        if let range = request.headers["Range"] { return .header("Range", .equals(range)) }

        // Some tools save no headers of a request.
        guard let range = answer.contentRange else { return .header("Range", .present) }
        return .header("Range", .equals("bytes=\(range.first)-\(range.last)"))
    }
}

extension StubResponse {
    /// Reads a header such as `Content-Range: bytes 0-9/100`. The size is nil if that is `*`.
    fileprivate var contentRange: (first: Int, last: Int, size: Int?)? {
        guard let text = headers["Content-Range"]?.cut(at: " ").after else { return nil }

        let (range, size) = text.cut(at: "/")
        let (firstText, lastText) = range.cut(at: "-")
        guard let first = Int(firstText), let last = Int(lastText ?? "") else { return nil }
        return (first, last, Int(size ?? ""))
    }

    /// Turns a 206 that holds the whole body, as a media player gets, into a 200. A replay cuts any range from that.
    package var wholeIfComplete: StubResponse {
        guard status == 206, let range = contentRange, range.first == 0, range.size == body.size, body.stream == nil
        else { return self }

        var whole = self
        whole.status = 200
        whole.headers["Content-Range"] = nil
        return whole
    }

    /// Whether two answers tell a client the same. Most headers, such as a request id, change every time.
    package func saysTheSame(as other: StubResponse) -> Bool {
        // The timing of a stream differs each time too.
        let areStreams = body.stream != nil && other.body.stream != nil
        let haveSameBody = areStreams ? body.content == other.body.content : body == other.body
        guard status == other.status, failure == other.failure, haveSameBody else { return false }
        return headers["Location"] == other.headers["Location"]
    }
}
