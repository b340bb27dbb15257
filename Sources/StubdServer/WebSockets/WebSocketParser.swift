import StubdCore

/// An incremental parser of a client's frames (RFC 6455, section 5). The result does not depend on how the input is
/// split up.
///
/// It keeps no more than one unfinished message. After it has thrown, it must not be used again.
package struct WebSocketParser {
    package enum Event: Equatable, Sendable {
        /// A whole message, put together from its fragments.
        case message([UInt8], isText: Bool)
        case ping([UInt8])
        case pong
        case close(code: Int?, reason: String)
    }

    /// How the client broke the protocol. Both fit in a close frame.
    package struct Violation: Error, Equatable {
        package let code: Int
        package let reason: String

        fileprivate init(_ reason: String, code: Int = WebSocketCloseCode.protocolError) {
            self.code = code
            self.reason = reason
        }
    }

    /// A frame whose header has been read.
    private struct Frame {
        let opcode: WebSocketFrame.Opcode
        let isFinal: Bool
        let mask: [UInt8]
        let length: Int
        var readCount: Int = 0
    }

    private static let smallestHeader: Int = 2
    private static let maskSize: Int = 4
    private static let reservedBits: UInt8 = 0x70
    private static let opcodeBits: UInt8 = 0x0F
    private static let maskBit: UInt8 = 0x80

    private let messageLimit: Int
    /// What has arrived of the next frame's header.
    private var header: [UInt8] = []
    private var frame: Frame?
    /// A control frame may come between two fragments, so its payload is kept apart.
    private var controlPayload: [UInt8] = []
    private var message: [UInt8] = []
    /// Nil between messages.
    private var isMessageText: Bool?

    /// - Parameter messageLimit: The most bytes in one message.
    package init(messageLimit: Int) { self.messageLimit = messageLimit }

    /// Takes bytes from `input` up to the next event. Returns nil once it has taken them all.
    package mutating func next(from input: inout ArraySlice<UInt8>) throws(Violation) -> Event? {
        while true {
            if frame == nil { frame = try readHeader(from: &input) }
            guard var current = frame else { return nil }

            readPayload(of: &current, from: &input)
            guard current.readCount == current.length else {
                frame = current
                return nil
            }
            frame = nil
            if let event = try finish(current) { return event }
        }
    }

    /// Nil if the header is not complete yet.
    private mutating func readHeader(from input: inout ArraySlice<UInt8>) throws(Violation) -> Frame? {
        guard fillHeader(to: Self.smallestHeader, from: &input) else { return nil }
        let opcode = try checkedOpcode()

        let shortLength = header[1] & ~Self.maskBit
        let lengthSize =
            switch shortLength {
            case WebSocketFrame.twoByteLength: 2
            case WebSocketFrame.eightByteLength: 8
            default: 0
            }
        guard fillHeader(to: Self.smallestHeader + lengthSize + Self.maskSize, from: &input) else { return nil }
        defer { header = [] }

        let lengthBytes = header.dropFirst(Self.smallestHeader).prefix(lengthSize)
        let length = lengthSize == 0 ? Int(shortLength) : lengthBytes.bigEndianValue
        let frame = Frame(
            opcode: opcode, isFinal: header[0] & WebSocketFrame.finalBit != 0, mask: header.suffix(Self.maskSize),
            length: length)
        try checkLength(of: frame, writtenIn: lengthSize)

        if opcode == .text || opcode == .binary { isMessageText = opcode == .text }
        return frame
    }

    private mutating func fillHeader(to size: Int, from input: inout ArraySlice<UInt8>) -> Bool {
        let taken = input.prefix(max(0, size - header.count))
        header += taken
        input = input.dropFirst(taken.count)
        return header.count >= size
    }

    /// Checks all that the first two bytes of a header tell.
    private func checkedOpcode() throws(Violation) -> WebSocketFrame.Opcode {
        guard header[0] & Self.reservedBits == 0 else {
            throw Violation("a frame has a reserved bit set, and no extension was agreed")
        }
        guard let opcode = WebSocketFrame.Opcode(rawValue: header[0] & Self.opcodeBits) else {
            throw Violation("a frame has the reserved opcode \(header[0] & Self.opcodeBits)")
        }
        guard header[1] & Self.maskBit != 0 else { throw Violation("a client's frame is not masked") }

        if opcode == .continuation, isMessageText == nil {
            throw Violation("a continuation frame has no message to continue")
        }
        if opcode == .text || opcode == .binary, isMessageText != nil {
            throw Violation("a message began before the last one had ended")
        }
        return opcode
    }

    private func checkLength(of frame: Frame, writtenIn lengthSize: Int) throws(Violation) {
        // A length whose highest bit is set is negative here, so this refuses it too.
        let longestInFewerBytes = lengthSize == 2 ? WebSocketFrame.longestShortPayload : Int(UInt16.max)
        guard lengthSize == 0 || frame.length > longestInFewerBytes else {
            throw Violation("a frame's length is invalid, or is not in its shortest form")
        }

        if frame.opcode.isControl {
            guard frame.isFinal, frame.length <= WebSocketFrame.longestShortPayload else {
                throw Violation(
                    "a control frame is split, or is longer than \(WebSocketFrame.longestShortPayload) bytes")
            }
        } else if frame.length > messageLimit - message.count {
            throw Violation(
                "a message has more than \(messageLimit) bytes; raise limits.bodyBytes in the config",
                code: WebSocketCloseCode.messageTooBig)
        }
    }

    private mutating func readPayload(of frame: inout Frame, from input: inout ArraySlice<UInt8>) {
        var piece = Array(input.prefix(frame.length - frame.readCount))
        input = input.dropFirst(piece.count)
        for index in piece.indices {
            piece[index] ^= frame.mask[(frame.readCount + index) % Self.maskSize]
        }

        frame.readCount += piece.count
        if frame.opcode.isControl {
            controlPayload += piece
        } else {
            message += piece
        }
    }

    /// Nil for a fragment that is not the last of its message.
    private mutating func finish(_ frame: Frame) throws(Violation) -> Event? {
        let payload = controlPayload
        controlPayload = []
        switch frame.opcode {
        case .ping: return .ping(payload)
        case .pong: return .pong
        case .close: return try Self.close(with: payload)
        case .continuation, .text, .binary: return frame.isFinal ? try finishMessage() : nil
        }
    }

    private mutating func finishMessage() throws(Violation) -> Event {
        let isText = isMessageText.take() == true
        guard !isText || message.exactText != nil else {
            throw Violation("a text message is not UTF-8", code: WebSocketCloseCode.invalidText)
        }
        defer { message = [] }
        return .message(message, isText: isText)
    }

    private static func close(with payload: [UInt8]) throws(Violation) -> Event {
        guard !payload.isEmpty else { return .close(code: nil, reason: "") }

        let codeSize = 2
        let code = payload.prefix(codeSize).bigEndianValue
        guard WebSocketCloseCode.canBeSent(code) else { throw Violation("a close frame has the invalid code \(code)") }
        guard let reason = payload.dropFirst(codeSize).exactText else {
            throw Violation("the reason in a close frame is not UTF-8", code: WebSocketCloseCode.invalidText)
        }
        return .close(code: code, reason: reason)
    }
}
