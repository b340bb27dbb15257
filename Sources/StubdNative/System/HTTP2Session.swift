private import CNGHTTP2
import StubdCore
import StubdFormats
import StubdHTTP1

/// nghttp2's side of one connection. It turns bytes into calls of its `HTTP2Connection`, and responses into bytes.
///
/// nghttp2 checks the frames and the requests, answers a malformed one with its error, and obeys flow control.
final class HTTP2Session {
    /// How much a client may send ahead, on one stream and on all. The default of 64 KiB would slow uploads down.
    private static let streamWindow: UInt32 = 1 << 20
    private static let connectionWindow: Int32 = 16 << 20
    /// Every peer takes frames of this size, so a client splits a large head into these.
    private static let smallestFrameLimit: Int = 16 << 10

    fileprivate unowned let owner: HTTP2Connection
    private var handle: OpaquePointer?
    private var hasFailed: Bool = false

    init?(for owner: HTTP2Connection, limits: Config.Limits) {
        self.owner = owner

        var callbacks: OpaquePointer?
        var options: OpaquePointer?
        defer {
            nghttp2_session_callbacks_del(callbacks)
            nghttp2_option_del(options)
        }
        guard nghttp2_session_callbacks_new(&callbacks) == 0, nghttp2_option_new(&options) == 0 else { return nil }

        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, onBeginHeaders)
        nghttp2_session_callbacks_set_on_header_callback(callbacks, onHeader)
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, onData)
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, onFrameReceived)
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, onFrameSent)
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, onStreamClosed)

        nghttp2_option_set_no_closed_streams(options, 1)
        // `HTTP2Connection` counts the resets, and can say which limit was passed. nghttp2's own must not come first.
        let spareResets = 4 * UInt64(limits.resetsPerSecond)
        nghttp2_option_set_stream_reset_rate_limit(options, spareResets, spareResets)
        nghttp2_option_set_max_continuations(options, 8 + limits.headBufferSize / Self.smallestFrameLimit)
        // nghttp2 silently drops a larger head, and its stream would wait for ever. An upstream may send one.
        nghttp2_option_set_max_send_header_block_length(options, 16 << 20)

        let context = Unmanaged.passUnretained(self).toOpaque()
        guard nghttp2_session_server_new2(&handle, callbacks, context, options) == 0 else { return nil }
        announceSettings(limits)
    }

    deinit { nghttp2_session_del(handle) }

    /// Whether either side has said goodbye, and no stream is left. It is also true if nghttp2 cannot go on.
    var isFinished: Bool {
        hasFailed || (nghttp2_session_want_read(handle) == 0 && nghttp2_session_want_write(handle) == 0)
    }

    private func announceSettings(_ limits: Config.Limits) {
        let values = [
            (NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, UInt32(limits.streams)),
            (NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, Self.streamWindow),
        ]
        let settings = values.map { nghttp2_settings_entry(settings_id: Int32($0.rawValue), value: $1) }
        nghttp2_submit_settings(handle, 0, settings, settings.count)
        nghttp2_session_set_local_window_size(handle, 0, 0, Self.connectionWindow)
    }

    // MARK: Bytes

    /// Returns false if the connection cannot go on.
    func receive(_ bytes: [UInt8]) -> Bool { nghttp2_session_mem_recv(handle, bytes, bytes.count) >= 0 }

    /// Appends the next frame that is ready. Returns false if there is none.
    func appendNextFrame(to output: inout [UInt8]) -> Bool {
        var frame: UnsafePointer<UInt8>?
        let size = nghttp2_session_mem_send(handle, &frame)
        if size < 0 { hasFailed = true }
        guard size > 0 else { return false }
        output += UnsafeBufferPointer(start: frame, count: size)
        return true
    }

    // MARK: Responses

    /// With a body, nghttp2 then asks the stream for it, as fast as the client's windows allow.
    func respond(on stream: Int32, with fields: HTTP2Fields, hasBody: Bool) {
        withExtendedLifetime(fields) {
            guard hasBody else {
                nghttp2_submit_response(handle, stream, pairs(of: fields), fields.count, nil)
                return
            }
            var provider = nghttp2_data_provider(source: nghttp2_data_source(), read_callback: readBody)
            nghttp2_submit_response(handle, stream, pairs(of: fields), fields.count, &provider)
        }
    }

    /// Sends headers that neither end the stream nor start a body, such as a 100.
    func sendHead(_ fields: HTTP2Fields, on stream: Int32) {
        _ = withExtendedLifetime(fields) {
            nghttp2_submit_headers(handle, 0, stream, nil, pairs(of: fields), fields.count, nil)
        }
    }

    fileprivate func sendTrailers(_ fields: HTTP2Fields, on stream: Int32) {
        _ = withExtendedLifetime(fields) { nghttp2_submit_trailer(handle, stream, pairs(of: fields), fields.count) }
    }

    /// Has nghttp2 ask again for a body that had to wait.
    func resumeBody(of stream: Int32) { nghttp2_session_resume_data(handle, stream) }

    func reset(_ stream: Int32, code: HTTP2Frame.ErrorCode) {
        nghttp2_submit_rst_stream(handle, 0, stream, code.rawValue)
    }

    /// Tells the client that no stream after `lastStream` has been or will be processed.
    func goAway(after lastStream: Int32, code: HTTP2Frame.ErrorCode, reason: String = "") {
        nghttp2_submit_goaway(handle, 0, lastStream, code.rawValue, reason.bytes, reason.utf8.count)
    }

    private func pairs(of fields: HTTP2Fields) -> UnsafePointer<nghttp2_nv>? {
        fields.first?.assumingMemoryBound(to: nghttp2_nv.self)
    }
}

