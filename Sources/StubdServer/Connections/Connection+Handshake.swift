import StubdCore

/// What a transport calls when a client starts a TLS handshake, or speaks a protocol that it cannot serve.
extension Connection {
    /// Returns the host that the certificate must name, and what must be wrong with it if a TLS failure is forced.
    ///
    /// A handshake that is made to fail is recorded in the journal.
    package func beginHandshake(serverName: String?) -> (host: String, flaw: StubFailure.BadCertificate?) {
        let tunnel = channel?.tunnel
        let host = certificateHost(serverName: serverName, tunnel: tunnel)
        let request = handshakeRequest(to: host, through: tunnel)
        return (host: host, flaw: destination.sandbox.failHandshakeIfForced(request, on: self))
    }

    /// Records a handshake that the transport cannot answer as a miss, so that the test fails with the reason.
    package func recordRefusedHandshake(through tunnel: Authority?, because reason: String) {
        let host = certificateHost(serverName: nil, tunnel: tunnel)
        recordMiss(of: handshakeRequest(to: host, through: tunnel), because: reason)
    }

    /// Records an HTTP/2 client that the transport cannot serve as a miss, so that the test fails with the reason.
    package func recordRefusedHTTP2(because reason: String) {
        recordMiss(of: HTTPRequest(method: "PRI", target: "*"), because: reason)
    }

    private func recordMiss(of request: HTTPRequest, because reason: String) {
        var entry = StubJournalEntry(request: request, connection: number)
        entry.extras.miss = StubMiss(reason: reason, nearest: [])
        destination.sandbox.record(entry)
    }

    /// The server name that the client sent, or else the tunnel's host, or else the address that it connected to.
    ///
    /// A client sends no server name for an IP address: https://www.rfc-editor.org/rfc/rfc6066#section-3
    private func certificateHost(serverName: String?, tunnel: Authority?) -> String {
        if let serverName {
            let authority = Authority(serverName)
            if authority.isWellFormed { return authority.name }
        }
        if let tunnel { return tunnel.name }
        return socket.localAddress.urlHost
    }

    /// The CONNECT request that stands for a handshake in the journal.
    private func handshakeRequest(to host: String, through tunnel: Authority?) -> HTTPRequest {
        let port = if let tunnel { tunnel.port ?? 443 } else { socket.port }
        let target = "\(host):\(port)"
        let authority = if tunnel == nil, let portHost = destination.host { portHost } else { Authority(target) }
        return HTTPRequest(
            method: "CONNECT", target: target, address: HTTPRequest.Address(authority), isEncrypted: true)
    }
}
