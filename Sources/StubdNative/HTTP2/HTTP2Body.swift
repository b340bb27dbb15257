import StubdCore
import StubdEngine
import StubdServer

/// Gives the body of one response in HTTP/2, frame by frame.
struct HTTP2Body {
    enum Piece {
        case more(ArraySlice<UInt8>)
        case last(ArraySlice<UInt8>, trailers: StubHeaders)
        /// The stream is suspended.
        case waiting
        /// The body stops short.
        case broken
    }

    private let bytes: [UInt8]
    private let stream: BodyStream?
    /// Nil if only `stream` can tell where the body ends.
    private let size: Int?
    private let trailers: StubHeaders
    private var position: Int = 0

    init(of reply: Reply, from stream: BodyStream?) {
        bytes = stream == nil ? reply.sentBody.bytesInMemory : []
        self.stream = stream
        size = if case .whole = reply.delivery { reply.sentSize } else { nil }
        trailers = reply.trailers
    }

    /// A body that has nothing but these trailers.
    init(trailers: StubHeaders) {
        bytes = []
        stream = nil
        size = 0
        self.trailers = trailers
    }

    /// Whether the headers can end the stream.
    var isAbsent: Bool { size == 0 && trailers.isEmpty }

    mutating func next(atMost room: Int) -> Piece {
        if position == size { return .last([], trailers: trailers) }

        var piece = bytes.dropFirst(position).prefix(room)
        if let stream {
            guard let next = stream.next(from: position, atMost: room) else {
                return stream.hasEnded ? .last([], trailers: trailers) : .broken
            }
            piece = next
        }
        guard !piece.isEmpty else { return .waiting }

        position += piece.count
        return position == size ? .last(piece, trailers: trailers) : .more(piece)
    }
}
