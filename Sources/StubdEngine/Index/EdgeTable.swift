/// The edges of a `PathTree` for literal segments: from a node and a segment, it finds the child node.
///
/// It is a hash table with linear probing. A `Dictionary` keeps its keys and its values apart, which in a large tree
/// costs a second miss in the processor's cache for each segment of each request.
///
/// Only the hash of a segment is stored. Two segments with the same hash share a child, which only adds candidates.
struct EdgeTable: Sendable {
    private struct Slot {
        var hash: UInt32 = 0
        /// 0 in a free slot. That is the root's index, and the root is nobody's child.
        var child: UInt32 = 0
    }

    private static let smallestSize: Int = 8

    /// Its size is a power of two, and at least half of it is free.
    private var slots: [Slot] = []
    private var count: Int = 0

    func child(of node: Int, for segment: some Sequence<UInt8>) -> Int? {
        guard count > 0 else { return nil }
        let child = slots[position(for: Self.hash(node, segment))].child
        return child == 0 ? nil : Int(child)
    }

    /// Adds an edge that the table does not have yet.
    mutating func insert(child: Int, of node: Int, for segment: some Sequence<UInt8>) {
        count += 1
        if 2 * count > slots.count { grow() }

        let hash = Self.hash(node, segment)
        slots[position(for: hash)] = Slot(hash: hash, child: UInt32(child))
    }

    /// The slot that has this hash, or else the free slot where it belongs.
    private func position(for hash: UInt32) -> Int {
        let mask = slots.count - 1
        var position = Int(hash) & mask
        while slots[position].child != 0, slots[position].hash != hash {
            position = (position + 1) & mask
        }
        return position
    }

    private mutating func grow() {
        let usedSlots = slots.filter { $0.child != 0 }
        slots = Array(repeating: Slot(), count: max(Self.smallestSize, 2 * slots.count))
        for slot in usedSlots {
            slots[position(for: slot.hash)] = slot
        }
    }

    /// FNV-1a (http://www.isthe.com/chongo/tech/comp/fnv/), with a start that depends on the node.
    private static func hash(_ node: Int, _ segment: some Sequence<UInt8>) -> UInt32 {
        let offsetBasis: UInt64 = 0xCBF2_9CE4_8422_2325
        let prime: UInt64 = 0x100_0000_01B3
        let goldenRatio: UInt64 = 0x9E37_79B9_7F4A_7C15

        var hash = UInt64(node) &* goldenRatio &+ offsetBasis
        for byte in segment {
            hash = (hash ^ UInt64(byte)) &* prime
        }
        // The last bytes barely reach the upper half, so one more multiplication spreads them there.
        return UInt32((hash &* goldenRatio) >> 32)
    }
}
