import StubdCore

/// Decides which headers pass between a client and an upstream. See https://www.rfc-editor.org/rfc/rfc9110#section-7.6.
enum UpstreamHeaders {
    /// Request headers that are not passed on. They belong to one connection, or libcurl writes its own.
    private static let droppedHeaders: [String] = [
        "Host", "Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authorization", "TE", "Trailer", "Upgrade",
        "HTTP2-Settings", "Transfer-Encoding", "Content-Length", "Expect",
    ]
    /// Headers that libcurl adds by itself to a request that lacks them.
    private static let curlDefaultHeaders: [String] = ["Accept", "Content-Type", "Expect"]

    /// Returns the request's headers in libcurl's form. There, `Name;` sends a header with an empty value, and `Name:`
    /// stops libcurl from adding its own. See https://curl.se/libcurl/c/CURLOPT_HTTPHEADER.html.
    /// - Parameter wantsPlainBody: Whether stubd reads the answer's body, and so asks for it uncompressed.
    static func lines(of request: HTTPRequest, via: String, wantsPlainBody: Bool) -> [String] {
        var headers = removing(droppedHeaders, from: request.headers)
        if wantsPlainBody { headers["Accept-Encoding"] = "identity" }

        var lines: [String] = []
        for (name, value) in headers where name.isHTTPToken {
            if value.isEmpty {
                lines.append("\(name);")
            } else {
                let safeValue = value.utf8.filter(\.fitsInHeader).lossyText
                lines.append("\(name): \(safeValue)")
            }
        }
        for name in curlDefaultHeaders where headers[name] == nil {
            lines.append("\(name):")
        }
        lines.append("Via: \(via)")
        return lines
    }

    /// Reads the head of an answer, and its `Content-Length` if that counts. Nil if the head cannot be passed on.
    static func answer(inHead bytes: [UInt8], to request: HTTPRequest) -> (head: StubResponse, length: Int?)? {
        guard let (status, headers) = try? SavedResponse.head(in: bytes), status >= 200 else { return nil }
        guard headers.byteCount <= StubHeaders.largestHead else { return nil }
        guard headers.allSatisfy({ $0.value.utf8.allSatisfy(\.fitsInHeader) }) else { return nil }

        guard Set(headers.values(of: "Content-Length")).count <= 1 else { return nil }

        // `Transfer-Encoding` overrides a length. See https://www.rfc-editor.org/rfc/rfc9112#section-6.3.
        let statedLength = headers["Transfer-Encoding"] == nil ? headers["Content-Length"].flatMap { Int($0) } : nil
        let length = statedLength.flatMap { $0 >= 0 ? $0 : nil }

        var head = StubResponse.recorded(
            status: status, headers: removing(["Connection"], from: headers), body: [],
            keepsLength: request.method == "HEAD" && length != nil)
        head.omitsContentType = head.headers["Content-Type"] == nil && length != 0 && request.method != "HEAD"
        return (head, length)
    }

    /// Returns the headers without these names, and without the names that `Connection` lists.
    /// See https://www.rfc-editor.org/rfc/rfc9110#section-7.6.1.
    private static func removing(_ names: [String], from headers: StubHeaders) -> StubHeaders {
        let connectionOptions = headers.values(of: "Connection").flatMap { $0.split(separator: ",") }
        let hopByHopNames = connectionOptions.map { String($0).trimmed }

        var kept = headers
        for name in names + hopByHopNames {
            kept[name] = nil
        }
        return kept
    }
}
