import StubdCore

/// Finds the characters in a YAML file that an editor does not show, and that a parser's error would not name.
enum YAMLText {
    private static let noBreakSpace: [UInt8] = "\u{A0}".bytes

    /// The first byte that is not UTF-8, or the first control character. YAML allows neither.
    static func unreadableCharacter(in bytes: [UInt8]) -> JSONSyntaxError? {
        if bytes.exactText == nil {
            let repaired = bytes.lossyText.utf8
            let offset = zip(bytes, repaired).prefix { $0 == $1 }.count
            return JSONSyntaxError(offset: offset, message: "this is not UTF-8; save the file as UTF-8")
        }
        guard let offset = bytes.firstIndex(where: { $0 < ASCII.space && !$0.isBlank }) else { return nil }
        return JSONSyntaxError(offset: offset, message: "YAML allows no control character; remove it, or escape it")
    }

    /// A no-break space where YAML needs a plain one, on the error's line or on the one before. Text that is copied
    /// from a web page often has those.
    static func cause(of error: JSONSyntaxError, in bytes: [UInt8]) -> JSONSyntaxError? {
        let endOfLine = bytes.dropFirst(error.offset).firstIndex(of: ASCII.lineFeed) ?? bytes.count
        for line in bytes[..<endOfLine].split(separator: ASCII.lineFeed).suffix(2) {
            let afterIndentation = line.drop { $0 == ASCII.space || $0 == UInt8(ascii: "-") }
            let afterKey = line.drop { $0 != UInt8(ascii: ":") }.dropFirst()
            guard let found = [afterIndentation, afterKey].first(where: { $0.starts(with: noBreakSpace) }) else {
                continue
            }
            return JSONSyntaxError(
                offset: found.startIndex, message: "this is a no-break space (U+00A0); put a plain space here")
        }
        return nil
    }
}
