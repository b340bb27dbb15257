import StubdCore
import StubdEngine

/// Gives a transport a reply's body piece by piece.
///
/// It paces the body by the reply's bandwidth and by the times of its pieces, if it has those. If the reply's failure
/// cuts the body short, it stops there, and then closes, resets or stalls the connection.
package final class BodyStream {
    /// Where the body's bytes come from.
    private enum Source {
        case bytes([UInt8])
        case file(FixtureFile, start: Int)
        case live(LiveBody)
    }

    /// The most that a transport should ask for at once. A body of up to this size needs no stream, unless it is slow,
    /// is cut short or is in a file.
    package static let blockSize: Int = 64 << 10
    /// Under a bandwidth limit, each second's bytes are split into this many pieces, so that they arrive evenly.
    private static let piecesPerSecond: Int = 50

    private let source: Source
    private let size: Int
    private let bandwidth: StubBandwidth?
    /// The timed pieces that have not been sent in full.
    private var schedule: ArraySlice<ReplyBody.Piece>
    /// Where the body breaks off, and how the connection then ends.
    private let cut: (position: Int, ending: StubFailure.Ending)?
    private let connection: Connection
    /// Unowned, because the wire holds the stream for as long as it sends it.
    private unowned let wire: any Wire
    private let start: ContinuousClock.Instant = .now
    /// The pause between checks that the client has all bytes before a reset. It doubles with each check.
    private var drainPause: Duration = .milliseconds(1)
    /// Whether a body of unknown length has been sent in full.
    package private(set) var hasEnded: Bool = false

    init(_ reply: Reply, on connection: Connection, wire: any Wire) throws(StubError) {
        let body = reply.sentBody
        if let liveBody = reply.liveBody {
            source = .live(liveBody)
        } else if case .file(let path, let fileSize, let range) = body.withoutSchedule {
            source = .file(try FixtureFile(path: path, size: fileSize), start: range.lowerBound)
        } else {
            source = .bytes(body.bytesInMemory)
        }

        size = reply.sentSize ?? .max
        bandwidth = reply.bandwidth
        schedule = body.schedule[...]
        cut = if case .cut(let position, let ending) = reply.delivery { (position, ending) } else { nil }
        self.connection = connection
        self.wire = wire
    }

    /// Returns the next piece of the body.
    ///
    /// An empty piece means that the connection was suspended, and nil means that the transport must close it, unless
    /// `hasEnded` is set.
    package func next(from position: Int, atMost room: Int) -> ArraySlice<UInt8>? {
        if connection.isInterrupted { return reset() }

        let end = cut?.position ?? size
        if position >= end {
            guard let cut else { return nil }
            return breakOff(cut.ending)
        }
        var count = min(room, end - position)

        schedule = schedule.drop { $0.end <= position }
        if let piece = schedule.first {
            let due = start + piece.due
            if due > .now { return wait(.until(due)) }
            count = min(count, piece.end - position)
        }

        if let bytesPerSecond = bandwidth?.bytesPerSecond {
            count = min(count, max(1, bytesPerSecond / Self.piecesPerSecond))
            // Each piece is due at a time counted from the start, so a late timer does not slow the whole body.
            let due = start + .seconds(Double(position + count) / Double(bytesPerSecond))
            if due > .now { return wait(.until(due)) }
        }

        switch source {
        case .bytes(let bytes): return bytes[position..<position + count]
        case .file(let file, let offset): return file.bytes(at: offset + position, count: count)
        case .live(let body): return take(atMost: count, from: body)
        }
    }

    private func take(atMost count: Int, from body: LiveBody) -> ArraySlice<UInt8>? {
        switch body.take(atMost: count) {
        case .bytes(let bytes): return bytes
        case .pending: return wait(.forBody)
        // To an HTTP/1.0 client, a plain close would be the proper end of the body.
        case .broken: return breakOff(.reset)
        case .ended:
            hasEnded = true
            return nil
        }
    }

    private func breakOff(_ ending: StubFailure.Ending) -> ArraySlice<UInt8>? {
        switch ending {
        case .close: return nil
        case .stall: return wait(.untilClientLeaves)
        case .reset:
            // A reset discards unsent bytes, so wait until the client has all of the body before the cut.
            // An HTTP/2 connection does that for its streams.
            guard !connection.isStream, connection.socket.unsentBytes > 0 else { return reset() }
            drainPause = min(drainPause * 2, .milliseconds(100))
            return wait(.poll(at: .now + drainPause))
        }
    }

    private func wait(_ wait: Connection.Wait) -> ArraySlice<UInt8>? {
        guard connection.suspend(wire, wait) else { return reset() }
        return []
    }

    /// Sends a TCP reset. That gives an empty piece first, as `Connection.reset` requires, and nil on the next call.
    private func reset() -> ArraySlice<UInt8>? {
        guard connection.reset(wire) else { return nil }
        return []
    }
}
