import StubdCore
import StubdServer
import TestSupport
import Testing

@Suite struct WebSocketParserTests {
    private typealias Frame = RawWebSocket.Frame

    /// Valid frames, and the events that they must give.
    private func conversation(using random: inout SeededRandom) -> (bytes: [UInt8], events: [WebSocketParser.Event]) {
        var frames: [Frame] = []
        var events: [WebSocketParser.Event] = []
        for _ in 0..<random.int(in: 1...5) {
            // The lengths lie around those at which a frame's header changes.
            let length = random.pick([0, 1, 40, 125, 126, 127, 65_535, 65_536]) ?? 0
            let isText = random.int(in: 0...1) == 0
            let text = String(repeating: "é", count: length / 2) + String(repeating: "a", count: length % 2)
            let content = isText ? text.bytes : [UInt8](repeating: 0xFF, count: length)

            var opcode: UInt8 = isText ? 1 : 2
            var rest = content[...]
            for _ in 0..<random.int(in: 0...2) {
                let fragment = rest.prefix(random.int(in: 0...rest.count))
                rest = rest.dropFirst(fragment.count)
                frames += [Frame(opcode, Array(fragment)), .ping("between")]
                events.append(.ping("between".bytes))
                opcode = 0
            }
            frames.append(Frame(0x80 | opcode, Array(rest)))
            events.append(.message(content, isText: isText))
        }

        let mask = (0..<4).map { _ in UInt8(random.int(in: 0...255)) }
        let bytes = (frames + [.close(1000, "bye")]).flatMap { $0.masked(with: mask) }
        return (bytes, events + [.close(code: 1000, reason: "bye")])
    }

    @Test(arguments: 0..<20)
    func validFramesGiveTheirMessagesHoweverTheyAreSplit(seed: Int) {
        var random = SeededRandom(seed)
        let (bytes, events) = conversation(using: &random)

        let parsed = ParsedFrames(bytes, messageLimit: 65_536) { random.pick([1, 1, 2, 5, 4000]) ?? 1 }
        #expect(parsed.violation == nil)
        #expect(parsed.events == events)
    }

    @Test func damagedFramesGiveTheSameResultHoweverTheyAreSplit() {
        let frames: [Frame] = [
            Frame(1, "a".bytes), .ping("b"), Frame(0x80, "c".bytes), .binary([1]), .close(1000, "d"),
        ]
        var random = SeededRandom(1)
        var codes: Set<Int?> = []
        for _ in 0..<2000 {
            var bytes = frames.flatMap { $0.masked() }
            bytes[random.int(in: 0...bytes.count - 1)] = UInt8(random.int(in: 0...255))

            let atOnce = ParsedFrames(bytes, messageLimit: 20)
            #expect(atOnce == ParsedFrames(bytes, messageLimit: 20) { random.int(in: 1...4) }, "\(bytes)")
            codes.insert(atOnce.violation?.code)
        }
        #expect(codes == [nil, 1002, 1007, 1009])
    }

    @Test(
        arguments: [
            ([0x81, 0x01], 1002, "not masked"),
            (Frame(0xC1, []).masked(), 1002, "reserved bit"),
            (Frame(0x83, []).masked(), 1002, "reserved opcode 3"),
            (Frame(0x80, []).masked(), 1002, "no message to continue"),
            (Frame(0x01, []).masked() + Frame(0x81, []).masked(), 1002, "before the last one"),
            (Frame(0x09, []).masked(), 1002, "control frame"),
            (Frame(0x89, Array(repeating: 0, count: 126)).masked(), 1002, "control frame"),
            ([0x82, 0xFE, 0, 5, 0, 0, 0, 0], 1002, "shortest form"),
            ([0x82, 0xFF] + [UInt8](repeating: 0xFF, count: 12), 1002, "length is invalid"),
            ([0x82, 0xFF, 0x7F] + [UInt8](repeating: 0xFF, count: 11), 1009, "limits.bodyBytes"),
            (Frame(2, Array(repeating: 0, count: 200)).masked() + Frame(0x80, [0]).masked(), 1009, "200 bytes"),
            (Frame(0x81, [0xC3]).masked(), 1007, "not UTF-8"),
            (Frame(0x88, [3]).masked(), 1002, "invalid code"),
            (Frame.close(1006).masked(), 1002, "invalid code 1006"),
            (Frame(0x88, [3, 0xE8, 0xFF]).masked(), 1007, "reason"),
        ] as [([UInt8], Int, String)])
    func aMalformedFrameGetsItsCodeAndItsReason(bytes: [UInt8], code: Int, reason: String) {
        let violation = ParsedFrames(bytes, messageLimit: 200).violation
        #expect(violation?.code == code)
        #expect(violation?.reason.contains(reason) == true)
    }
}
