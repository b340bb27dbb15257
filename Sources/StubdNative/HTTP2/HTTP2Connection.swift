import StubdCore
import StubdHTTP1
import StubdServer

/// One connection that speaks HTTP/2: its socket, its streams, and the ways in which it ends.
///
/// It is `@unchecked Sendable` because, once it is made, it only runs on the thread of its event loop.
final class HTTP2Connection: SocketPump.Owner, @unchecked Sendable {
    /// The most streams that are kept for reuse.
    private static let mostSpareStreams: Int = 128

    let loop: EventLoop
    let server: HTTP2Server
    /// Nil once the connection is closed.
    private(set) var session: HTTP2Session?
    /// The stream whose head is arriving. The frames of a head come with no other between them.
    private(set) var newestStream: HTTP2Stream?

    private let connection: Connection
    private let pump: SocketPump
    private var streams: [Int32: HTTP2Stream] = [:]
    private var spareStreams: [HTTP2Stream] = []
    /// The streams whose requests have got further in the current read.
    private var changedStreams: [HTTP2Stream] = []
    /// The highest stream whose request has been passed to the sandbox.
    private var highestProcessed: Int32 = 0
    /// Set once a GOAWAY is on its way. No later stream may be processed.
    private var lastStreamToProcess: Int32?
    /// Under TLS, nothing can be sent before the handshake is over, and the client's first bytes show that it is.
    private var hasHeardFromClient: Bool = false
    /// Whether stubd is ending the connection, as for a failure.
    private var isEnding: Bool = false
    /// What follows the last frame, if the connection is ending.
    private var lastBytes: [UInt8] = []
    private var resetCount: Int = 0
    private var resetCountStart: ContinuousClock.Instant = .now

    init?(_ connection: Connection, over stream: any ByteStream, loop: EventLoop, server: HTTP2Server) {
        self.connection = connection
        self.loop = loop
        self.server = server
        pump = SocketPump(stream, on: connection.socket, loop: loop)
        pump.owner = self

        session = HTTP2Session(for: self, limits: server.limits)
        guard session != nil else { return nil }
    }

    /// Sends what the streams have ready.
    func flush() { pump.flush() }

    func close() { pump.end(.close) }

    // MARK: The socket

    var wantsInput: Bool { true }

    func receive(_ bytes: [UInt8]) {
        hasHeardFromClient = true
        if session?.receive(bytes) != true { end(with: .close) }
        newestStream = nil

        // Requests are answered after the whole read, so that a stream that was reset at once costs nothing.
        for stream in changedStreams { stream.proceed() }
        changedStreams.removeAll(keepingCapacity: true)
    }

    func nextOutput() -> [UInt8] {
        guard hasHeardFromClient, let session else { return [] }

        var output: [UInt8] = []
        while output.count < BodyStream.blockSize, session.appendNextFrame(to: &output) {}
        guard output.isEmpty else { return output }

        if session.isFinished { pump.finish(with: .close) }
        defer { lastBytes = [] }
        return lastBytes
    }

    func pumpDidEnd(_ ending: SocketPump.Ending) {
        for stream in streams.values { stream.close(isCancelled: ending == .clientLeft && !isEnding) }
        for stream in Array(streams.values) + spareStreams { stream.retire() }
        streams = [:]
        spareStreams = []
        session = nil

        if ending == .reset {
            connection.closeWithReset()
        } else {
            // Closing alone sends no FIN while a child process that is just starting has a copy of the descriptor.
            connection.socket.finishSending()
            connection.close()
        }
        server.forget(connection)
    }

    // MARK: Streams

    func stream(_ id: Int32) -> HTTP2Stream? { newestStream?.id == id ? newestStream : streams[id] }

    func openStream(_ id: Int32) {
        let stream = spareStreams.popLast() ?? HTTP2Stream(on: connection.makeStream(), of: self)
        stream.open(as: id)
        streams[id] = stream
        newestStream = stream
    }

    func closeStream(_ id: Int32) {
        guard let stream = streams.removeValue(forKey: id) else { return }
        if newestStream === stream { newestStream = nil }

        // A worker or a timer may still refer to a stream that did not run to its end.
        let isReusable = stream.hasSentResponse && spareStreams.count < Self.mostSpareStreams
        stream.close(isCancelled: true)
        if isReusable {
            spareStreams.append(stream)
        } else {
            stream.retire()
        }
    }

    /// Has the stream's `proceed` called when the current read is over.
    func proceedAfterRead(with stream: HTTP2Stream) { changedStreams.append(stream) }

    var hasProcessedRequest: Bool { highestProcessed > 0 }

    /// Notes that a stream's request goes to the sandbox. Returns false if it must not, since the connection is ending.
    func beginProcessing(_ id: Int32) -> Bool {
        guard !isEnding, id <= lastStreamToProcess ?? .max else { return false }
        highestProcessed = max(highestProcessed, id)
        return true
    }

    // MARK: Ending

    /// Ends the connection, with every stream on it, once the frames that are ready and then `bytes` have been sent.
    func end(with ending: SocketPump.Ending, after bytes: [UInt8] = []) {
        guard !isEnding else { return }
        isEnding = true
        lastBytes = bytes
        pump.finish(with: ending)
    }

    /// Sends a GOAWAY which says that this stream was not processed. The streams before it run to their ends.
    func goAway(refusing id: Int32) {
        // The GOAWAY must cover a later stream that is being answered. This one is then refused by itself.
        let isHighest = id == highestProcessed
        if !isHighest { session?.reset(id, code: .refusedStream) }

        let lastStream = isHighest ? max(0, id - 2) : highestProcessed
        lastStreamToProcess = min(lastStream, lastStreamToProcess ?? .max)
        session?.goAway(after: lastStreamToProcess ?? lastStream, code: .noError)
    }

    /// Ends the connection of a client that resets streams too fast, as in the "rapid reset" attack.
    func countReset() {
        let now = ContinuousClock.now
        if now - resetCountStart > .seconds(1) {
            resetCountStart = now
            resetCount = 0
        }
        resetCount += 1

        let limit = server.limits.resetsPerSecond
        guard resetCount > limit, !isEnding else { return }
        let reason = "a client reset more than \(limit) streams in a second; raise limits.resetsPerSecond in the config"
        server.warn(reason)
        session?.goAway(after: highestProcessed, code: .enhanceYourCalm, reason: reason)
        end(with: .close)
    }
}
