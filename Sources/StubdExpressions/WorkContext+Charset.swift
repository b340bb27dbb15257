import StubdCore

extension WorkContext {
    /// A client names the charset, so only those in wide use reach the converter.
    private static let charsetPrefixes: [String] = [
        "iso-8859-", "latin1", "windows-125", "cp125", "utf-16", "utf-32", "shift_jis", "euc-jp", "euc-kr", "gbk",
        "gb2312", "gb18030", "big5", "koi8-", "macintosh",
    ]

    /// A text in UTF-8, from the charset that a `Content-Type` declares. It is unchanged if that cannot be read.
    package func text(_ bytes: [UInt8], declaredBy contentType: String?) -> [UInt8] {
        guard let contentType, var charset = MediaType.parameter("charset", in: contentType)?.lowercased(),
            charset.isHTTPToken, Self.charsetPrefixes.contains(where: charset.hasPrefix)
        else { return bytes }

        if charset.hasPrefix("utf-") {
            // With no byte order mark, the order is big-endian (https://www.rfc-editor.org/rfc/rfc2781#section-4.3).
            let hasNoOrder = charset == "utf-16" || charset == "utf-32"
            if hasNoOrder { charset += bytes.starts(with: [0xFF, 0xFE]) ? "le" : "be" }
        } else if bytes.exactText != nil {
            // Some HTTP libraries declare ISO-8859-1 whatever they are given, and real text in it is never valid UTF-8.
            return bytes
        }
        return libraries.toUTF8(bytes, charset).map { Array($0.droppingUTF8Mark) } ?? bytes
    }
}
