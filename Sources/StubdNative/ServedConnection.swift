import StubdServer

/// The state of one connection. libmicrohttpd passes it to the callbacks as their context.
final class ServedConnection {
    let exchange: Exchange
    let wire: HTTPWire
    /// Nil for a connection that is not encrypted.
    let certificate: HandshakeCertificate?

    init(_ connection: Connection, wire: HTTPWire, certificates: HandshakeCertificate.Source?) {
        exchange = Exchange(connection, wire: wire)
        self.wire = wire
        certificate = certificates.map { HandshakeCertificate(for: connection, from: $0) }
    }
}
