/// A request as it arrived, together with the host that it was meant for.
package struct HTTPRequest: Sendable {
    /// The host and port that a request names.
    ///
    /// The requests of one connection mostly name the same host and port, so the server reuses this parsed value.
    package struct Address: Sendable {
        let host: String
        let port: Int?
        /// Whether the host is missing, `localhost` or an IP address, and so is not the name of a service.
        let isLocal: Bool

        package init(_ authority: Authority) {
            self.init(host: authority.nameWithoutLocalhost, port: authority.port)
        }

        init(host: String, port: Int?) {
            self.host = host
            self.port = port
            isLocal = host.isEmpty || host == "localhost" || Authority.isIPAddress(host)
        }
    }

    package var method: String
    package var scheme: String
    package let host: String
    /// The path and query as they were sent.
    package var target: String
    package var headers: StubHeaders
    package var body: [UInt8]
    package let port: Int
    /// Whether the host is missing, `localhost`, any IP address or an alias of stubd, and so does not name a service.
    package private(set) var isAddressedLocally: Bool
    /// Whether the scheme is certain. It is not for a plain HTTP request, which may stand in for an https one.
    package var isSchemeKnown: Bool
    /// Whether the Swift client's forwarder carried it, so that it can be given a `URLError`.
    package var isForwarded: Bool = false
    /// Whether it came over TLS.
    package var isEncrypted: Bool
    /// Whether the client used stubd as a proxy, and so named the service's own host and port.
    package var isProxied: Bool
    /// Whether its connection has served an earlier request.
    package var isOnReusedConnection: Bool = false
    package var isHTTP2: Bool = false

    /// The host and port come from `target` if that is a whole URL, or else from `address`, or else from the `Host`
    /// header.
    package init(
        method: String, target: String, headers: StubHeaders = [:], body: [UInt8] = [], address: Address? = nil,
        isEncrypted: Bool = false
    ) {
        let parts = URLParts(target)
        let scheme = parts.scheme ?? (isEncrypted ? "https" : "http")

        let destination: Address
        if let authority = parts.authority {
            destination = Address(Authority(authority))
        } else if let address {
            destination = address
        } else {
            destination = Address(Authority(headers["Host"] ?? ""))
        }

        self.method = method
        self.scheme = scheme
        self.target = parts.target
        self.headers = headers
        self.body = body
        self.isEncrypted = isEncrypted
        isSchemeKnown = parts.scheme != nil || isEncrypted
        isProxied = parts.scheme != nil
        host = destination.host
        isAddressedLocally = destination.isLocal
        port = destination.port ?? Self.defaultPort(of: scheme)
    }

    /// Makes the request count as addressed to stubd itself, if its host is one of these other names for stubd.
    package mutating func recognize(aliases: Set<String>) {
        guard !aliases.isEmpty, aliases.contains(host) else { return }
        isAddressedLocally = true
        if isForwarded { isProxied = false }
    }

    /// About how many bytes it takes on the wire.
    package var byteCount: Int { method.utf8.count + target.utf8.count + headers.byteCount + body.count }

    package var isGRPC: Bool { isHTTP2 && GRPCFraming.isGRPC(contentType: headers["Content-Type"]) }
    package var asksForWebSocket: Bool { headers.hasListItem("websocket", in: "Upgrade") }

    package var path: String { target.cut(at: "?").before }
    package var query: String { target.cut(at: "?").after ?? "" }

    /// The URL up to the path. The port is left out if it is the default for the request's own scheme.
    ///
    /// - Parameter other: A scheme to write in place of the request's own.
    package func origin(scheme other: String? = nil) -> String {
        let portSuffix = port == Self.defaultPort(of: scheme) ? "" : ":\(port)"
        return "\(other ?? scheme)://\(host)\(portSuffix)"
    }

    static func defaultPort(of scheme: String) -> Int { scheme == "https" ? 443 : 80 }
}
