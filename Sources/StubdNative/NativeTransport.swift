import StubdCore
import StubdEngine
import StubdFormats
import StubdHTTP1
import StubdLibraries
import StubdServer

/// HTTP/1.1 on libmicrohttpd, with TLS from GnuTLS and regexes from PCRE2.
package final class NativeTransport: Transport {
    package static let workContext: WorkContext = .withSystemLibraries(regexEngine: PCRE2Engine())

    private let daemons: DaemonPool
    private let warn: @Sendable (String) -> Void

    package convenience init(limits: Config.Limits, warn: @escaping @Sendable (String) -> Void) throws(StubError) {
        try self.init(limits: limits, polling: .ofThisSystem, warn: warn)
    }

    package init(limits: Config.Limits, polling: PollingPlan, warn: @escaping @Sendable (String) -> Void)
        throws(StubError)
    {
        self.warn = warn
        let certificates = ServerCertificates()
        daemons = try DaemonPool(plan: polling, headBufferSize: limits.headBufferSize) { host, flaw in
            do throws(StubError) {
                return try certificates.certificate(for: [host], flaw: flaw)
            } catch {
                warn("cannot speak HTTPS: \(error)")
                return nil
            }
        }
    }

    package func serve(_ connection: Connection) {
        ProtocolSniffer.sniff(connection) { channel in
            guard let daemon = self.daemons.daemon(for: connection.socket, isEncrypted: channel.isEncrypted) else {
                if channel.isEncrypted {
                    self.warn("cannot speak HTTPS; check that libmicrohttpd was built with TLS")
                } else {
                    self.warn(DaemonPool.startFailure)
                }
                return connection.close()
            }
            connection.beginServing(on: channel)
            daemon.adopt(connection)
        }
    }

    package func reject(_ socket: Socket, because reason: String) { socket.sendRefusal(status: 503, reason) }

    package func stop() { daemons.stop() }
}
