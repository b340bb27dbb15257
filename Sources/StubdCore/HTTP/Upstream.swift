/// A real service that the user named. A request that matches no rule may be passed to it.
package struct Upstream: Sendable, Hashable {
    private static let defaultPorts: [Int] = [80, 443]

    /// The scheme and the authority. Only the user sets them, so no request can make stubd connect elsewhere.
    package let origin: String
    /// The path of its URL, without a final slash.
    package let basePath: String
    private let authority: Authority
    /// The `HOST` of `HOST=URL`. The upstream then gets the requests for `HOST`, and not those for the host in `URL`.
    private let alias: Authority?

    /// Reads `URL` or `HOST=URL`.
    package init(_ text: String) throws(StubError) {
        let (alias, url) = Self.splitAlias(from: text)
        guard !url.contains("@") else {
            throw Self.invalid("leave out the user and password, which the client sends itself")
        }

        let parts = URLParts(url)
        let hasValidAlias = alias?.isWellFormed ?? true
        guard let scheme = parts.scheme, ["http", "https"].contains(scheme),
            let hostAndPort = parts.authority, Authority(hostAndPort).isWellFormed,
            hasValidAlias, Self.isPlainPath(parts.target)
        else {
            throw Self.invalid(
                "found \(text.quoted), and expected a URL such as https://staging.example.test, "
                    + "with no query, or HOST=URL")
        }

        origin = "\(scheme)://\(hostAndPort)"
        basePath = parts.target.split(separator: "/").map { "/" + $0 }.joined()
        authority = Authority(hostAndPort)
        self.alias = alias
    }

    /// The host that its requests are meant for, or nil if that is only localhost or an IP address.
    package var host: String? {
        if let alias { return alias.name }
        if authority.isLoopback || authority.isIPAddress { return nil }
        return authority.name
    }

    /// The ways in which the service may write its own origin in a URL, in lower case.
    package var ownOrigins: [String] {
        let scheme = origin.cut(at: ":").before
        var origins = Self.spellings(of: authority, scheme: scheme)
        if let alias {
            origins += ["https", "http"].flatMap { Self.spellings(of: alias, scheme: $0) }
        }
        return origins
    }

    private static func spellings(of authority: Authority, scheme: String) -> [String] {
        let withoutPort = "\(scheme)://\(authority.name)"
        let defaultPort = HTTPRequest.defaultPort(of: scheme)
        let port = authority.port ?? defaultPort
        return port == defaultPort ? [withoutPort, "\(withoutPort):\(port)"] : ["\(withoutPort):\(port)"]
    }

    /// Chooses the upstream whose host a request names. A request that only names stubd itself goes to the first one.
    package static func pick(for request: HTTPRequest, among upstreams: [Upstream]) -> UpstreamCall? {
        guard request.target.hasPrefix("/"), request.method != "CONNECT" else { return nil }

        if request.isAddressedLocally, !request.isProxied {
            guard let first = upstreams.first else { return nil }
            return UpstreamCall(upstream: first, request: request, pathPrefix: first.basePath)
        }

        guard let upstream = upstreams.first(where: { $0.isNamed(by: request) }) else { return nil }
        // With the upstream `https://api.example.test/v2`, a request for that host has `/v2` in its path already.
        let prefix = upstream.alias == nil ? "" : upstream.basePath
        return UpstreamCall(upstream: upstream, request: request, pathPrefix: prefix)
    }

    private func isNamed(by request: HTTPRequest) -> Bool {
        let expected = alias ?? authority
        guard expected.nameWithoutLocalhost == request.host else { return false }

        // Only a request to a proxy names the service's own port. Any other names the port at which stubd listens.
        guard request.isProxied else { return true }
        if let port = expected.port { return port == request.port }
        return Self.defaultPorts.contains(request.port)
    }

    private static func splitAlias(from text: String) -> (alias: Authority?, url: String) {
        // In text that starts with a scheme, an `=` belongs to the URL.
        guard URLParts(text).scheme == nil else { return (nil, text) }

        let (host, url) = text.cut(at: "=")
        guard let url else { return (nil, text) }
        return (Authority(host), url)
    }

    /// Whether the target is printable ASCII, with no space, query or fragment.
    private static func isPlainPath(_ target: String) -> Bool {
        target.utf8.allSatisfy { $0.isPrintableASCII && !" ?#".utf8.contains($0) }
    }

    private static func invalid(_ advice: String) -> StubError {
        StubError(.invalidInput, "this is not an upstream; \(advice)")
    }
}
