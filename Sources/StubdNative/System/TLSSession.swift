private import CGnuTLS
import StubdCore
import StubdServer

/// GnuTLS's side of one connection. It owns nothing.
///
/// One that belongs to libmicrohttpd may only be used inside that library's callbacks, or while it is suspended.
struct TLSSession: ByteStream {
    /// GnuTLS's `gnutls_certificate_retrieve_function2`. It returns 0 on success, and -1 to end the handshake.
    private typealias RetrieveCertificate =
        @convention(c) (
            _ session: OpaquePointer?,
            _ acceptedIssuers: UnsafeRawPointer?, _ issuerCount: Int32,
            _ acceptedAlgorithms: UnsafeRawPointer?, _ algorithmCount: Int32,
            _ chain: UnsafeMutablePointer<UnsafeMutableRawPointer?>?, _ chainLength: UnsafeMutablePointer<UInt32>?,
            _ key: UnsafeMutablePointer<OpaquePointer?>?
        ) -> Int32

    private static let serverNameCapacity: Int = 256
    private static let largestRecord: Int = 16 << 10

    /// The C function that supplies the certificate for each handshake. libmicrohttpd passes it on to GnuTLS.
    static var certificateCallback: UnsafeMutableRawPointer {
        let callback: RetrieveCertificate = { session, _, _, _, _, chain, chainLength, key in
            guard let session, let context = gnutls_db_get_ptr(session) else { return -1 }
            let certificate = Unmanaged<HandshakeCertificate>.fromOpaque(context).takeUnretainedValue()
            guard let credentials = certificate.choose(forServerName: TLSSession.serverName(in: session)) else {
                return -1
            }

            chain?.pointee = credentials.pointers.chain
            key?.pointee = credentials.pointers.key
            chainLength?.pointee = 1
            return 0
        }
        return unsafeBitCast(callback, to: UnsafeMutableRawPointer.self)
    }

    let handle: OpaquePointer
    let socket: Socket

    /// Stores the certificate in the session, where `certificateCallback` finds it. The caller keeps it alive.
    ///
    /// That callback has no context parameter. The pointer meant for a session cache is used instead, which is free
    /// because stubd keeps no such cache.
    func attach(_ certificate: HandshakeCertificate) {
        gnutls_db_set_ptr(handle, Unmanaged.passUnretained(certificate).toOpaque())
    }

    /// Sends bytes without waiting for room in the socket's buffer, so it is only suitable for a few kilobytes.
    func sendAtOnce(_ bytes: [UInt8]) {
        var rest = bytes[...]
        while !rest.isEmpty, let sent = sendSome(rest), sent > 0 {
            rest = rest.dropFirst(sent)
        }
    }

    func sendSome(_ bytes: ArraySlice<UInt8>) -> Int? {
        let result = bytes.withUnsafeBytes { gnutls_record_send(handle, $0.baseAddress, $0.count) }
        if result >= 0 { return result }
        return Self.isFatal(result) ? nil : 0
    }

    /// It reads a whole record, so GnuTLS keeps back no bytes of which the socket would give no sign.
    func receiveSome() -> [UInt8]? {
        var result = 0
        let bytes = [UInt8](unsafeUninitializedCapacity: Self.largestRecord) { buffer, count in
            result = gnutls_record_recv(handle, buffer.baseAddress, Self.largestRecord)
            count = max(0, result)
        }
        return result >= 0 || Self.isFatal(result) ? bytes : nil
    }

    func finishSending() {
        gnutls_bye(handle, GNUTLS_SHUT_WR)
        socket.finishSending()
    }

    static func isFatal(_ error: Int) -> Bool { gnutls_error_is_fatal(Int32(clamping: error)) != 0 }

    /// The host that the client names in its handshake (SNI, RFC 6066, section 3), or nil if it names none.
    private static func serverName(in handle: OpaquePointer) -> String? {
        var name = [UInt8](repeating: 0, count: Self.serverNameCapacity)
        var length = name.count
        var kind: UInt32 = 0
        guard gnutls_server_name_get(handle, &name, &length, &kind, 0) == 0 else { return nil }
        return name.prefix(length).lossyText
    }
}