// MARK: Callbacks

private func session(in context: UnsafeMutableRawPointer?) -> HTTP2Session? {
    context.map { Unmanaged<HTTP2Session>.fromOpaque($0).takeUnretainedValue() }
}

extension nghttp2_frame {
    fileprivate var isRequestHead: Bool { isOfKind(NGHTTP2_HEADERS) && headers.cat == NGHTTP2_HCAT_REQUEST }

    fileprivate var endsStream: Bool {
        let canEnd = isOfKind(NGHTTP2_HEADERS) || isOfKind(NGHTTP2_DATA)
        return canEnd && UInt32(hd.flags) & NGHTTP2_FLAG_END_STREAM.rawValue != 0
    }

    fileprivate func isOfKind(_ kind: nghttp2_frame_type) -> Bool { UInt32(hd.type) == kind.rawValue }
}

private func onBeginHeaders(_: OpaquePointer?, frame: UnsafePointer<nghttp2_frame>?, context: UnsafeMutableRawPointer?)
    -> Int32
{
    if let frame = frame?.pointee, frame.isRequestHead { session(in: context)?.owner.openStream(frame.hd.stream_id) }
    return 0
}

/// A request's trailers are skipped, since no rule reads them.
private func onHeader(
    _: OpaquePointer?, frame: UnsafePointer<nghttp2_frame>?, name: UnsafePointer<UInt8>?, nameSize: Int,
    value: UnsafePointer<UInt8>?, valueSize: Int, _: UInt8, context: UnsafeMutableRawPointer?
) -> Int32 {
    guard frame?.pointee.isRequestHead == true else { return 0 }
    session(in: context)?.owner.newestStream?.receiveField(
        name: UnsafeRawBufferPointer(start: name, count: nameSize).lossyText,
        value: String(headerBytes: UnsafeRawBufferPointer(start: value, count: valueSize)))
    return 0
}

private func onData(
    _: OpaquePointer?, _: UInt8, stream: Int32, data: UnsafePointer<UInt8>?, size: Int,
    context: UnsafeMutableRawPointer?
) -> Int32 {
    session(in: context)?.owner.stream(stream)?.receiveBody(ArraySlice(UnsafeBufferPointer(start: data, count: size)))
    return 0
}

private func onFrameReceived(_: OpaquePointer?, frame: UnsafePointer<nghttp2_frame>?, context: UnsafeMutableRawPointer?)
    -> Int32
{
    guard let frame = frame?.pointee, let owner = session(in: context)?.owner else { return 0 }
    if frame.isOfKind(NGHTTP2_RST_STREAM) { owner.countReset() }

    guard frame.isRequestHead || frame.endsStream, let stream = owner.stream(frame.hd.stream_id) else { return 0 }
    if frame.isRequestHead { stream.endHead(endsRequest: frame.endsStream) }
    if frame.endsStream { stream.endRequest() }
    return 0
}

private func onFrameSent(
    handle: OpaquePointer?, frame: UnsafePointer<nghttp2_frame>?, context: UnsafeMutableRawPointer?
)
    -> Int32
{
    guard let frame = frame?.pointee, frame.endsStream else { return 0 }

    // A response that ends before its request tells the client to stop sending (RFC 9113, section 8.1).
    if nghttp2_session_get_stream_remote_close(handle, frame.hd.stream_id) == 0 {
        session(in: context)?.reset(frame.hd.stream_id, code: .noError)
    }
    return 0
}

private func onStreamClosed(_: OpaquePointer?, stream: Int32, _: UInt32, context: UnsafeMutableRawPointer?) -> Int32 {
    session(in: context)?.owner.closeStream(stream)
    return 0
}

/// nghttp2 calls this for each frame of a body. It returns the number of bytes that it has copied, or an error.
private func readBody(
    _: OpaquePointer?, id: Int32, buffer: UnsafeMutablePointer<UInt8>?, capacity: Int,
    flags: UnsafeMutablePointer<UInt32>?, _: UnsafeMutablePointer<nghttp2_data_source>?,
    context: UnsafeMutableRawPointer?
) -> Int {
    let resetStream = Int(NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE.rawValue)
    guard let session = session(in: context), let stream = session.owner.stream(id) else { return resetStream }

    let piece: ArraySlice<UInt8>
    switch stream.nextPiece(atMost: capacity) {
    case .waiting:
        return Int(NGHTTP2_ERR_DEFERRED.rawValue)
    case .broken:
        return resetStream
    case .more(let bytes):
        piece = bytes
    case .last(let bytes, let trailers):
        piece = bytes
        flags?.pointee |= NGHTTP2_DATA_FLAG_EOF.rawValue
        if !trailers.isEmpty {
            flags?.pointee |= NGHTTP2_DATA_FLAG_NO_END_STREAM.rawValue
            session.sendTrailers(HTTP2Fields(trailers), on: id)
        }
    }

    piece.withUnsafeBytes { UnsafeMutableRawBufferPointer(start: buffer, count: capacity).copyMemory(from: $0) }
    return piece.count
}
