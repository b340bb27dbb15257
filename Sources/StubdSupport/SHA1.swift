/// SHA-1 (https://www.rfc-editor.org/rfc/rfc3174). It is not secure, and is only here for the WebSocket handshake.
///
/// It is written out because the portable transport on Linux links no library that has it.
package enum SHA1 {
    private static let initialState: [UInt32] = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0]
    private static let roundCount: Int = 80

    package static func digest(of message: [UInt8]) -> [UInt8] {
        // The two hashes pad a message in the same way.
        let padded = message + SHA256.padding(afterByteCount: message.count)
        var state = initialState
        for start in stride(from: 0, to: padded.count, by: SHA256.blockSize) {
            compress(schedule(of: padded[start..<start + SHA256.blockSize]), into: &state)
        }
        return state.flatMap { [UInt8](bigEndian: Int($0), size: 4) }
    }

    private static func schedule(of block: ArraySlice<UInt8>) -> [UInt32] {
        var words = stride(from: block.startIndex, to: block.endIndex, by: 4).map { start in
            UInt32(block[start..<start + 4].bigEndianValue)
        }
        for index in words.count..<roundCount {
            let mixed = words[index - 3] ^ words[index - 8] ^ words[index - 14] ^ words[index - 16]
            words.append(mixed.rotatedLeft(1))
        }
        return words
    }

    /// The five working variables have the names that the RFC gives them.
    private static func compress(_ schedule: [UInt32], into state: inout [UInt32]) {
        var a = state[0]
        var b = state[1]
        var c = state[2]
        var d = state[3]
        var e = state[4]
        for (round, word) in schedule.enumerated() {
            let next = a.rotatedLeft(5) &+ mix(b, c, d, inRound: round) &+ e &+ word
            e = d
            d = c
            c = b.rotatedLeft(30)
            b = a
            a = next
        }
        state = zip(state, [a, b, c, d, e]).map { $0 &+ $1 }
    }

    /// The round's function, plus its constant.
    private static func mix(_ b: UInt32, _ c: UInt32, _ d: UInt32, inRound round: Int) -> UInt32 {
        let choice = (b & c) | (~b & d)
        let parity = b ^ c ^ d
        let majority = (b & c) | (b & d) | (c & d)
        switch round {
        case 0..<20: return choice &+ 0x5A82_7999
        case 20..<40: return parity &+ 0x6ED9_EBA1
        case 40..<60: return majority &+ 0x8F1B_BCDC
        default: return parity &+ 0xCA62_C1D6
        }
    }
}

extension UInt32 {
    fileprivate func rotatedLeft(_ count: UInt32) -> UInt32 { self &<< count | self &>> (32 - count) }
}
