import StubdCore

/// Text with its JSON escapes and HTML character references undone, which knows where each byte came from.
///
/// It is lenient, because escapes also turn up in text that is neither JSON nor HTML. What is no escape stays as it is.
struct UnescapedText {
    private typealias Escape = (length: Int, bytes: [UInt8])

    private static let jsonEscapes: [UInt8: String] = [
        UInt8(ascii: "\""): "\"", UInt8(ascii: "\\"): "\\", UInt8(ascii: "/"): "/", UInt8(ascii: "n"): "\n",
        UInt8(ascii: "r"): "\r", UInt8(ascii: "t"): "\t", UInt8(ascii: "b"): "\u{8}", UInt8(ascii: "f"): "\u{C}",
    ]
    private static let namedReferences: [String: String] = [
        "amp": "&", "quot": "\"", "apos": "'", "lt": "<", "gt": ">", "equals": "=",
    ]
    private static let longestReference: Int = "&#x10FFFF;".utf8.count

    private(set) var bytes: [UInt8] = []
    /// For each escape, in order: where its bytes are here, and where it was in the source.
    private var escapes: [(range: Range<Int>, source: Range<Int>)] = []
    private let sourceStart: Int

    /// Nil if the text has no escape.
    init?(_ source: ArraySlice<UInt8>) {
        sourceStart = source.startIndex
        var copiedEnd = source.startIndex
        var rest = source
        while let start = rest.firstIndex(where: { $0 == UInt8(ascii: "\\") || $0 == UInt8(ascii: "&") }) {
            guard let escape = Self.jsonEscape(at: rest[start...]) ?? Self.reference(at: rest[start...]) else {
                rest = rest[(start + 1)...]
                continue
            }

            bytes += source[copiedEnd..<start]
            copiedEnd = start + escape.length
            escapes.append((bytes.count..<bytes.count + escape.bytes.count, start..<copiedEnd))
            bytes += escape.bytes
            rest = rest[copiedEnd...]
        }

        guard !escapes.isEmpty else { return nil }
        bytes += source[copiedEnd...]
    }

    /// The part of the source that a range of `bytes` came from. It never cuts an escape in two.
    func sourceRange(of range: Range<Int>) -> Range<Int> {
        let start = sourceRange(ofByte: range.lowerBound).lowerBound
        return range.isEmpty ? start..<start : start..<sourceRange(ofByte: range.upperBound - 1).upperBound
    }

    private func sourceRange(ofByte offset: Int) -> Range<Int> {
        // This is a binary search for the number of escapes that start at or before the byte.
        var low = 0
        var high = escapes.count
        while low < high {
            let middle = (low + high) / 2
            if escapes[middle].range.lowerBound <= offset {
                low = middle + 1
            } else {
                high = middle
            }
        }

        guard low > 0 else { return sourceStart + offset..<sourceStart + offset + 1 }
        let escape = escapes[low - 1]
        if escape.range.contains(offset) { return escape.source }
        let position = escape.source.upperBound + offset - escape.range.upperBound
        return position..<position + 1
    }

    /// See https://www.rfc-editor.org/rfc/rfc8259#section-7.
    private static func jsonEscape(at text: ArraySlice<UInt8>) -> Escape? {
        guard text.first == UInt8(ascii: "\\"), let letter = text.dropFirst().first else { return nil }
        if let character = jsonEscapes[letter] { return (length: 2, bytes: character.bytes) }

        guard let unit = codeUnit(at: text) else { return nil }
        var units = [unit]
        if UTF16.isLeadSurrogate(unit), let second = codeUnit(at: text.dropFirst(6)), UTF16.isTrailSurrogate(second) {
            units.append(second)
        }
        return (length: 6 * units.count, bytes: String(decoding: units, as: UTF16.self).bytes)
    }

    /// Reads `\uXXXX`.
    private static func codeUnit(at text: ArraySlice<UInt8>) -> UInt16? {
        let digits = text.dropFirst(2).prefix(4)
        guard text.starts(with: "\\u".utf8), digits.count == 4 else { return nil }
        return UInt16(digits.lossyText, radix: 16)
    }

    /// Reads `&amp;`, `&#61;` or `&#x3D;`.
    private static func reference(at text: ArraySlice<UInt8>) -> Escape? {
        guard text.first == UInt8(ascii: "&") else { return nil }
        guard let end = text.prefix(longestReference).firstIndex(of: UInt8(ascii: ";")) else { return nil }

        let name = text[..<end].dropFirst().lossyText.lowercased()
        let length = end + 1 - text.startIndex
        if let character = namedReferences[name] { return (length: length, bytes: character.bytes) }

        guard name.hasPrefix("#") else { return nil }
        let number = name.hasPrefix("#x") ? UInt32(name.dropFirst(2), radix: 16) : UInt32(name.dropFirst())
        guard let scalar = number.flatMap(Unicode.Scalar.init) else { return nil }
        return (length: length, bytes: String(scalar).bytes)
    }
}
