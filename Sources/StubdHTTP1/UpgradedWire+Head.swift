import StubdCore
import StubdEngine
import StubdServer

extension UpgradedWire {
    /// A connection that is to start with `reply`, which is a 101 (RFC 9110, section 7.8).
    package init(_ stream: any ByteStream, answering reply: Reply) {
        self.init(stream: stream, head: (StatusLine.text(for: reply.status) + reply.headers.lines + "\r\n").headerBytes)
    }
}
