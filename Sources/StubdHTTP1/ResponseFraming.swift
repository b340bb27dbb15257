import StubdCore
import StubdEngine
import StubdServer

/// The headers with which a reply is sent, and the body size that they state. Both transports use it.
package struct ResponseFraming {
    package let headers: StubHeaders
    package let size: Int
    /// False for an upstream's answer or a 304 that states no length. `size` then has no meaning.
    package let isSizeKnown: Bool

    package init(of reply: Reply, options: SendOptions) {
        var headers = reply.headers
        // A 304 sends no body, and states the length of the one that the client has (RFC 9110, section 8.6).
        var size = reply.status == 304 ? reply.body.size : reply.sentSize ?? 0
        if options.closesConnection { headers["Connection"] = "close" }

        // libmicrohttpd 0.9.75 sends a stray last chunk after a chunked reply that has no body.
        if options.omitsBody || size == 0 { headers["Transfer-Encoding"] = nil }

        // A rule for HEAD or for a 304 may state the length of a body that it does not have.
        if options.omitsBody, size == 0, let stated = headers["Content-Length"].flatMap({ Int($0) }), stated > 0 {
            size = stated
        }

        isSizeKnown = reply.sentSize != nil && !(reply.status == 304 && size == 0)
        self.headers = headers
        self.size = size
    }
}
