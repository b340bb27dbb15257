import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// Produces the bytes of one response, piece by piece: its head, and then its body, plain or in chunks.
///
/// Where HTTP leaves a choice, such as the order of headers, it does what libmicrohttpd does.
final class ResponseWriter {
    enum Output {
        /// The next bytes to send. They are empty if the body's stream has suspended the connection.
        case bytes(ArraySlice<UInt8>)
        /// The body stops short of its stated length, so the connection must be closed.
        case aborted
        case finished
    }

    private enum Stage { case head, body, finished }

    /// Whether the connection stays open for another request.
    let keepsConnection: Bool
    private let head: [UInt8]
    private let stream: BodyStream?
    private let bytesInMemory: [UInt8]
    private let bodySize: Int
    private let isChunked: Bool
    private var stage: Stage = .head
    /// How many bytes of the body have been produced.
    private var position: Int = 0

    init(_ reply: Reply, from stream: BodyStream?, options: SendOptions, for request: RequestHead, mustClose: Bool) {
        let framing = ResponseFraming(of: reply, options: options)
        self.stream = stream
        bytesInMemory = reply.sentBody.bytesInMemory
        bodySize = options.omitsBody ? 0 : framing.size
        isChunked = framing.headers["Transfer-Encoding"] != nil && !request.isHTTP10
        keepsConnection =
            !mustClose && request.allowsKeepAlive && !framing.headers.hasListItem("close", in: "Connection")

        var headers: StubHeaders = [:]
        if framing.headers["Date"] == nil { headers.append("Date", httpTime(seconds: WallClock.seconds)) }
        headers["Connection"] = Self.connectionHeader(of: framing, keepsConnection: keepsConnection, for: request)
        for (name, value) in Self.ownHeaders(of: framing, isChunked: isChunked) { headers.append(name, value) }
        // A 204 response must not have a Content-Length (RFC 9110, section 8.6).
        if !isChunked, framing.isSizeKnown, reply.status != 204 {
            headers.append("Content-Length", String(framing.size))
        }
        head = (StatusLine.text(for: reply.status) + headers.lines + "\r\n").headerBytes
    }

    func next() -> Output {
        switch stage {
        case .head:
            stage = .body
            // A body in memory goes out in the same write as the head. A stream may pause before its first piece, so
            // there the head is sent by itself.
            guard stream == nil, case .bytes(let body) = nextBodyPiece() else { return .bytes(head[...]) }
            return .bytes(head + body)
        case .body:
            return nextBodyPiece()
        case .finished:
            return .finished
        }
    }

    private func nextBodyPiece() -> Output {
        guard position < bodySize else {
            stage = .finished
            // A chunked body ends with a chunk of size zero.
            return isChunked ? .bytes("0\r\n\r\n".bytes[...]) : .finished
        }

        var piece = bytesInMemory[...]
        if let stream {
            guard let next = stream.next(from: position, atMost: BodyStream.blockSize) else { return .aborted }
            piece = next
        }
        position += piece.count

        guard isChunked, !piece.isEmpty else { return .bytes(piece) }
        let sizeLine = String(piece.count, radix: 16, uppercase: true) + "\r\n"
        return .bytes(sizeLine.bytes + piece + "\r\n".bytes)
    }

    /// The value of the `Connection` header, or nil if none is needed.
    ///
    /// The transport decides between `close` and `Keep-Alive`. Any other options that the rule gives come after that.
    private static func connectionHeader(of framing: ResponseFraming, keepsConnection: Bool, for request: RequestHead)
        -> String?
    {
        var options = framing.headers.listItems(of: "Connection").filter {
            !$0.equalsIgnoringCase("close") && !$0.equalsIgnoringCase("keep-alive")
        }
        if !keepsConnection {
            options.insert("close", at: 0)
        } else if request.isHTTP10 {
            options.insert("Keep-Alive", at: 0)
        }
        return options.isEmpty ? nil : options.joined(separator: ", ")
    }

    /// The reply's headers, without those that the transport decides.
    private static func ownHeaders(of framing: ResponseFraming, isChunked: Bool) -> StubHeaders {
        var own: StubHeaders = [:]
        for (name, value) in framing.headers {
            switch name.lowercased() {
            case "connection", "content-length":
                continue
            // Transfer-Encoding is sent once, and only if the body is chunked, which it never is for HTTP/1.0.
            case "transfer-encoding" where !isChunked || own[name] != nil:
                continue
            case "date":
                // Only the last Date is sent.
                own[name] = value
            default:
                // The native transport has to send an empty value as a space, so this one does too.
                own.append(name, value.isEmpty ? " " : value)
            }
        }
        return own
    }
}
