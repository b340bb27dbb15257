import StubdCore
import StubdServer

/// The running instances of libmicrohttpd, each with a thread of its own. "Daemon" is that library's word for an
/// instance, and here does not mean the stubd daemon.
///
/// An instance has one polling method, and serves either plain HTTP or TLS. One for plain HTTP starts at once. The
/// others start when they are needed, so a server that gets no TLS handshake spends nothing on TLS.
final class DaemonPool: Sendable {
    static let startFailure: String = "libmicrohttpd did not start; check the limits on open files and threads"

    private let plan: PollingPlan
    private let headBufferSize: Int
    private let certificates: HandshakeCertificate.Source
    private let running: Locked<[HTTPDaemon]> = Locked([])

    init(plan: PollingPlan, headBufferSize: Int, certificates: @escaping HandshakeCertificate.Source) throws(StubError)
    {
        self.plan = plan
        self.headBufferSize = headBufferSize
        self.certificates = certificates

        // Asking for the daemon of a low descriptor starts the first one. The socket itself is not used.
        guard daemon(for: Socket(descriptor: 0), isEncrypted: false) != nil else {
            throw StubError(.unavailable, Self.startFailure)
        }
    }

    /// Returns a daemon that can take the socket, and starts one if there is none. Nil if that fails.
    func daemon(for socket: Socket, isEncrypted: Bool) -> HTTPDaemon? {
        running.withLock { running in
            for method in plan.methods(forDescriptor: socket.descriptor, isEncrypted: isEncrypted) {
                let existing = running.first { $0.method == method && $0.isEncrypted == isEncrypted && hasRoom($0) }
                if let existing { return existing }

                let source = isEncrypted ? certificates : nil
                if let started = HTTPDaemon(method: method, headBufferSize: headBufferSize, certificates: source) {
                    running.append(started)
                    return started
                }
            }
            return nil
        }
    }

    func stop() {
        let daemons = running.withLock { running in
            defer { running = [] }
            return running
        }
        for daemon in daemons { daemon.stop() }
    }

    /// Only `poll` has a limit on the number of sockets.
    private func hasRoom(_ daemon: HTTPDaemon) -> Bool {
        daemon.method != .poll || daemon.connectionCount < plan.socketsPerPoll
    }
}
