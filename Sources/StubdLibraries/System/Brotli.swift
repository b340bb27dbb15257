private import CStubdLibraries

/// Decompression with Brotli's own library, where that is installed.
enum Brotli {
    private static let blockSize: Int = 64 << 10

    /// Nil if it is not installed.
    private static let functions: stubd_brotli? = {
        #if os(Linux)
        let names = ["libbrotlidec.so.1"]
        #else
        let names = ["/opt/homebrew/lib/libbrotlidec.1.dylib", "/usr/local/lib/libbrotlidec.1.dylib"]
        #endif

        var brotli = stubd_brotli()
        return names.contains { stubd_brotli_load($0, &brotli) == 1 } ? brotli : nil
    }()

    /// Returns nil unless all of the bytes are one Brotli stream that expands to at most `sizeLimit`.
    @Sendable static func decompress(_ compressed: [UInt8], sizeLimit: Int) -> [UInt8]? {
        guard let functions, let decoder = functions.create(nil, nil, nil) else { return nil }
        defer { functions.destroy(decoder) }

        return compressed.withUnsafeBufferPointer { input in
            var nextInput = input.baseAddress
            var unreadCount = input.count
            var output: [UInt8] = []
            var block = [UInt8](repeating: 0, count: blockSize)
            var result = STUBD_BROTLI_NEEDS_MORE_OUTPUT

            while result == STUBD_BROTLI_NEEDS_MORE_OUTPUT, output.count <= sizeLimit {
                block.withUnsafeMutableBufferPointer { block in
                    var nextOutput = block.baseAddress
                    var room = block.count
                    result = Int(functions.decompress(decoder, &unreadCount, &nextInput, &room, &nextOutput, nil))
                    output += block.dropLast(room)
                }
            }
            return result == STUBD_BROTLI_SUCCESS && unreadCount == 0 && output.count <= sizeLimit ? output : nil
        }
    }
}
