import StubdCore
import StubdEngine
import StubdFormats
import StubdHTTP1
import StubdLibraries
import StubdServer

/// HTTP/1.1 on libmicrohttpd and HTTP/2 on nghttp2, with TLS from GnuTLS and regexes from PCRE2.
package final class NativeTransport: Transport {
    package static let workContext: WorkContext = .withSystemLibraries(regexEngine: PCRE2Engine())

    /// The pause for the rest of a ClientHello doubles each time. Once it reaches this, the client gets HTTP/1.1.
    private static let longestPause: Duration = .seconds(2)

    private let daemons: DaemonPool
    private let http2: HTTP2Server
    private let warn: @Sendable (String) -> Void

    package convenience init(limits: Config.Limits, warn: @escaping @Sendable (String) -> Void) throws(StubError) {
        try self.init(limits: limits, polling: .ofThisSystem, warn: warn)
    }

    package init(limits: Config.Limits, polling: PollingPlan, warn: @escaping @Sendable (String) -> Void)
        throws(StubError)
    {
        self.warn = warn
        let certificates = ServerCertificates()
        let source: HandshakeCertificate.Source = { host, flaw in
            do throws(StubError) {
                return try certificates.certificate(for: [host], flaw: flaw)
            } catch {
                warn("cannot speak HTTPS: \(error)")
                return nil
            }
        }
        daemons = try DaemonPool(plan: polling, headBufferSize: limits.headBufferSize, certificates: source)
        http2 = HTTP2Server(limits: limits, certificates: source, warn: warn)
    }

    package func serve(_ connection: Connection) {
        ProtocolSniffer.sniff(connection) { channel in
            if channel.isHTTP2 {
                self.http2.serve(connection, on: channel)
            } else if channel.isEncrypted {
                self.serveTLS(connection, on: channel, pause: .milliseconds(1))
            } else {
                self.serveHTTP1(connection, on: channel)
            }
        }
    }

    /// A client that can speak HTTP/1.1 gets that, unless the config prefers HTTP/2.
    private func serveTLS(_ connection: Connection, on channel: Connection.Channel, pause: Duration) {
        guard let offers = ClientHello.offeredProtocols(on: connection.socket) else {
            guard pause < Self.longestPause else { return serveHTTP1(connection, on: channel) }
            return connection.after(pause) { self.serveTLS(connection, on: channel, pause: pause * 2) }
        }

        if offers.contains("h2"), connection.prefersHTTP2 || !offers.contains("http/1.1") {
            http2.serve(connection, on: Connection.Channel(tunnel: channel.tunnel, isEncrypted: true, isHTTP2: true))
        } else {
            serveHTTP1(connection, on: channel)
        }
    }

    private func serveHTTP1(_ connection: Connection, on channel: Connection.Channel) {
        guard let daemon = daemons.daemon(for: connection.socket, isEncrypted: channel.isEncrypted) else {
            if channel.isEncrypted {
                warn("cannot speak HTTPS; check that libmicrohttpd was built with TLS")
            } else {
                warn(DaemonPool.startFailure)
            }
            return connection.close()
        }
        connection.beginServing(on: channel)
        daemon.adopt(connection)
    }

    package func reject(_ socket: Socket, because reason: String) { socket.sendRefusal(status: 503, reason) }

    package func stop() {
        http2.stop()
        daemons.stop()
    }
}
