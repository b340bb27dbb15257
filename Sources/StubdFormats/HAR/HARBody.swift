import StubdCore
import StubdEngine

/// Undoes the encodings that some tools leave on a saved body. The format asks for it decoded.
enum HARBody {
    private static let largestUnpacked: Int = 64 << 20
    /// The first bytes of gzip (RFC 1952, section 2.3.1) and of Zstandard (RFC 8878, section 3.1.1).
    private static let magicNumbers: [[UInt8]] = [[0x1F, 0x8B], [0x28, 0xB5, 0x2F, 0xFD]]

    /// The body decompressed, if it still is compressed. `Content-Encoding` is removed, unless the body seems to be
    /// compressed and cannot be unpacked here. The client can then do that.
    static func unpacked(_ body: [UInt8], updating headers: inout StubHeaders, context: WorkContext) -> [UInt8] {
        guard let encoding = headers["Content-Encoding"]?.trimmed.lowercased() else { return body }

        let unpacked =
            encoding == "br"
            ? context.libraries.decompressBrotli(body, largestUnpacked)
            : context.unpack(body, encoding: encoding, sizeLimit: largestUnpacked)
        // A text of one character can happen to be an empty Brotli stream.
        if let unpacked, !unpacked.isEmpty || encoding != "br" {
            headers["Content-Encoding"] = nil
            return unpacked
        }

        // Brotli has no magic number, but JSON that is not text cannot have been decoded.
        let isUnreadableJSON = MediaType.isJSON(headers["Content-Type"]) && encoding == "br" && body.exactText == nil
        if !isUnreadableJSON, !magicNumbers.contains(where: body.starts) { headers["Content-Encoding"] = nil }
        return body
    }

    /// Polly.JS saves a compressed body as a JSON list of chunks. Up to version 5 it wrote binary data in hex.
    /// Returns nil for a text in neither form.
    static func ofPolly(_ text: String, content: JSON?) -> [UInt8]? {
        // Version 1 has no mark, and only gzip's first bytes show what the list is.
        let isHex = content?["_isBinary"]?.bool == true || text.hasPrefix("[\"1f8b08")
        let isBase64 = HAREntryReader.isBase64(content)
        guard isHex || (isBase64 && text.hasPrefix("[")) else { return nil }

        let chunks = text.hasPrefix("[") ? (try? JSON.parse(text.bytes))?.items?.map { $0.string ?? "?" } : [text]
        let decoded = chunks?.compactMap { isBase64 ? Base64.decode($0) : bytes(ofHex: $0) }
        guard let decoded, decoded.count == chunks?.count else { return nil }
        return Array(decoded.joined())
    }

    private static func bytes(ofHex text: String) -> [UInt8]? {
        let digits = text.utf8.compactMap(\.hexValue)
        guard digits.count == text.utf8.count, digits.count.isMultiple(of: 2) else { return nil }
        return stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] }
    }
}
