import StubdCore

/// Requests that match no rule and go to an upstream, which is a real service.
///
/// Forwarding to an upstream has nothing to do with the Swift client's forwarder, or with `HTTPRequest.isForwarded`.
extension Responder {
    /// Stands in for an upstream's answer that has not arrived yet. It has two lines of JSON, which makes it a stream,
    /// so that even `early-end` can apply to it.
    private static let placeholderReply: Reply = Reply(.text("{}\n{}\n"))

    /// Forwards a request, unless it meets a forced failure that has no use for the upstream's answer.
    mutating func forward(_ view: RequestView, as call: UpstreamCall, updating entry: inout StubJournalEntry) -> Answer
    {
        let injectorBeforeRequest = injector
        if let injection = injector?.inject(into: view, rule: nil, planned: Self.placeholderReply) {
            entry.markAsForced(by: injection)
            if !injection.needsRealAnswer {
                return .respond(recordReply(injection.reply, in: &entry))
            }
        }

        var call = call
        call.needsWholeAnswer = entry.isForced || journal.keepsEveryRequest
        entry.extras.upstream = call.upstream.origin
        let pending = PendingUpstreamRequest(
            call: call, entry: entry, injector: entry.isForced ? injectorBeforeRequest : nil, generation: generation)
        return .forward(pending)
    }

    /// Decides what a forwarded request gets, once its upstream has answered in full or has failed to.
    package mutating func finish(_ pending: PendingUpstreamRequest, with result: Result<StubResponse, StubError>)
        -> LateReply
    {
        var entry = pending.entry
        var reply: Reply
        switch result {
        case .success(let response):
            reply = recordUpstreamResponse(response, injector: pending.injector, in: &entry)
        case .failure(let error):
            // This counts as a miss, so that a test does not mistake the error for the service's own answer.
            entry.markAsNotForced()
            let miss = StubMiss(reason: error.description, nearest: [])
            reply = recordMiss(miss, status: error.kind.status, in: &entry)
        }
        applyForcedSpeed(to: &reply, for: entry)
        update(&entry, of: pending)
        return (reply, entry)
    }

    /// Makes the reply for an answer whose body is passed on as it comes.
    package mutating func begin(_ pending: PendingUpstreamRequest, head: StubResponse, body: LiveBody) -> LateReply {
        var reply = Reply(head)
        reply.liveBody = body
        reply.hasUnknownLength = body.length == nil

        var entry = pending.entry
        entry.status = head.status
        entry.ruleAnswer = Self.answerWithoutBody(headers: head.headers, size: body.length ?? 0)
        applyForcedSpeed(to: &reply, for: entry)
        update(&entry, of: pending)
        return (reply, entry)
    }

    /// Records how an answer ended that `begin` has started. Returns the entry, if the journal still has it.
    package mutating func end(_ pending: PendingUpstreamRequest, with outcome: UpstreamOutcome) -> StubJournalEntry? {
        guard var entry = currentEntry(of: pending) else { return nil }

        switch outcome {
        case .passedOn(_, let copy?), .answered(let copy):
            var reply = Reply(copy)
            reply.isSharedWithRule = false
            entry.ruleAnswer = reply.ruleAnswer
        case .passedOn(let size, nil):
            entry.ruleAnswer = Self.answerWithoutBody(headers: entry.ruleAnswer?.headers ?? [:], size: size)
        case .failed(let error):
            entry.extras.miss = StubMiss(reason: error.description, nearest: [])
        case .cancelled:
            break
        }
        journal.replace(entry)
        return entry
    }

    /// The request's entry as the journal has it now, or nil if it is gone.
    package func currentEntry(of pending: PendingUpstreamRequest) -> StubJournalEntry? {
        isCurrent(pending) ? journal[pending.entry.number] : nil
    }

    private mutating func update(_ entry: inout StubJournalEntry, of pending: PendingUpstreamRequest) {
        guard isCurrent(pending) else { return }
        entry.clientLeft = journal[entry.number]?.clientLeft ?? false
        journal.replace(entry)
    }

    private static func answerWithoutBody(headers: StubHeaders, size: Int) -> StubJournalEntry.RuleAnswer {
        StubJournalEntry.RuleAnswer(
            contentType: headers["Content-Type"], size: size, delay: .zero, body: nil, headers: headers)
    }

    /// False if there has been a reset since the request arrived. Its entry's number then belongs to another request.
    package func isCurrent(_ pending: PendingUpstreamRequest) -> Bool { pending.generation == generation }

    /// Returns the reply to send: the upstream's response, with the forced failure if that applies to it.
    private mutating func recordUpstreamResponse(
        _ response: StubResponse, injector: FailureInjector?, in entry: inout StubJournalEntry
    ) -> Reply {
        var upstreamReply = Reply(response)
        upstreamReply.isSharedWithRule = false
        entry.ruleAnswer = upstreamReply.ruleAnswer
        entry.trialFacts?.hasStreamedAnswer = upstreamReply.isStream

        let view = rules.view(of: entry.request)
        view.fingerprint = entry.trialFacts?.fingerprint
        var injector = injector
        if let injection = injector?.inject(into: view, rule: nil, planned: upstreamReply) {
            return recordReply(injection.reply, in: &entry)
        }

        if entry.method == "HEAD", response.headers["Content-Length"] == nil, StubResponse.allowsBody(response.status) {
            upstreamReply.hasUnknownLength = true
        }
        entry.markAsNotForced()
        return recordReply(upstreamReply, in: &entry)
    }
}
