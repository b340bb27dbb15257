import StubdCore

/// Rewrites what an upstream says of its own address, so that a client which reached stubd directly stays there.
package struct UpstreamLinks: Sendable {
    /// The ways in which the upstream may write the URL that stubd's root stands for, such as `https://api.test/v1`.
    let upstreamRoots: [String]
    /// What takes their place.
    let ownOrigin: String
    private let pathPrefix: String
    private let upstreamScheme: String

    /// Nil for a client that uses stubd as its proxy, since the upstream's own URLs lead it back to stubd.
    /// - Parameter ownOrigin: By default, the scheme and the host by which the client reached stubd.
    package init?(for call: UpstreamCall, ownOrigin: String? = nil) {
        let request = call.request
        guard !request.isProxied else { return nil }

        // The client's text goes into headers and bodies, so it must be nothing but a host and a port.
        let host = request.headers["Host"].flatMap { Authority($0).isWellFormed ? $0 : nil }
        self.ownOrigin = ownOrigin ?? host.map { "\(request.scheme)://\($0)" } ?? request.origin()
        upstreamRoots = call.upstream.ownOrigins.map { $0 + call.pathPrefix }
        pathPrefix = call.pathPrefix
        upstreamScheme = call.upstream.origin.cut(at: ":").before
    }

    package func rewritten(_ headers: StubHeaders) -> StubHeaders {
        StubHeaders(headers.map { name, value in (name, rewritten(header: name, value)) })
    }

    func withRewrittenCookies(_ headers: StubHeaders) -> StubHeaders {
        let pairs = headers.map { name, value in
            (key: name, value: name.equalsIgnoringCase("Set-Cookie") ? rewritten(cookie: value) : value)
        }
        return StubHeaders(pairs)
    }

    private func rewritten(header name: String, _ value: String) -> String {
        switch name.lowercased() {
        case "location", "content-location": rewritten(url: value)
        case "link": rewritten(links: value)
        case "set-cookie": rewritten(cookie: value)
        default: value
        }
    }

    /// A URL that lies outside of the upstream's root cannot be reached through stubd, and stays as it is.
    private func rewritten(url: String) -> String {
        let absolute = url.hasPrefix("//") ? "\(upstreamScheme):\(url)" : url
        for root in upstreamRoots {
            if let rest = Self.remainder(of: absolute, after: root) { return ownOrigin + rest }
        }

        guard !pathPrefix.isEmpty, let path = Self.remainder(of: url, after: pathPrefix) else { return url }
        // By itself, a path that starts with two slashes would name a host.
        return path.hasPrefix("//") ? ownOrigin + path : path
    }

    /// Each URL stands in angle brackets. See https://www.rfc-editor.org/rfc/rfc8288#section-3.
    private func rewritten(links: String) -> String {
        var result = ""
        var rest = links
        while case (let before, let afterOpening?) = rest.cut(at: "<"),
            case (let url, let afterClosing?) = afterOpening.cut(at: ">")
        {
            result += "\(before)<\(rewritten(url: url))>"
            rest = afterClosing
        }
        return result + rest
    }

    /// A cookie with no `Domain` belongs to the host that set it, whichever name the client has for stubd.
    /// See https://www.rfc-editor.org/rfc/rfc6265#section-5.3.
    private func rewritten(cookie: String) -> String {
        let parts = cookie.utf8.split(separator: UInt8(ascii: ";"), omittingEmptySubsequences: false).map(\.lossyText)
        let attributes: [String] = parts.dropFirst().compactMap { attribute in
            let (name, value) = attribute.cut(at: "=")
            if name.trimmed.equalsIgnoringCase("Domain") { return nil }
            guard name.trimmed.equalsIgnoringCase("Path"), let value, !pathPrefix.isEmpty else { return attribute }
            return "\(name)=\(rewritten(cookiePath: value.trimmed))"
        }
        return (parts.prefix(1) + attributes).joined(separator: ";")
    }

    private func rewritten(cookiePath path: String) -> String {
        if let rest = Self.remainder(of: path, after: pathPrefix) { return rest }
        let coversPrefix = (pathPrefix + "/").hasPrefix(path.hasSuffix("/") ? path : path + "/")
        return coversPrefix ? "/" : path
    }

    /// What follows `start` in a URL, as a path. Nil unless the URL has `start` up to the end of a host or a segment.
    private static func remainder(of url: String, after start: String) -> String? {
        guard url.utf8.prefix(start.utf8.count).lossyText.equalsIgnoringCase(start) else { return nil }

        let rest = url.utf8.dropFirst(start.utf8.count)
        if rest.first == UInt8(ascii: "/") { return rest.lossyText }
        guard let next = rest.first else { return "/" }
        return "?#".utf8.contains(next) ? "/" + rest.lossyText : nil
    }
}
