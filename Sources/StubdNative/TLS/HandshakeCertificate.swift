import StubdCore
import StubdServer

/// The certificate of one connection's TLS handshake.
final class HandshakeCertificate {
    typealias Source = @Sendable (_ host: String, _ flaw: StubFailure.BadCertificate?) -> Certificate.Credentials?

    private let connection: Connection
    private let source: Source
    /// The chosen certificate is kept here, because GnuTLS only borrows it and may ask twice in one handshake.
    private var chosen: Certificate.Credentials?

    init(for connection: Connection, from source: @escaping Source) {
        self.connection = connection
        self.source = source
    }

    /// It is a flawed one if a certificate failure is forced.
    func choose(forServerName name: String?) -> Certificate.Credentials? {
        if chosen == nil {
            let (host, flaw) = connection.beginHandshake(serverName: name)
            chosen = source(host, flaw)
        }
        return chosen
    }
}
