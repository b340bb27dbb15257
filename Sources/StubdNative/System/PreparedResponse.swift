private import CMicroHTTPD
import StubdCore
import StubdServer

/// Owns one of libmicrohttpd's response objects. If its body is in memory, it can be sent any number of times.
final class PreparedResponse {
    let handle: OpaquePointer

    convenience init?(headers: StubHeaders, body: [UInt8]) {
        // libmicrohttpd reads the array's own buffer, which saves a copy. The address stays valid after the closure,
        // because `BorrowedBody` keeps the buffer alive and unchanged until libmicrohttpd is done with the response.
        let borrowed = Unmanaged.passRetained(BorrowedBody(body))
        let response = borrowed.takeUnretainedValue().bytes.withUnsafeBytes { buffer in
            MHD_create_response_from_buffer_with_free_callback_cls(
                buffer.count, UnsafeMutableRawPointer(mutating: buffer.baseAddress), releaseBody, borrowed.toOpaque())
        }
        if response == nil { borrowed.release() }
        self.init(response, headers: headers)
    }

    /// A response whose body is copied from `stream`, one block at a time. The stream is nil for an answer to HEAD.
    ///
    /// With no size, the body is sent in chunks.
    convenience init?(headers: StubHeaders, size: Int?, stream: BodyStream?) {
        let retainedStream = stream.map(Unmanaged.passRetained)
        let blockSize = min(BodyStream.blockSize, max(size ?? .max, 1))
        // This is the value of MHD_SIZE_UNKNOWN.
        let unknownSize = UInt64.max
        let response = MHD_create_response_from_callback(
            size.map(UInt64.init) ?? unknownSize, blockSize, readBody, retainedStream?.toOpaque(), releaseStream)
        if response == nil { retainedStream?.release() }
        self.init(response, headers: headers)
    }

    private init?(_ response: OpaquePointer?, headers: StubHeaders) {
        guard let response else { return nil }
        handle = response

        // libmicrohttpd 0.9.75 forgets that a response is chunked when it is given a Connection header, so that header
        // is added first.
        for (name, value) in headers where name.equalsIgnoringCase("Connection") { addHeader(name, value) }
        for (name, value) in headers where !name.equalsIgnoringCase("Connection") { addHeader(name, value) }
    }

    deinit { MHD_destroy_response(handle) }

    /// Makes a response of unknown size end with its connection. To a HEAD, libmicrohttpd 0.9.75 would send a stray chunk.
    func forbidChunks() { stubd_forbid_chunks(handle) }

    private func addHeader(_ name: String, _ value: String) {
        // libmicrohttpd refuses an empty value, and a space means the same on the wire. It also refuses the headers
        // that it decides by itself (Content-Length, Connection: keep-alive), so the result is ignored.
        let bytes = (value.isEmpty ? " " : value).headerBytes
        MHD_add_response_header(handle, name, bytes.map(CChar.init(truncatingIfNeeded:)) + [0])
    }
}

/// A body whose bytes libmicrohttpd points to.
private final class BorrowedBody {
    let bytes: [UInt8]

    init(_ bytes: [UInt8]) { self.bytes = bytes }
}

/// libmicrohttpd calls this when it destroys a response whose body is in memory.
private func releaseBody(context: UnsafeMutableRawPointer?) {
    if let context { Unmanaged<BorrowedBody>.fromOpaque(context).release() }
}

/// libmicrohttpd calls this for each block of a streamed body. It returns the number of bytes that it has copied.
private func readBody(
    context: UnsafeMutableRawPointer?, position: UInt64, buffer: UnsafeMutablePointer<CChar>?, capacity: Int
) -> Int {
    // These are the values of MHD_CONTENT_READER_END_OF_STREAM and MHD_CONTENT_READER_END_WITH_ERROR.
    let endOfStream = -1
    let endWithError = -2
    guard let context else { return endWithError }
    let stream = Unmanaged<BodyStream>.fromOpaque(context).takeUnretainedValue()
    guard let piece = stream.next(from: Int(position), atMost: capacity) else {
        return stream.hasEnded ? endOfStream : endWithError
    }

    piece.withUnsafeBytes { UnsafeMutableRawBufferPointer(start: buffer, count: capacity).copyMemory(from: $0) }
    return piece.count
}

/// libmicrohttpd calls this when it destroys a streamed response.
private func releaseStream(context: UnsafeMutableRawPointer?) {
    if let context { Unmanaged<BodyStream>.fromOpaque(context).release() }
}
