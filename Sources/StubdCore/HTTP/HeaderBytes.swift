// A header's value is opaque bytes that need not be UTF-8 (RFC 9110, section 5.5), but stubd holds it as a `String`.
// So in a value that is not UTF-8, each byte from 0x80 up is held as a private-use character, and is sent as that byte
// again. Python's "surrogateescape" works the same way.

private let scalarOfByteZero: UInt32 = 0x10FE00
private let scalarsOfBytes: ClosedRange<UInt32> = (scalarOfByteZero + 0x80)...(scalarOfByteZero + 0xFF)

extension String {
    /// A header's value as it came on the wire.
    @inlinable package init(headerBytes bytes: some Collection<UInt8>) {
        self = bytes.exactText ?? Self.escaping(bytes)
    }

    /// The bytes with which this header value is sent.
    package var headerBytes: [UInt8] {
        // UTF-8 starts each of those characters with this byte.
        guard utf8.contains(0xF4) else { return bytes }

        return unicodeScalars.flatMap { scalar in
            scalarsOfBytes.contains(scalar.value) ? [UInt8(scalar.value - scalarOfByteZero)] : String(scalar).bytes
        }
    }

    @usableFromInline static func escaping(_ bytes: some Sequence<UInt8>) -> String {
        let scalars = bytes.compactMap { Unicode.Scalar($0 < 0x80 ? UInt32($0) : scalarOfByteZero + UInt32($0)) }
        return String(UnicodeScalarView(scalars))
    }
}
