import StubdCore

/// What the server is to do with a request.
package enum Answer: Sendable {
    /// The reply is ready to send.
    case respond(Reply)
    /// A gate holds the request. `Responder.operate` returns its reply when the gate releases it.
    case hold
    /// The request goes to an upstream. `Responder.finish` returns its reply when the upstream has answered.
    indirect case forward(PendingUpstreamRequest)

    /// Set if it opens a WebSocket.
    package var webSocketOutbox: WebSocketOutbox? {
        guard case .respond(let reply) = self else { return nil }
        return reply.webSocketOutbox
    }

    /// Whether the request may be kept waiting: at a gate, for an upstream, or by a reply that is late, slow or broken.
    package var mayWait: Bool {
        guard case .respond(let reply) = self else { return true }
        return reply.mayWait
    }
}
