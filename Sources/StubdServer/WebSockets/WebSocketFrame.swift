import StubdCore

/// The frames that a server sends (https://www.rfc-editor.org/rfc/rfc6455#section-5.2).
enum WebSocketFrame {
    enum Opcode: UInt8 {
        case continuation = 0
        case text = 1
        case binary = 2
        case close = 8
        case ping = 9
        case pong = 10

        var isControl: Bool { rawValue >= Opcode.close.rawValue }
    }

    /// Set in the first byte of a message's last frame.
    static let finalBit: UInt8 = 0x80
    /// The longest payload whose length fits in a frame's second byte. No control frame may be longer.
    static let longestShortPayload: Int = 125
    /// In the second byte, these say that the length follows in two bytes, or in eight.
    static let twoByteLength: UInt8 = 126
    static let eightByteLength: UInt8 = 127

    /// An empty frame with the reserved opcode 3, which every client must reject.
    static let invalid: [UInt8] = [finalBit | 3, 0]

    static func bytes(_ opcode: Opcode, _ payload: ArraySlice<UInt8>, isFinal: Bool = true) -> [UInt8] {
        var frame = [(isFinal ? finalBit : 0) | opcode.rawValue]
        if payload.count <= longestShortPayload {
            frame.append(UInt8(payload.count))
        } else if payload.count <= UInt16.max {
            frame += [twoByteLength] + [UInt8](bigEndian: payload.count, size: 2)
        } else {
            frame += [eightByteLength] + [UInt8](bigEndian: payload.count, size: 8)
        }
        frame += payload
        return frame
    }

    /// The frames of a whole message.
    static func message(_ content: [UInt8], isText: Bool, fragmentSize: Int?) -> [UInt8] {
        var frames: [UInt8] = []
        var opcode: Opcode = isText ? .text : .binary
        var rest = content[...]
        repeat {
            let fragment = rest.prefix(fragmentSize ?? .max)
            rest = rest.dropFirst(fragment.count)
            frames += bytes(opcode, fragment, isFinal: rest.isEmpty)
            opcode = .continuation
        } while !rest.isEmpty
        return frames
    }

    /// The reason must fit in the frame.
    static func close(code: Int?, reason: String = "") -> [UInt8] {
        guard let code else { return bytes(.close, []) }
        return bytes(.close, ArraySlice([UInt8](bigEndian: code, size: 2) + reason.utf8))
    }
}
