import StubdCore
import StubdEngine

extension StubResponse {
    /// These describe the exact bytes of a body. See https://www.rfc-editor.org/rfc/rfc9530.
    private static let digestHeaders: [String] = ["Content-Digest", "Repr-Digest", "Digest", "Content-MD5"]

    /// Nil if the body is sent as it is.
    package var contentEncoding: String? {
        guard let encoding = headers["Content-Encoding"], !encoding.equalsIgnoringCase("identity") else { return nil }
        return encoding
    }

    /// The answer with its `Content-Encoding` undone. It is unchanged if it has none, or if that cannot be undone.
    package func unpacked(context: WorkContext, sizeLimit: Int) -> StubResponse {
        guard let encoding = contentEncoding, case .bytes(let packed) = body, status != 206,
            let content = context.unpack(packed, encoding: encoding, sizeLimit: sizeLimit)
        else { return self }

        var response = replacingBody(with: content)
        response.headers["Content-Encoding"] = nil
        return response
    }

    /// The answer with other bytes as its body, and with no digest of the old ones.
    package func replacingBody(with content: [UInt8]) -> StubResponse {
        guard content != body.content else { return self }

        var response = self
        response.body = content.isEmpty ? .empty : .bytes(content)
        response.removeDigests()
        return response
    }

    package mutating func removeDigests() {
        for name in Self.digestHeaders { headers[name] = nil }
    }
}
