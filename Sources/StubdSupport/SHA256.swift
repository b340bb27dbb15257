/// SHA-256 (https://www.rfc-editor.org/rfc/rfc6234).
///
/// It is written out here because the portable transport on Linux links no library that has it.
package enum SHA256 {
    /// How many hex digits a whole digest has.
    package static let digitCount: Int = 64

    static let blockSize: Int = 64
    private static let initialState: [UInt32] = [
        0x6A09_E667, 0xBB67_AE85, 0x3C6E_F372, 0xA54F_F53A, 0x510E_527F, 0x9B05_688C, 0x1F83_D9AB, 0x5BE0_CD19,
    ]
    private static let roundConstants: [UInt32] = [
        0x428A_2F98, 0x7137_4491, 0xB5C0_FBCF, 0xE9B5_DBA5, 0x3956_C25B, 0x59F1_11F1, 0x923F_82A4, 0xAB1C_5ED5,
        0xD807_AA98, 0x1283_5B01, 0x2431_85BE, 0x550C_7DC3, 0x72BE_5D74, 0x80DE_B1FE, 0x9BDC_06A7, 0xC19B_F174,
        0xE49B_69C1, 0xEFBE_4786, 0x0FC1_9DC6, 0x240C_A1CC, 0x2DE9_2C6F, 0x4A74_84AA, 0x5CB0_A9DC, 0x76F9_88DA,
        0x983E_5152, 0xA831_C66D, 0xB003_27C8, 0xBF59_7FC7, 0xC6E0_0BF3, 0xD5A7_9147, 0x06CA_6351, 0x1429_2967,
        0x27B7_0A85, 0x2E1B_2138, 0x4D2C_6DFC, 0x5338_0D13, 0x650A_7354, 0x766A_0ABB, 0x81C2_C92E, 0x9272_2C85,
        0xA2BF_E8A1, 0xA81A_664B, 0xC24B_8B70, 0xC76C_51A3, 0xD192_E819, 0xD699_0624, 0xF40E_3585, 0x106A_A070,
        0x19A4_C116, 0x1E37_6C08, 0x2748_774C, 0x34B0_BCB5, 0x391C_0CB3, 0x4ED8_AA4A, 0x5B9C_CA4F, 0x682E_6FF3,
        0x748F_82EE, 0x78A5_636F, 0x84C8_7814, 0x8CC7_0208, 0x90BE_FFFA, 0xA450_6CEB, 0xBEF9_A3F7, 0xC671_78F2,
    ]

    /// The digest in lower-case hex digits, as `sha256sum` prints it.
    package static func hex(of message: [UInt8]) -> String {
        let wholeBlocksEnd = message.count - message.count % blockSize
        var state = initialState
        absorb(message[..<wholeBlocksEnd], into: &state)

        let tail = Array(message[wholeBlocksEnd...]) + padding(afterByteCount: message.count)
        absorb(tail[...], into: &state)

        // The leading 1 keeps a word's leading zeros.
        return state.map { String(UInt64($0) | 1 << 32, radix: 16).dropFirst() }.joined()
    }

    /// What fills the last block of a message. It ends with the message's length in bits.
    static func padding(afterByteCount count: Int) -> [UInt8] {
        let lengthSize = 8
        var padding: [UInt8] = [0x80]
        while (count + padding.count) % blockSize != blockSize - lengthSize { padding.append(0) }
        return padding + [UInt8](bigEndian: count * 8, size: lengthSize)
    }

    private static func absorb(_ blocks: ArraySlice<UInt8>, into state: inout [UInt32]) {
        var schedule = [UInt32](repeating: 0, count: roundConstants.count)
        for start in stride(from: blocks.startIndex, to: blocks.endIndex, by: blockSize) {
            fill(&schedule, from: blocks[start..<start + blockSize])
            compress(schedule, into: &state)
        }
    }

    private static func fill(_ schedule: inout [UInt32], from block: ArraySlice<UInt8>) {
        for index in 0..<16 {
            let start = block.startIndex + index * 4
            schedule[index] = UInt32(block[start..<start + 4].bigEndianValue)
        }
        for index in 16..<schedule.count {
            let early = schedule[index - 15]
            let late = schedule[index - 2]
            let sigma0 = early.rotatedRight(7) ^ early.rotatedRight(18) ^ (early >> 3)
            let sigma1 = late.rotatedRight(17) ^ late.rotatedRight(19) ^ (late >> 10)
            schedule[index] = schedule[index - 16] &+ sigma0 &+ schedule[index - 7] &+ sigma1
        }
    }

    /// The eight working variables have the names that the RFC gives them.
    private static func compress(_ schedule: [UInt32], into state: inout [UInt32]) {
        var a = state[0]
        var b = state[1]
        var c = state[2]
        var d = state[3]
        var e = state[4]
        var f = state[5]
        var g = state[6]
        var h = state[7]
        for (constant, word) in zip(roundConstants, schedule) {
            let sum0 = a.rotatedRight(2) ^ a.rotatedRight(13) ^ a.rotatedRight(22)
            let sum1 = e.rotatedRight(6) ^ e.rotatedRight(11) ^ e.rotatedRight(25)
            let choice = (e & f) ^ (~e & g)
            let majority = (a & b) ^ (a & c) ^ (b & c)
            let mixed = h &+ sum1 &+ choice &+ constant &+ word
            h = g
            g = f
            f = e
            e = d &+ mixed
            d = c
            c = b
            b = a
            a = mixed &+ sum0 &+ majority
        }
        state = zip(state, [a, b, c, d, e, f, g, h]).map { $0 &+ $1 }
    }
}

extension UInt32 {
    fileprivate func rotatedRight(_ count: UInt32) -> UInt32 { self &>> count | self &<< (32 - count) }
}
