import StubdCore

/// A piece of a text that a program may have generated: an id, a time or a long number.
struct Token {
    enum Kind {
        case uuid
        /// Such as `2026-03-01T10:00:00Z` or `20260301T100000Z`.
        case dateAndTime
        /// Digits, perhaps with a fraction.
        case number
        /// Any other long run of letters and digits.
        case word
    }

    // In these patterns, `0` stands for a digit, `x` for a hex digit, and `T` for itself or a space.
    private static let uuidPattern: [UInt8] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".bytes
    private static let datePatterns: [[UInt8]] = ["0000-00-00T00:00:00".bytes, "00000000T000000".bytes]
    private static let zonePatterns: [[UInt8]] = ["Z", "+00:00", "-00:00", "+0000", "-0000"].map(\.bytes)
    private static let shortestWithDigit: Int = 8
    private static let shortestWithoutDigit: Int = 16

    let kind: Kind
    /// Its indices are those of the text in which it was found.
    let bytes: ArraySlice<UInt8>

    static func all(in text: ArraySlice<UInt8>) -> [Token] {
        var tokens: [Token] = []
        var rest = text
        while let start = rest.firstIndex(where: isAlphanumeric) {
            rest = rest[start...]
            let run = rest.prefix(while: isAlphanumeric)
            let token = token(startingWith: run, in: rest)
            if let token { tokens.append(token) }
            rest = rest[(token?.bytes ?? run).endIndex...]
        }
        return tokens
    }

    private static func token(startingWith run: ArraySlice<UInt8>, in text: ArraySlice<UInt8>) -> Token? {
        if let uuid = prefix(of: text, like: uuidPattern) { return Token(kind: .uuid, bytes: uuid) }

        for pattern in datePatterns {
            guard let date = prefix(of: text, like: pattern) else { continue }
            let endOfSeconds = endOfFraction(at: date.endIndex, in: text)
            let zone = zonePatterns.lazy.compactMap { prefix(of: text[endOfSeconds...], like: $0) }.first
            return Token(kind: .dateAndTime, bytes: text[..<(zone?.endIndex ?? endOfSeconds)])
        }

        guard run.count >= shortestWithDigit else { return nil }
        if run.allSatisfy(\.isDigit) {
            return Token(kind: .number, bytes: text[..<endOfFraction(at: run.endIndex, in: text)])
        }
        guard run.count >= shortestWithoutDigit || run.contains(where: \.isDigit) else { return nil }
        return Token(kind: .word, bytes: run)
    }

    private static func isAlphanumeric(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit }

    private static func prefix(of text: ArraySlice<UInt8>, like pattern: [UInt8]) -> ArraySlice<UInt8>? {
        let start = text.prefix(pattern.count)
        let fits = start.elementsEqual(pattern) { byte, symbol in
            switch Unicode.Scalar(symbol) {
            case "0": byte.isDigit
            case "x": byte.hexValue != nil
            case "T": byte == symbol || (byte == ASCII.space && pattern.contains(UInt8(ascii: ":")))
            default: byte == symbol
            }
        }
        return fits ? start : nil
    }

    /// The index after a point and its digits, or `index` itself if no fraction starts there.
    private static func endOfFraction(at index: Int, in text: ArraySlice<UInt8>) -> Int {
        guard text[index...].first == UInt8(ascii: ".") else { return index }
        let digits = text[(index + 1)...].prefix(while: \.isDigit)
        return digits.isEmpty ? index : digits.endIndex
    }
}
