private import CStubdLibraries

/// Converts text with the C library's iconv.
enum Charsets {
    /// One byte of any charset becomes at most this many of UTF-8, as the euro sign of windows-1252 does.
    private static let greatestGrowth: Int = 3

    /// Returns nil if iconv does not know the charset, or if the bytes are not valid in it.
    @Sendable static func toUTF8(_ bytes: [UInt8], charset: String) -> [UInt8]? {
        let converter = iconv_open("UTF-8", charset)
        guard Int(bitPattern: converter) != -1 else { return nil }
        defer { iconv_close(converter) }

        var input = bytes.map(CChar.init(truncatingIfNeeded:))
        var output = [CChar](repeating: 0, count: bytes.count * greatestGrowth)
        var unreadCount = input.count
        var room = output.count
        input.withUnsafeMutableBufferPointer { input in
            output.withUnsafeMutableBufferPointer { output in
                var nextInput = input.baseAddress
                var nextOutput = output.baseAddress
                _ = iconv(converter, &nextInput, &unreadCount, &nextOutput, &room)
            }
        }
        return unreadCount == 0 ? output.dropLast(room).map(UInt8.init(truncatingIfNeeded:)) : nil
    }
}
