/// The headers that the Swift client's forwarder and the server exchange.
///
/// The forwarder is a part of the stub's session. It takes a request for another machine, such as one for a hard-coded
/// https URL, and sends it to a sandbox as plain HTTP.
package enum Forwarding {
    /// In a request: the scheme and authority that the app asked for. The server removes this header on arrival.
    package static let originHeader: String = "Stubd-Origin"
    /// In a response: the code of the `URLError` that the app gets in place of the response.
    package static let errorHeader: String = "Stubd-URL-Error"
}

extension HTTPRequest {
    /// The request as the app made it, before the Swift client forwarded it.
    ///
    /// Admin routes must not use this, because a web page could then choose its own `Host`.
    package var unforwarded: HTTPRequest {
        guard let origin = headers[Forwarding.originHeader], let authority = URLParts(origin).authority else {
            return self
        }

        var headers = headers
        headers[Forwarding.originHeader] = nil
        // A local address in `Host` is that of the sandbox, so it is replaced. Any other name was set by the app.
        if isAddressedLocally { headers["Host"] = authority }

        var request = HTTPRequest(method: method, target: origin + target, headers: headers, body: body)
        request.isForwarded = true
        request.isOnReusedConnection = isOnReusedConnection
        request.isHTTP2 = isHTTP2
        // The initializer treats every whole URL as proxied, but a request for the sandbox's own URL is not.
        request.isProxied = !request.isAddressedLocally
        return request
    }
}

extension StubResponse {
    /// Whether a request for this response must pass through the forwarder, even if its URL is a loopback one.
    ///
    /// There are two cases. Only the forwarder can throw the `URLError` of an at-once failure. And URLSession on Linux
    /// would follow a redirect to another machine, with no chance to stop it.
    package var needsForwarding: Bool { failure?.urlErrorCode != nil || mayRedirectToAnotherMachine }

    private var mayRedirectToAnotherMachine: Bool {
        let mayRedirect = (300..<400).contains(status) || templating?.status != nil
        guard mayRedirect, let location = headers["Location"] else { return false }

        // A template could be filled in with any host.
        if templating != nil, location.holdsTemplateTag { return true }

        let url = location.hasPrefix("//") ? "http:" + location : location
        guard let authority = URLParts(url).authority else { return false }
        return !Authority(authority).isLoopback
    }
}

extension StubRule {
    package var needsForwarding: Bool { responses.contains(where: \.needsForwarding) }
}
