extension [UInt8] {
    /// The lowest `size` bytes of a number, most significant first.
    package init(bigEndian number: Int, size: Int) {
        self = (0..<size).reversed().map { UInt8(truncatingIfNeeded: number >> ($0 * 8)) }
    }
}

extension ArraySlice<UInt8> {
    /// The number that up to eight bytes spell, most significant first. It is negative if the highest of 64 bits is set.
    package var bigEndianValue: Int { reduce(0) { $0 << 8 | Int($1) } }
}
