import StubdCore

/// Collects the fields of a request in HTTP/2, and gives them the form that they have in HTTP/1.1.
struct HTTP2RequestHead {
    private(set) var method: String = ""
    /// It counts the fields that were dropped too.
    private(set) var size: Int = 0
    private var path: String?
    private var authority: String?
    private var cookies: [String] = []
    private var headers: StubHeaders
    /// The headers from this index on are left over from an earlier request.
    private var headerCount: Int = 0
    private let sizeLimit: Int

    /// - Parameters:
    ///   - earlier: The headers of an earlier request. Storage is shared where they are equal.
    ///   - sizeLimit: The fields that follow this many bytes are dropped.
    init(reusing earlier: StubHeaders, sizeLimit: Int) {
        headers = earlier
        self.sizeLimit = sizeLimit
    }

    var isOversized: Bool { size > sizeLimit }

    /// A CONNECT has no path.
    var target: String { path ?? authority ?? "" }

    mutating func add(name: String, value: String) {
        let punctuation = ": \r\n".utf8.count
        size += name.utf8.count + value.utf8.count + punctuation

        // nghttp2 has checked that each of these comes at most once, and before the others.
        if name.utf8.first == UInt8(ascii: ":") {
            if name == ":method" { method = value }
            if name == ":path" { path = Self.target(fromPath: value) }
            if name == ":authority" {
                authority = value
                append("host", value)
            }
            return
        }

        guard !isOversized else { return }
        if name == "cookie" {
            cookies.append(value)
        } else if authority == nil || name != "host" {
            append(name, value)
        }
    }

    /// Call it once, after the last field.
    mutating func finishHeaders() -> StubHeaders {
        // A client may split its cookies over several fields (RFC 9113, section 8.2.3).
        if !cookies.isEmpty { append("cookie", cookies.joined(separator: "; ")) }
        headers.keepFirst(headerCount)
        return headers
    }

    private mutating func append(_ name: String, _ value: String) {
        headers.put(name, value, at: headerCount)
        headerCount += 1
    }

    /// Bytes that are not UTF-8 are percent-encoded, as they are in HTTP/1.1.
    private static func target(fromPath path: String) -> String {
        if path.utf8.allSatisfy(\.isASCIIByte) { return path }
        let bytes = path.headerBytes
        return bytes.exactText ?? PercentEncoding.encodeNonASCII(bytes)
    }
}
