/// An HTTP response as `curl -is` writes it.
package struct SavedResponse {
    /// The status line and headers of one response.
    private struct Head {
        let statusLine: String
        let status: Int
        var headers: StubHeaders
        /// All the bytes after the headers.
        let rest: ArraySlice<UInt8>

        /// Whether curl may print another response after one like this.
        var mayPrecedeAnother: Bool {
            switch status {
            // An interim response, a redirect, or a demand for credentials.
            case ..<200, 300..<400, 401, 407: true
            // A proxy accepts a CONNECT with a success that has no content.
            case 200..<300: headers["Content-Type"] == nil && (headers["Content-Length"] ?? "0") == "0"
            default: false
            }
        }
    }

    private static let gzipMagicNumber: [UInt8] = [0x1F, 0x8B]
    private static let zstdMagicNumber: [UInt8] = [0x28, 0xB5, 0x2F, 0xFD]

    package let response: StubResponse
    /// False if the bytes start with no status line. All of them are then the body, as in OHHTTPStubs.
    package let hasHead: Bool

    /// Reads a saved response. If curl printed several, such as a redirect and its target, the last one counts.
    package init(_ saved: [UInt8]) throws(StubError) {
        // PowerShell's `>` writes what curl printed as UTF-16. A file with no status line is served unconverted.
        let converted = saved.asUTF8
        let bytes = converted.starts(with: "HTTP/".utf8) ? converted : saved

        guard var head = try Self.parseLastHead(in: bytes) else {
            response = .recorded(status: 200, headers: [:], body: bytes)
            hasHead = false
            return
        }
        guard head.status >= 200 else {
            throw StubError(.invalidInput, "it ends at \(head.statusLine.quoted), which is no answer; save it again")
        }

        let body = Self.body(after: head)
        if !Self.isStillEncoded(body, head.headers) {
            head.headers["Content-Encoding"] = nil
        }
        response = .recorded(status: head.status, headers: head.headers, body: body, keepsLength: true)
        hasHead = true
    }

    // MARK: The head

    /// The status and headers of a head that came on the wire, with nothing removed, or nil if there is no status line.
    package static func head(in bytes: [UInt8]) throws(StubError) -> (status: Int, headers: StubHeaders)? {
        guard let head = try parseHead(bytes[...], decodingLines: String.init(headerBytes:)) else { return nil }
        return (head.status, head.headers)
    }

    private static func parseLastHead(in bytes: [UInt8]) throws(StubError) -> Head? {
        let byteOrderMark = String.byteOrderMark.utf8
        let start = bytes.starts(with: byteOrderMark) ? byteOrderMark.count : 0
        guard var head = try parseHead(bytes[start...]) else { return nil }

        while head.mayPrecedeAnother, let next = try parseHead(head.rest) {
            head = next
        }
        return head
    }

    private static func parseHead(
        _ bytes: ArraySlice<UInt8>, decodingLines decode: (ArraySlice<UInt8>) -> String = { $0.headerText }
    ) throws(StubError) -> Head? {
        var rest = bytes
        guard rest.starts(with: "HTTP/".utf8), let statusLine = rest.popLine()?.lossyText else { return nil }
        guard let status = parseStatus(in: statusLine) else { return nil }

        let headers = try popHeaders(from: &rest, decodingLines: decode)
        return Head(statusLine: statusLine, status: status, headers: headers, rest: rest)
    }

    /// Reads the three digits in a line such as `HTTP/1.1 200 OK`.
    private static func parseStatus(in statusLine: String) -> Int? {
        let words = statusLine.split(separator: " ")
        guard words.count >= 2, words[1].count == 3, let status = Int(words[1]), status >= 100 else { return nil }
        return status
    }

    /// Removes the header lines and the empty line after them from the start of `bytes`.
    private static func popHeaders(
        from bytes: inout ArraySlice<UInt8>, decodingLines decode: (ArraySlice<UInt8>) -> String
    ) throws(StubError) -> StubHeaders {
        var fields: [(key: String, value: String)] = []
        while let line = bytes.popLine(), !line.isEmpty {
            let text = decode(line)

            // A line that starts with white space continues the header before it (RFC 9112, section 5.2).
            if line.first?.isBlank == true, !fields.isEmpty {
                fields[fields.count - 1].value += " " + text.trimmed
                continue
            }

            let (name, value) = text.cut(at: ":")
            guard let value, name.isHTTPToken else {
                throw StubError(
                    .invalidInput, "\(text.quoted) is not a header; write Name: value, or put an empty line before it")
            }
            fields.append((name, value.trimmed))
        }
        return StubHeaders(fields)
    }

    // MARK: The body

    private static func body(after head: Head) -> [UInt8] {
        let claimsChunks = head.headers["Transfer-Encoding"]?.lowercased().hasSuffix("chunked") == true
        if claimsChunks, let joined = joinedChunks(head.rest) { return joined }
        return Array(head.rest)
    }

    /// Decodes a chunked body (RFC 9112, section 7.1), or returns nil if the bytes are not one.
    ///
    /// curl joins the chunks itself unless it is given `--raw`, but keeps the header. So nil is the usual result.
    private static func joinedChunks(_ framed: ArraySlice<UInt8>) -> [UInt8]? {
        var rest = framed
        var body: [UInt8] = []
        while let sizeLine = rest.popLine() {
            let hexSize = sizeLine.lossyText.cut(at: ";").before
            guard let size = UInt32(hexSize, radix: 16) else { return nil }
            if size == 0 {
                let endsWithEmptyLine = !rest.isEmpty && rest.allSatisfy(\.isBlank)
                return endsWithEmptyLine ? body : nil
            }

            body += rest.prefix(Int(size))
            rest = rest.dropFirst(Int(size))
            guard rest.popLine()?.isEmpty == true else { return nil }
        }
        return nil
    }

    /// Whether the body is still in its `Content-Encoding`. With `--compressed`, curl decodes it but keeps the header.
    private static func isStillEncoded(_ body: [UInt8], _ headers: StubHeaders) -> Bool {
        switch headers["Content-Encoding"]?.lowercased() {
        case "gzip", "x-gzip":
            return body.starts(with: gzipMagicNumber)
        case "zstd":
            return body.starts(with: zstdMagicNumber)
        default:
            // Decoding changes the length. If no length is given, a body that is text is treated as decoded.
            if let length = headers["Content-Length"] { return length == String(body.count) }
            return body.exactText == nil
        }
    }
}

extension ArraySlice<UInt8> {
    /// The bytes of a header line as text. They are read as Latin-1 if they are not UTF-8 (RFC 9110, section 5.5).
    fileprivate var headerText: String {
        if let exactText { return exactText }
        let latin1 = map { Unicode.Scalar($0) }
        return String(String.UnicodeScalarView(latin1))
    }
}
