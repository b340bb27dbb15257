#if os(Linux)
private import CStubdSockets
import Glibc

/// Waits for sockets with epoll.
struct Poller: Sendable {
    /// The most tokens that `stubd_poller_wait` writes.
    private static let maxEvents: Int = 64

    private let descriptor: Int32

    init() throws(SystemError) {
        descriptor = stubd_poller_open()
        guard descriptor >= 0 else { throw SystemError() }
    }

    func add(_ socket: Int32, for event: SocketEvent, token: UInt64) {
        let events =
            switch event {
            case .readable: STUBD_READABLE
            case .writable: STUBD_WRITABLE
            case .readableOrWritable: STUBD_READABLE | STUBD_WRITABLE
            case .hangUp: STUBD_HANG_UP
            }
        stubd_poller_add(descriptor, socket, events, token)
    }

    func remove(_ socket: Int32, for _: SocketEvent) { stubd_poller_remove(descriptor, socket) }

    /// The tokens of the sockets that are ready. A negative time waits for ever.
    func wait(milliseconds: Int32) -> [UInt64] {
        Array(unsafeUninitializedCapacity: Self.maxEvents) { tokens, count in
            count = max(0, Int(stubd_poller_wait(descriptor, tokens.baseAddress, milliseconds)))
        }
    }

    func release() { close(descriptor) }
}
#endif
