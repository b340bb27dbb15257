import StubdCore

/// The last step for a request: its outcome is written to its journal entry.
extension Responder {
    /// Records a reply in the entry, and returns the reply to send.
    ///
    /// The reply to send is `reply` itself, unless `reply` stands for a `URLError` and the request did not come through
    /// the Swift client's forwarder. Only the forwarder can throw that error, so such a request gets a miss instead.
    func recordReply(_ reply: Reply, in entry: inout StubJournalEntry) -> Reply {
        if reply.isURLError, !entry.request.isForwarded {
            let reason =
                "\(entry.failure?.name ?? "") has no form on the wire; send the request through stub.session, "
                + "or a session made from stub.configuration, and name the failure before the request is sent"
            return recordMiss(StubMiss(reason: reason, nearest: []), in: &entry)
        }

        entry.status = reply.sendsStatus ? reply.status : nil
        if entry.failure != nil {
            entry.otherAnswer = reply.otherAnswer
        }
        return reply
    }

    /// Records a miss in the entry, and returns a reply that explains it.
    ///
    /// The reply has the config's status for misses, unless `status` is given.
    func recordMiss(_ miss: StubMiss, status: Int? = nil, in entry: inout StubJournalEntry) -> Reply {
        let status = status ?? rules.files.missStatus
        entry.extras.miss = miss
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
}
