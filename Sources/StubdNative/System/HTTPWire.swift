private import CMicroHTTPD
import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// libmicrohttpd's side of one connection. Only `resume` may be called outside its callbacks.
///
/// It is `@unchecked Sendable` because libmicrohttpd allows that one call from any thread.
final class HTTPWire: Wire, @unchecked Sendable {
    private let handle: OpaquePointer
    private let socket: Socket
    private let responseCache: PreparedResponseCache

    init(handle: OpaquePointer, socket: Socket, responseCache: PreparedResponseCache) {
        self.handle = handle
        self.socket = socket
        self.responseCache = responseCache
    }

    /// Nil for a connection that is not encrypted.
    var session: TLSSession? {
        stubd_connection_session(handle).map { TLSSession(handle: OpaquePointer($0), socket: socket) }
    }

    /// Copies the request's headers out of libmicrohttpd.
    ///
    /// - Parameter earlier: The headers of the connection's previous request. Storage is shared where they are equal.
    func requestHeaders(reusing earlier: StubHeaders) -> StubHeaders {
        var collected = CollectedHeaders(headers: earlier)
        _ = withUnsafeMutablePointer(to: &collected) { context in
            MHD_get_connection_values(handle, .HEADER_KIND, collectHeader, context)
        }
        collected.headers.keepFirst(collected.count)
        return collected.headers
    }

    func suspend() { MHD_suspend_connection(handle) }
    func resume() { MHD_resume_connection(handle) }

    func send(_ reply: Reply, from stream: BodyStream?, options: SendOptions) -> Bool {
        guard let response = response(for: reply, from: stream, options: options) else { return false }
        return withExtendedLifetime(response) {
            MHD_queue_response(handle, UInt32(reply.status), response.handle) == .YES
        }
    }

    func send(_ breakage: Reply.Breakage, of reply: Reply) {
        let bytes = BrokenResponse.bytes(for: breakage, of: reply)
        if let session {
            session.sendAtOnce(bytes)
        } else {
            socket.sendAtOnce(bytes)
        }
    }

    /// libmicrohttpd's own upgrades are not used. Under TLS they take two more descriptors, and cannot end with a reset.
    func upgrade(with reply: Reply) -> UpgradedWire? { UpgradedWire(session ?? socket, answering: reply) }

    private func response(for reply: Reply, from stream: BodyStream?, options: SendOptions) -> PreparedResponse? {
        if let cached = responseCache.response(for: reply, options: options) { return cached }

        let framing = ResponseFraming(of: reply, options: options)
        guard framing.isSizeKnown else {
            let response = PreparedResponse(headers: framing.headers, size: nil, stream: stream)
            if options.omitsBody { response?.forbidChunks() }
            return response
        }

        // The sizes differ for an answer to HEAD that states the length of a body which it does not have.
        guard stream == nil, framing.size == reply.sentBody.size else {
            return PreparedResponse(headers: framing.headers, size: framing.size, stream: stream)
        }
        return PreparedResponse(headers: framing.headers, body: reply.sentBody.bytesInMemory)
    }
}

/// The headers of a request while they are copied. Those from `count` on are left over from the previous request.
private struct CollectedHeaders {
    var headers: StubHeaders
    var count: Int = 0
}

/// libmicrohttpd calls this for each header of a request. `context` points to a `CollectedHeaders`.
private func collectHeader(
    context: UnsafeMutableRawPointer?, _: MHD_ValueKind, name: UnsafePointer<CChar>?, value: UnsafePointer<CChar>?
) -> MHD_Result {
    guard let name, let collected = context?.assumingMemoryBound(to: CollectedHeaders.self) else { return .YES }

    // libmicrohttpd 0.9.75 keeps the spaces after a value and 1.0 drops them, so they are trimmed here.
    let valueBytes = UnsafeRawBufferPointer(start: value, count: value.map { strlen($0) } ?? 0)
    let trimmedValue = UnsafeRawBufferPointer(rebasing: valueBytes.trimmingBlanks)
    let valueText = String(headerBytes: trimmedValue)
    collected.pointee.headers.put(String(cString: name), valueText, at: collected.pointee.count)
    collected.pointee.count += 1
    return .YES
}
