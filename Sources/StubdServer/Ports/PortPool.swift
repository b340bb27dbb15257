#if os(Linux) || os(macOS)
/// Picks ports for sandboxes. A port that refuses or was just freed is passed over, since one test's late
/// request would land in another's journal. All servers of a process share the pool, as they share the ports.
final class PortPool: Sendable {
    private struct State {
        var reserved: Set<Int> = []
        var freed: ArraySlice<Int> = []
    }

    static let shared: PortPool = PortPool()

    /// Well below the 14,000 to 16,000 ports that Linux and macOS pick from.
    private static let rememberedPorts: Int = 4096
    private static let attempts: Int = 10_000

    private let state: Locked<State> = Locked(State())

    func take(on address: IPAddress) throws(SystemError) -> Socket {
        try state.withLock { (state) throws(SystemError) in
            for _ in 0..<Self.attempts {
                let socket: Socket = try Socket.bound(to: address, port: 0)
                if state.reserved.insert(socket.port).inserted { return socket }
                socket.release()
            }
            throw SystemError.noFreePort
        }
    }

    func giveBack(_ port: Int) {
        state.withLock { state in
            state.freed.append(port)
            if state.freed.count > Self.rememberedPorts { state.reserved.remove(state.freed.removeFirst()) }
        }
    }
}
#endif
