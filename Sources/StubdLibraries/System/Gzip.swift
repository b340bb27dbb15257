private import CZlib

/// Decompression with the system's zlib, which Apple's SDKs also include.
package enum Gzip {
    private static let blockSize: Int = 64 << 10
    private static let magicNumber: [UInt8] = [0x1F, 0x8B]

    /// Decompresses gzip or zlib data. Returns nil if it is corrupt, or if it expands past `sizeLimit`.
    @Sendable package static func decompress(_ compressed: [UInt8], sizeLimit: Int) -> [UInt8]? {
        // zlib keeps the stream's address, so the stream must not move.
        let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
        stream.initialize(to: z_stream())
        defer { stream.deallocate() }
        guard stubd_inflate_init(stream) == Z_OK else { return nil }
        defer { inflateEnd(stream) }

        var input = compressed
        var output: [UInt8] = []
        var block = [UInt8](repeating: 0, count: blockSize)
        var result = Z_OK
        input.withUnsafeMutableBufferPointer { input in
            stream.pointee.next_in = input.baseAddress
            stream.pointee.avail_in = UInt32(clamping: input.count)
            while result == Z_OK, output.count <= sizeLimit {
                block.withUnsafeMutableBufferPointer { block in
                    stream.pointee.next_out = block.baseAddress
                    stream.pointee.avail_out = UInt32(block.count)
                    result = inflate(stream, Z_NO_FLUSH)
                    output += UnsafeBufferPointer(
                        start: block.baseAddress, count: block.count - Int(stream.pointee.avail_out))
                }
                // A gzip file is a series of members (https://www.rfc-editor.org/rfc/rfc1952#section-2.2).
                let unread = UnsafeBufferPointer(start: stream.pointee.next_in, count: Int(stream.pointee.avail_in))
                if result == Z_STREAM_END, unread.starts(with: magicNumber) { result = inflateReset(stream) }
            }
        }
        return result == Z_STREAM_END && output.count <= sizeLimit ? output : nil
    }
}
