private import CMicroHTTPD
import StubdCore
import StubdServer

/// One instance of libmicrohttpd, which calls it a daemon. It listens on no port, and serves the sockets that it is
/// given, on one thread.
///
/// It is `@unchecked Sendable` because `MHD_add_connection` may be called from any thread.
final class HTTPDaemon: @unchecked Sendable {
    let method: PollingPlan.Method
    private let daemon: OpaquePointer
    private let context: DaemonContext

    /// - Parameter certificates: Nil for a daemon that serves plain HTTP.
    init?(method: PollingPlan.Method, headBufferSize: Int, certificates: HandshakeCertificate.Source?) {
        self.method = method
        context = DaemonContext(certificates: certificates)

        let polling =
            switch method {
            case .automatic: MHD_USE_AUTO_INTERNAL_THREAD
            case .poll: MHD_USE_POLL_INTERNAL_THREAD
            case .select: MHD_USE_INTERNAL_POLLING_THREAD
            }
        let certificateCallback = certificates == nil ? nil : TLSSession.certificateCallback
        let started = stubd_start_daemon(
            Unmanaged.passUnretained(context).toOpaque(), polling.rawValue, headBufferSize, onRequest, onTarget,
            onCompleted, onConnection, certificateCallback)
        guard let started else { return nil }
        daemon = started
    }

    var isEncrypted: Bool { context.certificates != nil }
    var connectionCount: Int { context.connections.withLock { $0.count } }

    /// Hands a connection over. It is then libmicrohttpd that closes the socket, at once if it cannot serve it.
    func adopt(_ connection: Connection) {
        context.connections.withLock { $0[connection.socket] = connection }
        // The peer's address is only passed to callbacks that stubd does not use, so any address will do.
        let wasAdded = IPAddress.loopback4.withSocketAddress(port: 0) { address, size in
            MHD_add_connection(daemon, connection.socket.descriptor, address, size) == .YES ? 1 : 0
        }
        if wasAdded == 0 { context.remove(connection) }
    }

    /// Closes every connection. None may be suspended, or libmicrohttpd aborts.
    func stop() { MHD_stop_daemon(daemon) }
}

/// The state that a daemon shares with its C callbacks.
private final class DaemonContext {
    let certificates: HandshakeCertificate.Source?
    /// The open connections by socket, because the socket is all that libmicrohttpd reports about a new connection.
    let connections: Locked<[Socket: Connection]> = Locked([:])
    let responseCache: PreparedResponseCache = PreparedResponseCache()

    init(certificates: HandshakeCertificate.Source?) { self.certificates = certificates }

    func remove(_ connection: Connection) {
        connection.unregister()
        connections.withLock { $0[connection.socket] = nil }
    }
}

// MARK: Callbacks

private func servedConnection(in context: UnsafeMutableRawPointer?) -> ServedConnection? {
    context.map { Unmanaged<ServedConnection>.fromOpaque($0).takeUnretainedValue() }
}

/// Called when a connection starts, and again when it closes.
///
/// The `Exchange` is created and freed here, once for each connection. One for each request could leak, because not
/// every request gets a call of `onCompleted`.
private func onConnection(
    daemonContext: UnsafeMutableRawPointer?, handle: OpaquePointer?,
    context: UnsafeMutablePointer<UnsafeMutableRawPointer?>?, event: MHD_ConnectionNotificationCode
) {
    guard let daemonContext, let handle, let context else { return }
    let daemon = Unmanaged<DaemonContext>.fromOpaque(daemonContext).takeUnretainedValue()

    if event == .CONNECTION_NOTIFY_STARTED {
        let socket = Socket(descriptor: stubd_connection_socket(handle))
        guard let connection = daemon.connections.withLock({ $0[socket] }) else { return }
        let wire = HTTPWire(handle: handle, socket: socket, responseCache: daemon.responseCache)
        let served = ServedConnection(connection, wire: wire, certificates: daemon.certificates)
        if let certificate = served.certificate { wire.session?.attach(certificate) }
        context.pointee = Unmanaged.passRetained(served).toOpaque()
    } else if let retained = context.pointee {
        let connection = Unmanaged<ServedConnection>.fromOpaque(retained).takeRetainedValue().exchange.connection
        daemon.remove(connection)
        context.pointee = nil
    }
}

/// Called with a request's target. What it returns is the context of the request's other callbacks.
///
/// Only here is the whole target seen as it was sent. `onRequest` is given the path without the query.
private func onTarget(_: UnsafeMutableRawPointer?, target: UnsafePointer<CChar>?, handle: OpaquePointer?)
    -> UnsafeMutableRawPointer?
{
    let context = stubd_connection_context(handle)
    let bytes = UnsafeRawBufferPointer(start: target, count: target.map { strlen($0) } ?? 0)
    servedConnection(in: context)?.exchange.begin(target: bytes.exactText ?? PercentEncoding.encodeNonASCII(bytes))

    // Next, libmicrohttpd splits the query in this same buffer. Past about 475 items it runs out of memory, and 0.9.75
    // then leaves the connection open and never answers. The exchange has its own copy, so the query is cut off here.
    if let questionMark = bytes.dropLast().firstIndex(of: UInt8(ascii: "?")) {
        UnsafeMutablePointer(mutating: target)?[questionMark + 1] = 0
    }
    return context
}

/// Called once with a request's head, once for each piece of its body, and then until a response has been queued.
/// Returning `.NO` closes the connection.
private func onRequest(
    _: UnsafeMutableRawPointer?, _: OpaquePointer?, _: UnsafePointer<CChar>?, method: UnsafePointer<CChar>?,
    _: UnsafePointer<CChar>?, upload: UnsafePointer<CChar>?, uploadSize: UnsafeMutablePointer<Int>?,
    context: UnsafeMutablePointer<UnsafeMutableRawPointer?>?
) -> MHD_Result {
    guard let served = servedConnection(in: context?.pointee), let method else { return .NO }
    let exchange = served.exchange

    if let uploadSize, uploadSize.pointee > 0 {
        exchange.receiveBody(ArraySlice(UnsafeRawBufferPointer(start: upload, count: uploadSize.pointee)))
        uploadSize.pointee = 0
        return .YES
    }
    if exchange.awaitsHead {
        let headers = served.wire.requestHeaders(reusing: exchange.headers)
        return exchange.receiveHead(method: String(cString: method), headers: headers) ? .YES : .NO
    }
    return exchange.advance() ? .YES : .NO
}

/// Called when a request has ended, whether or not its response was sent.
private func onCompleted(
    _: UnsafeMutableRawPointer?, handle: OpaquePointer?, context: UnsafeMutablePointer<UnsafeMutableRawPointer?>?,
    reason: MHD_RequestTerminationCode
) {
    servedConnection(in: context?.pointee)?.exchange.finish()

    // Under epoll, libmicrohttpd 0.9.75 marks a connection whose body broke off as closed, and does not come back to
    // free it for as long as an older connection is open.
    if reason == .REQUEST_TERMINATED_WITH_ERROR { stubd_revisit_soon(handle) }
}
