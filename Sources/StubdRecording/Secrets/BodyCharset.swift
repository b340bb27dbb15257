import StubdCore

/// How a text body is read for the search for secrets, and written back with no other byte changed.
enum BodyCharset {
    case utf8
    case utf16(isBigEndian: Bool)
    /// Stands for every other charset. They agree on ASCII, in which the names of secrets are written, and Latin-1 gives
    /// each of the remaining bytes back unchanged.
    case latin1

    /// Nil for a body that is not text, and for code and PDF, where what looks like `token=…` is no secret.
    init?(ofSearchable body: [UInt8], type: String?) {
        let essence = MediaType.essence(type)
        if ["javascript", "ecmascript", "css", "pdf"].contains(where: essence.hasSuffix) { return nil }

        let declared = (type ?? "").lowercased().replacing("\"", with: "")
        let isTextType = essence.hasPrefix("text/") || ["json", "xml", "urlencoded"].contains(where: essence.hasSuffix)

        // Text in UTF-16 has a zero byte in each ASCII character. Without one, the label is wrong.
        if declared.contains("charset=utf-16"), body.count.isMultiple(of: 2), body.contains(0) {
            // With no byte order mark, the zero byte of an ASCII character shows the order.
            self = .utf16(isBigEndian: body.first == 0xFE || body.first == 0)
        } else if body.exactText != nil {
            self = .utf8
        } else if isTextType || declared.contains("charset=") {
            self = .latin1
        } else {
            return nil
        }
    }

    /// The body in UTF-8.
    func decode(_ body: [UInt8]) -> [UInt8] {
        switch self {
        case .utf8:
            return body
        case .latin1:
            return String(decoding: body.map(UInt16.init), as: UTF16.self).bytes
        case .utf16(let isBigEndian):
            let units = stride(from: 0, to: body.count, by: 2).map { UInt16(body[$0]) << 8 | UInt16(body[$0 + 1]) }
            return String(decoding: isBigEndian ? units : units.map(\.byteSwapped), as: UTF16.self).bytes
        }
    }

    func encode(_ text: [UInt8]) -> [UInt8] {
        switch self {
        case .utf8:
            return text
        case .latin1:
            return text.lossyText.utf16.map(UInt8.init(truncatingIfNeeded:))
        case .utf16(let isBigEndian):
            let units = text.lossyText.utf16.map { isBigEndian ? $0 : $0.byteSwapped }
            return units.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
        }
    }
}
