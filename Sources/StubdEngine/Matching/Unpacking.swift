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
    ///
    /// Of a gRPC call it is the messages, one after another, without their framing.
    package func unpackedBody(context: WorkContext) -> [UInt8] {
        guard !body.isEmpty else { return body }
        if isGRPC { return grpcMessages(context: context) ?? body }

        guard let encoding = headers["Content-Encoding"] else { return body }
        return context.unpack(body, encoding: encoding, sizeLimit: Self.largestUnpackedBody) ?? body
    }

    /// Nil if a message is cut short or cannot be decompressed.
    private func grpcMessages(context: WorkContext) -> [UInt8]? {
        guard let messages = GRPCFraming.messages(in: body) else { return nil }

        let encoding = headers["grpc-encoding"] ?? ""
        var joined: [UInt8] = []
        for (content, isCompressed) in messages {
            guard isCompressed else {
                joined += content
                continue
            }
            let room = max(0, Self.largestUnpackedBody - joined.count)
            guard let unpacked = context.unpack(Array(content), encoding: encoding, sizeLimit: room) else { return nil }
            joined += unpacked
        }
        return joined
    }
}
