import StubdCore

/// A WebSocket client that shows each frame as it is on the wire.
package final class RawWebSocket {
    package struct Frame: Equatable, Sendable {
        /// The final bit, the reserved bits and the opcode.
        package let firstByte: UInt8
        package let payload: [UInt8]

        package init(_ firstByte: UInt8, _ payload: [UInt8]) {
            self.firstByte = firstByte
            self.payload = payload
        }

        package static func text(_ text: String) -> Frame { Frame(0x81, text.bytes) }
        package static func binary(_ bytes: [UInt8]) -> Frame { Frame(0x82, bytes) }
        package static func ping(_ text: String) -> Frame { Frame(0x89, text.bytes) }
        package static func pong(_ text: String) -> Frame { Frame(0x8A, text.bytes) }

        package static func close(_ code: Int, _ reason: String = "") -> Frame {
            Frame(0x88, [UInt8](bigEndian: code, size: 2) + reason.bytes)
        }

        /// The frame as a client sends it.
        package func masked(with mask: [UInt8] = [1, 2, 3, 4]) -> [UInt8] {
            let length: [UInt8] =
                switch payload.count {
                case ...125: [0x80 | UInt8(payload.count)]
                case ...0xFFFF: [0xFE] + [UInt8](bigEndian: payload.count, size: 2)
                default: [0xFF] + [UInt8](bigEndian: payload.count, size: 8)
                }
            return [firstByte] + length + mask + payload.enumerated().map { $1 ^ mask[$0 % 4] }
        }
    }

    /// The key is the example of RFC 6455, section 1.3.
    package static let handshakeHeaders: StubHeaders = [
        "Upgrade": "websocket", "Connection": "keep-alive, Upgrade", "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    ]

    package let client: RawClient
    package let head: RawResponse

    /// Throws unless the answer is a 101.
    package init(port: Int, target: String = "/chat", headers: StubHeaders = [:]) throws {
        client = try RawClient(port: port).request(
            "GET \(target)", headers: headers.filling(from: Self.handshakeHeaders))
        head = try client.readHead()
        guard head.status == 101 else { throw TestProblem("the handshake got \(head.status)") }
    }

    package func send(_ frames: Frame...) { client.send(frames.flatMap { $0.masked() }) }

    package func read() throws -> Frame {
        let start = try client.read(2)
        let length =
            switch start[1] {
            case 126: try client.read(2)[...].bigEndianValue
            case 127: try client.read(8)[...].bigEndianValue
            default: Int(start[1])
            }
        return Frame(start[0], try client.read(length))
    }

    package func expect(_ frame: Frame) throws {
        let found = try read()
        guard found == frame else { throw TestProblem("expected \(frame), got \(found)") }
    }
}
