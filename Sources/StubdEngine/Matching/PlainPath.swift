/// A path of the usual kind: it is short, and each segment is literal or a whole `{name}`.
///
/// It is stored inline, so that matching it follows no pointer.
struct PlainPath: Sendable {
    private typealias Storage = SIMD64<UInt8>

    /// No segment that fits the storage has this length.
    private static let parameterMark: UInt8 = .max

    /// Each literal segment is its length followed by its bytes. Each `{name}` is `parameterMark`.
    private var storage: Storage = Storage()
    private let segmentCount: UInt8

    /// Nil if the path is of another kind.
    init?(_ path: PathPattern) {
        guard !path.isTextCondition else { return nil }

        var packed: [UInt8] = []
        for segment in path.segments {
            switch segment {
            case .literal(let bytes): packed += [UInt8(clamping: bytes.count)] + bytes
            case .parameter: packed.append(Self.parameterMark)
            case .glob, .anyDepth: return nil
            }
        }
        guard packed.count <= Storage.scalarCount else { return nil }

        segmentCount = UInt8(path.segments.count)
        for (position, byte) in packed.enumerated() {
            storage[position] = byte
        }
    }

    func matches(_ view: RequestView) -> Bool {
        guard view.segmentCount == segmentCount else { return false }

        var position = 0
        for index in 0..<view.segmentCount {
            let range = view.range(ofSegment: index)
            let length = storage[position]
            position += 1
            if length == Self.parameterMark {
                guard !range.isEmpty else { return false }
                continue
            }

            guard range.count == length else { return false }
            for offset in range {
                guard view.decodedPath[offset] == storage[position] else { return false }
                position += 1
            }
        }
        return true
    }
}
