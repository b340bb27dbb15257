import StubdCore

/// The last step for a request: its outcome is written to its journal entry.
extension Responder {
    /// Records a reply in the entry, and returns the reply to send.
    ///
    /// The request gets a miss in place of a reply that it cannot take, such as a WebSocket for a plain GET.
    mutating func recordReply(_ reply: Reply, in entry: inout StubJournalEntry) -> Reply {
        if let refusal = refusal(of: reply, recordedIn: &entry) { return refusal }

        var reply = reply
        if let plan = reply.webSocket { open(plan, in: &reply, updating: &entry) }

        entry.status = reply.sendsStatus ? reply.status : nil
        if let status = reply.grpcStatus {
            entry.extras.grpcStatus = status
        }
        if entry.failure != nil {
            entry.otherAnswer = reply.otherAnswer
        }
        return reply
    }

    /// The miss for a reply that does not suit the way in which the request came. Nil if it does.
    private func refusal(of reply: Reply, recordedIn entry: inout StubJournalEntry) -> Reply? {
        // Only the Swift client's forwarder can throw a `URLError`.
        if reply.isURLError, !entry.request.isForwarded {
            let reason =
                "\(entry.failure?.name ?? "") has no form on the wire; send the request through stub.session, "
                + "or a session made from stub.configuration, and name the failure before the request is sent"
            return recordMiss(StubMiss(reason: reason, nearest: []), in: &entry)
        }

        if reply.webSocket != nil, let problem = WebSocketPlan.problem(inHandshake: entry.request) {
            let miss = StubMiss(reason: "the rule opens a WebSocket, but \(problem)", nearest: [])
            var refusal = recordMiss(miss, status: 426, in: &entry)
            refusal.headers["Upgrade"] = "websocket"
            refusal.headers["Sec-WebSocket-Version"] = WebSocketPlan.version
            return refusal
        }

        if reply.isGRPC, !entry.request.isHTTP2 {
            let reason = "the rule answers in gRPC, but the request came over HTTP/1.1; use a gRPC client, not gRPC-Web"
            return recordMiss(StubMiss(reason: reason, nearest: []), status: 505, in: &entry)
        }
        return nil
    }

    /// Records a miss in the entry, and returns a reply that explains it.
    ///
    /// The reply has the config's status for misses, unless `status` is given.
    func recordMiss(_ miss: StubMiss, status: Int? = nil, in entry: inout StubJournalEntry) -> Reply {
        entry.extras.miss = miss
        if entry.request.isGRPC { return recordMissOfCall(miss, in: &entry) }

        let status = status ?? rules.files.missStatus
        entry.status = status

        let body = JSON.object([
            "error": .string(miss.reason),
            "method": .string(entry.method),
            "host": .string(entry.host),
            "target": .string(entry.target),
            "nearest": miss.nearestJSON,
        ])
        let headers: StubHeaders = ["Stubd-Miss": "1", "X-Content-Type-Options": "nosniff"]
        let reply = Reply(.json(body.text, status: status, headers: headers))
        entry.otherAnswer = reply.otherAnswer
        return reply
    }

    /// A gRPC client shows no body, so the report is the text of the status.
    private func recordMissOfCall(_ miss: StubMiss, in entry: inout StubJournalEntry) -> Reply {
        let lines = miss.reason == StubMiss.defaultReason ? [miss.reason] + miss.lines : miss.lines
        var reply = Reply(.grpc(status: .unimplemented, statusMessage: "stubd: " + lines.joined(separator: "; ")))
        reply.headers["Stubd-Miss"] = "1"

        entry.status = reply.status
        entry.extras.grpcStatus = .unimplemented
        entry.otherAnswer = reply.otherAnswer
        return reply
    }
}
