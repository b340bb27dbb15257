private import CGnuTLS
import StubdCore
import StubdServer

/// Reads the protocols that a TLS client offers (ALPN, RFC 7301), and leaves its bytes in the socket.
///
/// They must be known before the handshake, since a session of libmicrohttpd's cannot be handed on to nghttp2.
enum ClientHello {
    private static let recordHeaderSize: Int = 5
    private static let handshakeHeaderSize: Int = 4
    private static let largestRecord: Int = recordHeaderSize + 16 << 10
    fileprivate static let alpnExtension: UInt32 = 16

    /// Nil if the first record has not arrived in full. It is empty if the record offers none, or cannot be read.
    static func offeredProtocols(on socket: Socket) -> [String]? {
        let bytes = socket.receive(atMost: largestRecord, peeking: true) ?? []
        guard bytes.count >= recordHeaderSize else { return nil }

        let recordSize = recordHeaderSize + bytes[..<recordHeaderSize].suffix(2).bigEndianValue
        guard recordSize <= largestRecord else { return [] }
        guard bytes.count >= recordSize else { return nil }

        var hello = Array(bytes[..<recordSize].dropFirst(recordHeaderSize + handshakeHeaderSize))
        var list: [UInt8] = []
        withUnsafeMutablePointer(to: &list) { context in
            hello.withUnsafeMutableBufferPointer { buffer in
                var datum = gnutls_datum_t(data: buffer.baseAddress, size: UInt32(buffer.count))
                let flags = UInt32(GNUTLS_EXT_RAW_FLAG_TLS_CLIENT_HELLO)
                _ = gnutls_ext_raw_parse(context, copyProtocolList, &datum, flags)
            }
        }
        return names(inList: list)
    }

    /// The list starts with its length in two bytes, and each name with its length in one.
    private static func names(inList list: [UInt8]) -> [String] {
        var names: [String] = []
        var rest = list.dropFirst(2)
        while let length = rest.popFirst() {
            names.append(rest.prefix(Int(length)).lossyText)
            rest = rest.dropFirst(Int(length))
        }
        return names
    }
}

/// GnuTLS calls this for each extension of a ClientHello. `context` points to a `[UInt8]`.
private func copyProtocolList(context: UnsafeMutableRawPointer?, id: UInt32, data: UnsafePointer<UInt8>?, size: UInt32)
    -> Int32
{
    if id == ClientHello.alpnExtension {
        context?.assumingMemoryBound(to: [UInt8].self).pointee = Array(
            UnsafeBufferPointer(start: data, count: Int(size)))
    }
    return 0
}
