private import CStubdSockets

#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// A TCP socket. Whoever opens it closes it, or hands it to a transport.
package struct Socket: Sendable, Hashable {
    /// How many connections may wait to be accepted.
    private static let listenBacklog: Int32 = 4096

    package let descriptor: Int32

    package init(descriptor: Int32) { self.descriptor = descriptor }

    /// A socket that is neither bound nor connected.
    static func open(family: Int32 = AF_INET) throws(SystemError) -> Socket {
        let descriptor = Platform.openSocket(family: family)
        guard descriptor >= 0 else { throw SystemError() }
        return Socket(descriptor: descriptor)
    }

    /// Throws if something listens on the port at an address that overlaps this one.
    ///
    /// Darwin lets 127.0.0.1:8080 bind over the same user's 0.0.0.0:8080, so binding alone would not find that.
    static func checkNoOverlap(with address: IPAddress, port: Int) throws(SystemError) {
        guard Platform.bindsOverOtherAddresses, port != 0 else { return }
        try checkFree(port: port, at: address.overlapping)
    }

    /// Throws if something listens on the port at this address.
    static func checkFree(port: Int, at address: IPAddress) throws(SystemError) {
        do {
            try bound(to: address, port: port).release()
        } catch {
            if error.isAddressInUse { throw error }
        }
    }

    /// A socket that holds a port, and does not listen yet.
    static func bound(to address: IPAddress, port: Int) throws(SystemError) -> Socket {
        let socket = try open(family: address.family)
        // SO_REUSEADDR lets a given port be bound again while its old connections linger. It is then turned off
        // until the socket listens, or another process could bind the port of a sandbox that is refusing.
        if port != 0 { socket.setOption(SOL_SOCKET, SO_REUSEADDR, Int32(1)) }
        guard address.withSocketAddress(port: port, { bind(socket.descriptor, $0, $1) }) == 0 else {
            let error = SystemError()
            socket.release()
            throw error
        }
        socket.setOption(SOL_SOCKET, SO_REUSEADDR, Int32(0))
        return socket
    }

    /// The local port. It has the same offset in `sockaddr_in` as in `sockaddr_in6`, so this works for both.
    var port: Int { Int(UInt16(bigEndian: socketAddress.sin6_port)) }

    /// The address of this machine at which a client reached it.
    var localAddress: IPAddress {
        let address = socketAddress
        guard address.sin6_family == AF_INET6 else {
            // `sockaddr_in` has its address at the offset where `sockaddr_in6` has its flow label.
            return IPAddress(bytes: withUnsafeBytes(of: address.sin6_flowinfo, Array.init))
        }

        // An IPv4 client of an IPv6 socket shows as ::ffff:a.b.c.d.
        // See https://www.rfc-editor.org/rfc/rfc4291#section-2.5.5.2
        let ipv4MappedPrefix = [UInt8](repeating: 0, count: 10) + [0xFF, 0xFF]
        let bytes: [UInt8] = withUnsafeBytes(of: address.sin6_addr, Array.init)
        return IPAddress(bytes: bytes.starts(with: ipv4MappedPrefix) ? bytes.suffix(4) : bytes)
    }

    /// The socket's own address, in a structure that is large enough for either family.
    private var socketAddress: sockaddr_in6 {
        var address = sockaddr_in6()
        var size = socklen_t(MemoryLayout<sockaddr_in6>.size)
        _ = withUnsafeMutablePointer(to: &address) { pointer in
            pointer.withMemoryRebound(to: sockaddr.self, capacity: 1) { getsockname(descriptor, $0, &size) }
        }
        return address
    }

    /// The number of bytes that were written and that the peer has not acknowledged.
    var unsentBytes: Int { Int(stubd_unsent_bytes(descriptor)) }

    func startListening() throws(SystemError) {
        setOption(SOL_SOCKET, SO_REUSEADDR, Int32(1))
        guard listen(descriptor, Self.listenBacklog) == 0 else { throw SystemError() }
    }

    /// Listens with room for one waiting client on Linux, and returns a socket that takes up that room.
    func fillQueue(at address: IPAddress) throws(SystemError) -> Socket {
        let client = try Self.open(family: address.family)
        setOption(SOL_SOCKET, SO_REUSEADDR, Int32(1))

        let hasConnected =
            listen(descriptor, 0) == 0
            && (address.withSocketAddress(port: port, { connect(client.descriptor, $0, $1) }) == 0
                || errno == EINPROGRESS)
        guard hasConnected else {
            let error = SystemError()
            client.release()
            throw error
        }
        return client
    }

    func acceptClient() -> Result<Socket, SystemError> {
        let client = Socket(descriptor: Platform.acceptClient(of: descriptor))
        guard client.descriptor >= 0 else { return .failure(SystemError()) }
        client.setOption(Int32(IPPROTO_TCP), TCP_NODELAY, Int32(1))
        return .success(client)
    }

    /// Reads without waiting. Returns nil if nothing has come yet, and no bytes if nothing more will come.
    ///
    /// With `peeking`, the bytes stay to be read again.
    package func receive(atMost count: Int, peeking: Bool) -> [UInt8]? {
        var mustWait = false
        let bytes = [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
            let received = recv(descriptor, buffer.baseAddress, count, peeking ? Int32(MSG_PEEK) : 0)
            mustWait = received < 0 && (errno == EAGAIN || errno == EINTR)
            filled = max(0, received)
        }
        return mustWait ? nil : bytes
    }

    /// Writes once without waiting, and drops what does not fit. Use it only for a few kilobytes.
    package func sendAtOnce(_ bytes: [UInt8]) {
        if !bytes.isEmpty { _ = send(descriptor, bytes, bytes.count, Platform.sendFlags) }
    }

    /// Returns how many bytes the system took, which is 0 while it has no room, or nil if the peer is gone.
    package func sendSome(_ bytes: ArraySlice<UInt8>) -> Int? {
        let sent = bytes.withUnsafeBytes { send(descriptor, $0.baseAddress, $0.count, Platform.sendFlags) }
        if sent >= 0 { return sent }
        let canRetry = errno == EAGAIN || errno == EINTR || errno == ENOBUFS
        return canRetry ? 0 : nil
    }

    /// Sends a FIN after what has been written, even if a child process has a copy of the descriptor.
    package func finishSending() { shutdown(descriptor, Int32(SHUT_WR)) }

    /// Ends the connection and leaves the descriptor to its owner.
    func shutDown() { shutdown(descriptor, Int32(SHUT_RDWR)) }

    /// Stops a listener at once, even if a child process that is just starting has a copy of its descriptor.
    func stopListening() {
        shutDown()
        release()
    }

    /// Sends a TCP reset and no FIN. The connection must be suspended.
    ///
    /// A transport sends a FIN before it closes a socket, which would hide the reset. So this closes the socket first,
    /// by putting `spare` at its descriptor, and the transport then closes that copy of `spare`.
    func reset(replacingWith spare: Socket) {
        // With a linger time of zero, closing the socket sends a reset.
        setOption(SOL_SOCKET, SO_LINGER, linger(l_onoff: 1, l_linger: 0))
        Platform.disconnect(descriptor)
        while dup2(spare.descriptor, descriptor) < 0, errno == EINTR || errno == EBUSY {}
    }

    /// Closes the descriptor.
    package func release() { close(descriptor) }

    private func setOption<Value>(_ level: Int32, _ name: Int32, _ value: Value) {
        _ = withUnsafeBytes(of: value) { setsockopt(descriptor, level, name, $0.baseAddress, socklen_t($0.count)) }
    }
}
