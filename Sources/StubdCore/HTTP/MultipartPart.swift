/// One part of a multipart body (https://www.rfc-editor.org/rfc/rfc2046#section-5.1.1).
package struct MultipartPart: Sendable {
    /// The RFC allows 70 characters, but some clients use a few more.
    private static let longestBoundary: Int = 256
    /// The parts after this many count as the content of the last one, so that a body takes little more than its size.
    package static let mostParts: Int = 10_000
    private static let mostHeaders: Int = 32

    /// Nil for a part that is no field of a form.
    package var name: String?
    package var fileName: String?
    package var headers: StubHeaders = [:]
    package var content: [UInt8]

    package init(name: String?, fileName: String?, content: [UInt8]) {
        self.name = name
        self.fileName = fileName
        self.content = content
    }

    private init(_ part: ArraySlice<UInt8>) {
        // The part starts with the line break after its boundary, which shows whether the client uses CRLF or LF. That
        // line break also lets the search for a blank line succeed in a part with no headers.
        let blankLine = part.first == ASCII.carriageReturn ? "\r\n\r\n".bytes : "\n\n".bytes
        let headersEnd = part.firstIndex(ofBytes: blankLine) ?? part.endIndex
        content = Array(part[headersEnd...].dropFirst(blankLine.count))

        for line in part[..<headersEnd].split(maxSplits: Self.mostHeaders, whereSeparator: \.isLineEnd) {
            guard case (let name, let value?) = line.lossyText.cut(at: ":") else { continue }
            headers.append(name.trimmed, value.trimmed)
        }
        let disposition = headers["Content-Disposition"] ?? ""
        name = MediaType.parameter("name", in: disposition)
        fileName = Self.fileName(in: disposition)
    }

    /// Splits a body into its parts. Nil if it is not multipart.
    package static func all(in body: [UInt8], contentType: String?) -> [MultipartPart]? {
        guard let contentType, MediaType.essence(contentType).hasPrefix("multipart/") else { return nil }
        guard let boundary = MediaType.parameter("boundary", in: contentType) else { return nil }
        guard !boundary.isEmpty, boundary.utf8.count <= longestBoundary else { return nil }

        // Every boundary but the first must follow a line break.
        let firstDelimiter = "--\(boundary)".bytes
        let delimiter = "\n--\(boundary)".bytes
        guard let start = body[...].firstIndex(ofBytes: firstDelimiter) else { return nil }

        var parts: [MultipartPart] = []
        var rest = body[(start + firstDelimiter.count)...]
        // The last boundary is followed by "--".
        while !rest.isEmpty, !rest.starts(with: "--".utf8) {
            let nextDelimiter = parts.count + 1 < mostParts ? rest.firstIndex(ofBytes: delimiter) : nil
            let end = nextDelimiter ?? rest.endIndex
            let part = rest[..<end]
            parts.append(MultipartPart(part.last == ASCII.carriageReturn ? part.dropLast() : part))
            rest = rest[end...].dropFirst(delimiter.count)
        }
        return parts
    }

    /// A name outside ASCII may be given as `filename*=UTF-8''…`. See https://www.rfc-editor.org/rfc/rfc8187.
    private static func fileName(in disposition: String) -> String? {
        guard let extended = MediaType.parameter("filename*", in: disposition),
            let encoded = extended.cut(at: "'").after?.cut(at: "'").after
        else { return MediaType.parameter("filename", in: disposition) }

        return PercentEncoding.decode(encoded.bytes[...]).lossyText
    }
}
