import StubdCore

/// An HTTP/2 client that shows each frame as it is on the wire. It does not decode the fields of a response.
package final class RawHTTP2Client {
    package struct Frame {
        package let kind: UInt8
        package let stream: Int
        package let payload: [UInt8]
    }

    package static let data: UInt8 = 0
    package static let resetStream: UInt8 = 3
    package static let goAway: UInt8 = 7

    package let client: RawClient
    private var lastStream: Int = -1

    package init(port: Int) throws {
        client = try RawClient(port: port).send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".bytes)
        let settings: UInt8 = 4
        send(settings, stream: 0, payload: [])
    }

    /// Sends a GET, and returns its stream.
    @discardableResult
    package func get(_ path: String) -> Int {
        let fields = [(":method", "GET"), (":scheme", "http"), (":authority", "localhost"), (":path", path)]
        // Each is a literal that is not indexed (RFC 7541, section 6.2.2).
        var block: [UInt8] = []
        for (name, value) in fields {
            block += [0, UInt8(name.utf8.count)] + name.bytes
            block += [UInt8(value.utf8.count)] + value.bytes
        }

        let headers: UInt8 = 1
        let endsHeadersAndStream: UInt8 = 5
        lastStream += 2
        send(headers, flags: endsHeadersAndStream, stream: lastStream, payload: block)
        return lastStream
    }

    package func cancel(_ stream: Int) { send(Self.resetStream, stream: stream, payload: [0, 0, 0, 8]) }

    /// Skips frames of other kinds.
    package func readFrame(ofKind kind: UInt8) throws -> Frame {
        while true {
            let head = try client.read(9)
            let payload = try client.read(head[..<3].bigEndianValue)
            if head[3] == kind { return Frame(kind: kind, stream: head[5...].bigEndianValue, payload: payload) }
        }
    }

    private func send(_ kind: UInt8, flags: UInt8 = 0, stream: Int, payload: [UInt8]) {
        let length = [UInt8](bigEndian: payload.count, size: 3)
        client.send(length + [kind, flags] + [UInt8](bigEndian: stream, size: 4) + payload)
    }
}
