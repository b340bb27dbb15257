#if !os(Linux)
import Darwin

/// Waits for sockets with kqueue.
///
/// An event's user data holds the token, shifted left by one bit. The lowest bit is set if only a hang-up is wanted.
struct Poller: Sendable {
    private static let maxEvents: Int32 = 64

    private let descriptor: Int32

    init() throws(SystemError) {
        descriptor = kqueue()
        guard descriptor >= 0 else { throw SystemError() }
    }

    func add(_ socket: Int32, for event: SocketEvent, token: UInt64) {
        // kqueue has no filter for a hang-up alone. EV_CLEAR reports pipelined bytes once, and `wait` drops that event.
        let flags = event == .hangUp ? EV_ADD | EV_CLEAR : EV_ADD
        let hangUpBit: UInt = event == .hangUp ? 1 : 0
        change(socket, for: event, flags: flags, userData: UInt(token) << 1 | hangUpBit)
    }

    func remove(_ socket: Int32, for event: SocketEvent) { change(socket, for: event, flags: EV_DELETE, userData: 0) }

    /// The tokens of the sockets that are ready. A negative time waits for ever.
    func wait(milliseconds: Int32) -> [UInt64] {
        var events: [Darwin.kevent] = Array(repeating: Darwin.kevent(), count: Int(Self.maxEvents))
        let count: Int32
        if milliseconds < 0 {
            count = kevent(descriptor, nil, 0, &events, Self.maxEvents, nil)
        } else {
            var timeout = timespec(tv_sec: Int(milliseconds / 1000), tv_nsec: Int(milliseconds % 1000) * 1_000_000)
            count = kevent(descriptor, nil, 0, &events, Self.maxEvents, &timeout)
        }

        return events.prefix(max(0, Int(count))).compactMap { event -> UInt64? in
            let userData = UInt(bitPattern: event.udata)
            let wantsOnlyHangUp = userData & 1 == 1
            let hasHungUp = Int32(event.flags) & EV_EOF != 0
            if wantsOnlyHangUp, !hasHungUp { return nil }
            return UInt64(userData >> 1)
        }
    }

    func release() { close(descriptor) }

    private func change(_ socket: Int32, for event: SocketEvent, flags: Int32, userData: UInt) {
        // kqueue has a filter for each direction.
        if event == .readableOrWritable {
            self.change(socket, for: .readable, flags: flags, userData: userData)
            return self.change(socket, for: .writable, flags: flags, userData: userData)
        }

        let filter = event == .writable ? EVFILT_WRITE : EVFILT_READ
        var change = Darwin.kevent(
            ident: UInt(socket), filter: Int16(filter), flags: UInt16(flags), fflags: 0, data: 0,
            udata: UnsafeMutableRawPointer(bitPattern: userData))
        _ = kevent(descriptor, &change, 1, nil, 0, nil)
    }
}
#endif
