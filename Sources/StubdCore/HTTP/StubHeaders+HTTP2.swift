extension StubHeaders {
    /// The headers that describe an HTTP/1.1 connection. They make an HTTP/2 message malformed (RFC 9113, section 8.2.2).
    package static let namesForbiddenInHTTP2: [String] = [
        "Connection", "Keep-Alive", "Proxy-Connection", "Transfer-Encoding", "Upgrade", "TE",
    ]
}
