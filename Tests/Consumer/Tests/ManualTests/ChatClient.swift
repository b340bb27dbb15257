import Foundation

/// The app's client in the manual's WebSocket sample. It confirms each piece of news, and reconnects once.
///
/// It writes its own frames, because Foundation on Linux may have no WebSockets. Its messages are under 126 bytes.
struct ChatClient {
    let url: URL

    func start() {
        Thread.detachNewThread {
            for _ in 1...2 {
                try? chatUntilDisconnected()
            }
        }
    }

    private func chatUntilDisconnected() throws {
        let connection = try openSocket()
        while true {
            let header = try connection.read(2)
            let payload = try connection.read(Int(header[1]))
            if String(decoding: payload, as: UTF8.self).contains("news") {
                try connection.write(textFrame(#"{"type": "seen"}"#))
            }
        }
    }

    private func openSocket() throws -> LoopbackConnection {
        let port = url.port ?? 80
        let connection = try LoopbackConnection(port: port)
        let lines = [
            "GET \(url.path) HTTP/1.1",
            "Host: 127.0.0.1:\(port)",
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
        ]
        let endOfHead = Array("\r\n\r\n".utf8)
        try connection.write(Array(lines.joined(separator: "\r\n").utf8) + endOfHead)
        var head: [UInt8] = []
        while !head.suffix(endOfHead.count).elementsEqual(endOfHead) {
            head += try connection.read(1)
        }
        return connection
    }

    /// A client must mask its frames. A mask of zeros leaves the payload as it is.
    private func textFrame(_ text: String) -> [UInt8] {
        let finalText: UInt8 = 0x81
        let isMasked: UInt8 = 0x80
        let mask: [UInt8] = [0, 0, 0, 0]
        return [finalText, isMasked | UInt8(text.utf8.count)] + mask + Array(text.utf8)
    }
}
