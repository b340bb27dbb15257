private import CGnuTLS
import StubdCore
import StubdServer

/// TLS for a connection that has asked for HTTP/2, and so does not go to libmicrohttpd.
///
/// It does the handshake as part of its first reads. Nothing may be sent before a read has given bytes.
final class HTTP2TLSStream: ByteStream {
    private let session: TLSSession
    private let credentials: OpaquePointer?
    private let certificate: HandshakeCertificate
    private var hasShakenHands: Bool = false

    init?(on socket: Socket, certificate: HandshakeCertificate) {
        var handle: OpaquePointer?
        guard gnutls_init(&handle, stubd_server_flags()) == 0, let handle else { return nil }

        var credentials: OpaquePointer?
        let hasCredentials = gnutls_certificate_allocate_credentials(&credentials) == 0
        session = TLSSession(handle: handle, socket: socket)
        self.credentials = credentials
        self.certificate = certificate

        guard hasCredentials,
            stubd_prepare_for_http2(handle, credentials, TLSSession.certificateCallback, socket.descriptor) == 0
        else { return nil }
        session.attach(certificate)
    }

    deinit {
        gnutls_deinit(session.handle)
        if let credentials { gnutls_certificate_free_credentials(credentials) }
    }

    func receiveSome() -> [UInt8]? {
        if !hasShakenHands {
            let result = gnutls_handshake(session.handle)
            guard result == 0 else { return TLSSession.isFatal(Int(result)) ? [] : nil }
            hasShakenHands = true
        }
        return session.receiveSome()
    }

    func sendSome(_ bytes: ArraySlice<UInt8>) -> Int? { session.sendSome(bytes) }

    func finishSending() { session.finishSending() }
}
