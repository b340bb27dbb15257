/// RFC 4648, section 4. Foundation has this too, but the core imports nothing.
package enum Base64 {
    private static let alphabet: [UInt8] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".bytes
    private static let values: [UInt32?] = (0...255).map { alphabet.firstIndex(of: $0).map(UInt32.init) }
    private static let padding: UInt8 = UInt8(ascii: "=")

    package static func encode(_ bytes: [UInt8]) -> String {
        var output: [UInt8] = []
        output.reserveCapacity((bytes.count + 2) / 3 * 4)
        for start in stride(from: 0, to: bytes.count, by: 3) {
            let count: Int = min(3, bytes.count - start)
            var group: Int = 0
            for index in 0..<count { group |= Int(bytes[start + index]) << (16 - 8 * index) }
            for index in 0..<4 { output.append(index > count ? padding : alphabet[group >> (18 - 6 * index) & 63]) }
        }
        return output.lossyText
    }

    /// Takes line breaks and missing padding, as pasted text has them.
    package static func decode(_ text: String) -> [UInt8]? {
        var digits: [UInt8] = text.utf8.filter { !$0.isBlank }
        for _ in 0..<2 where digits.last == padding { digits.removeLast() }
        guard digits.count % 4 != 1 else { return nil }
        var output: [UInt8] = []
        var pending: UInt32 = 0
        var bits: UInt32 = 0
        for digit in digits {
            guard let value = values[Int(digit)] else { return nil }
            pending = pending << 6 | value
            bits += 6
            if bits >= 8 {
                bits -= 8
                output.append(UInt8(truncatingIfNeeded: pending >> bits))
            }
        }
        return output
    }
}
