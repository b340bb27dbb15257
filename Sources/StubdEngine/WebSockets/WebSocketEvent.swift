import StubdCore

/// What the server reports of an open WebSocket, for the journal and for the rule's replies.
package enum WebSocketEvent: Sendable {
    /// A lost message came after a failure. It is recorded, and gets no reply.
    case received([UInt8], isText: Bool, isLost: Bool)
    case sent([UInt8], isText: Bool, isReply: Bool)
    case pinged
    case failed(StubFailure)
    /// The code is nil if there was no close frame, or one without a code.
    case closed(by: StubSocketLog.Ender, code: Int?, reason: String)
    /// The connection is gone.
    case finished
}
