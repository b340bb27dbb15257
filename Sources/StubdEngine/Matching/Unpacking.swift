import StubdCore

extension WorkContext {
    /// The content codings that can be undone (https://www.rfc-editor.org/rfc/rfc9110#section-8.4.1).
    private static let supportedEncodings: [String] = ["gzip", "x-gzip", "deflate"]

    /// Undoes a `Content-Encoding`. Nil if that is not gzip or deflate, or if the body is corrupt or grows too large.
    package func unpack(_ body: [UInt8], encoding: String, sizeLimit: Int) -> [UInt8]? {
        guard Self.supportedEncodings.contains(encoding.lowercased()) else { return nil }
        return decompress(body, sizeLimit)
    }
}

extension HTTPRequest {
    private static let largestUnpackedBody: Int = 64 << 20

    /// The body, decompressed if its `Content-Encoding` is gzip or deflate. A body that is corrupt, or that would grow
    /// too large, is returned as it was sent.
    package func unpackedBody(context: WorkContext) -> [UInt8] {
        guard !body.isEmpty, let encoding = headers["Content-Encoding"] else { return body }
        return context.unpack(body, encoding: encoding, sizeLimit: Self.largestUnpackedBody) ?? body
    }
}
