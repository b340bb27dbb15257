import StubdCore
import StubdEngine

/// The bytes that are sent for a failure that breaks HTTP/1.1 itself.
package enum BrokenResponse {
    /// No version of HTTP accepts these bytes.
    package static let garbage: [UInt8] = [0x00, 0xFF, 0xFE, 0x80] + " this is not HTTP\r\n\r\n".bytes
    /// A broken response is sent in one write, so it must fit in the socket's buffer.
    private static let largestChunk: Int = 1024

    package static func bytes(for breakage: Reply.Breakage, of reply: Reply) -> [UInt8] {
        let statusLine = "HTTP/1.1 \(reply.status) Stub\r\n"
        switch breakage {
        case .nothing, .endedStream:
            return []
        case .garbage:
            return garbage
        case .partialHead:
            return (statusLine + "Content-Type: \(MediaType.json)\r\n").bytes
        case .badFraming:
            // One valid chunk with the start of the body, and then a line that is not a chunk's size.
            let body = reply.body.bytesInMemory
            let chunkSize = max(1, min(body.count / 2, largestChunk))
            let chunk = body.prefix(chunkSize)
            let head = statusLine + reply.headers.lines + "Transfer-Encoding: chunked\r\n\r\n"
            let sizeLine = String(chunk.count, radix: 16) + "\r\n"
            return (head + sizeLine).bytes + chunk + "\r\nnot-a-chunk-size\r\n".bytes
        }
    }
}
