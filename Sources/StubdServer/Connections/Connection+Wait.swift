extension Connection {
    /// What a suspended connection waits for.
    enum Wait {
        /// A known time, such as the end of a reply's delay.
        case until(ContinuousClock.Instant)
        /// One of a series of short waits with no known end. It also ends if the client leaves.
        case poll(at: ContinuousClock.Instant)
        case untilClientLeaves
        /// A worker's answer. The request is not held yet, so a client that leaves is only noted by a later wait.
        case forAnswer
        /// A reply from the admin API, an upstream or a gate.
        case forReply(endsWhenClientLeaves: Bool)
        /// More of a body that comes from an upstream.
        case forBody
        /// The end of a WebSocket, which uses the socket until then.
        case forEnd(of: WebSocketSession)

        var deadline: ContinuousClock.Instant? {
            switch self {
            case .until(let deadline), .poll(let deadline): deadline
            case .untilClientLeaves, .forAnswer, .forReply, .forBody, .forEnd: nil
            }
        }

        var endsWhenClientLeaves: Bool {
            switch self {
            case .until(let deadline): deadline - .now > Connection.longestWaitAfterHalfClose
            case .poll, .untilClientLeaves, .forBody: true
            case .forAnswer, .forEnd: false
            case .forReply(let endsWhenClientLeaves): endsWhenClientLeaves
            }
        }

        var recordsClientLeaving: Bool {
            switch self {
            case .forAnswer, .forEnd: false
            default: true
            }
        }

        var webSocket: WebSocketSession? {
            guard case .forEnd(let session) = self else { return nil }
            return session
        }

        var isForBody: Bool {
            if case .forBody = self { return true }
            return false
        }
    }
}
