import StubdCore

/// Decides what each request gets, for one sandbox: a port with its own added rules, states and journal. The main port
/// is a sandbox too. The responder's owner keeps it behind a lock.
///
/// A request is answered by the best rule that matches it, or else forwarded to an upstream (a real service), or else
/// reported as a miss. A forced failure, which applies whatever the rules say, can replace any of these outcomes. The
/// "planned" reply is the one that the request would get without a failure.
package struct Responder: Sendable {
    package typealias Decision = (answer: Answer, entry: StubJournalEntry)
    /// The reply to a request that was held at a gate or forwarded to an upstream.
    package typealias LateReply = (reply: Reply, entry: StubJournalEntry)

    package var rules: SandboxRules
    package internal(set) var journal: Journal
    /// Where requests that match no rule may go.
    package var upstreams: [Upstream] = []
    /// How many times it has been reset. A reset starts the journal's numbers again from 1, so the number of an entry
    /// only has a meaning within one generation.
    package private(set) var generation: Int = 0
    private(set) var gates: Gates = Gates()
    /// The WebSockets whose connections last, by the numbers of their handshakes.
    var sockets: [Int: OpenSocket] = [:]
    /// Set while a failure is forced.
    var injector: FailureInjector?
    /// Set while a speed is forced.
    var throttle: Throttle?

    let clock: @Sendable () -> Int
    /// Whether it serves a trial, which is one run of the code under test in a table or a sweep. Each journal entry
    /// then gets its `TrialFacts`.
    private let isTrial: Bool

    /// - Parameter clock: Returns the milliseconds since 1970, for templates.
    package init(files: RuleSet, journal: Journal, clock: @escaping @Sendable () -> Int = { 0 }) {
        self.clock = clock
        isTrial = journal.keepsEveryRequest
        rules = SandboxRules(files: files)
        self.journal = journal
    }

    /// Forgets everything that requests and tests have added. The rules of the files and the upstreams stay.
    package mutating func reset() {
        rules.reset()
        generation += 1
        injector = nil
        throttle = nil
        gates = Gates()
        sockets = [:]
        journal = journal.emptied
    }

    // MARK: Answering a request

    /// Decides what a request gets, and adds it to the journal.
    /// - Parameter time: How long after the sandbox's start the request arrived.
    package mutating func answer(_ request: HTTPRequest, connection: Int, at time: Duration = .zero) -> Decision {
        var entry = StubJournalEntry(request: request, connection: connection)
        let answer = self.answer(request, connection: connection, at: time) { entry = $0 }
        return (answer, entry)
    }

    /// Decides what a request gets, and adds it to the journal.
    ///
    /// An entry is costly to copy, and the server seldom needs it. So this version shows the entry to `inspectEntry`
    /// instead of returning it.
    package mutating func answer(
        _ request: HTTPRequest, connection: Int, at time: Duration, _ inspectEntry: (StubJournalEntry) -> Void
    ) -> Answer {
        let view = view(of: partAnsweredEarly(of: request) ?? request)
        return answer(view, selection: rules.selection(for: view), connection: connection, at: time, inspectEntry)
    }

    mutating func answer(
        _ view: RequestView, selection: Selection, connection: Int, at time: Duration,
        _ inspectEntry: (StubJournalEntry) -> Void
    ) -> Answer {
        var entry = StubJournalEntry(request: view.request, connection: connection)
        entry.number = journal.total + 1
        entry.time = time
        if let fingerprint = view.fingerprint {
            entry.trialFacts = TrialFacts(fingerprint: fingerprint)
        }

        var answer = decide(view, selection: selection, updating: &entry)
        applySpeedAndCORS(to: &answer, for: entry)

        inspectEntry(entry)
        journal.append(consume entry)
        return answer
    }

    /// Answers a request only if it meets an at-once failure, which is a `URLError` that the client throws without
    /// sending anything. For any other request it returns nil and changes nothing.
    package mutating func answerIfAtOnce(_ request: HTTPRequest, at time: Duration) -> Decision? {
        guard expectedFailure(of: request)?.urlErrorCode != nil else { return nil }
        // The client has not connected, so the request has no connection number.
        return answer(request, connection: 0, at: time)
    }

    /// The failure that the request would meet if it were answered next.
    private func expectedFailure(of request: HTTPRequest) -> StubFailure? {
        let view = view(of: request)
        let rule = rules.selection(for: view).rule
        let planned = rule.map { rules.nextResponse(of: $0).staticReply }

        // Asking an injector makes it count the request, so a copy is asked.
        var injectorCopy = injector
        if let injection = injectorCopy?.inject(into: view, rule: rule, planned: planned) {
            return injection.failure
        }

        // A request that has to wait at a gate meets its rule's failure only later.
        guard let planned, planned.gate == nil else { return nil }
        return planned.failure
    }

    /// The request as the rules see it, with its fingerprint in a trial.
    func view(of request: HTTPRequest) -> RequestView {
        let view = rules.view(of: request)
        if isTrial {
            view.fingerprint = view.makeFingerprint(hints: rules.files.operationHints)
        }
        return view
    }

    private mutating func decide(_ view: RequestView, selection: Selection, updating entry: inout StubJournalEntry)
        -> Answer
    {
        switch selection {
        case .rule(let rule):
            return answer(view, with: rule, updating: &entry)
        case .ambiguous(let routes):
            if let reply = injectFailure(into: view, rule: nil, planned: nil, updating: &entry) {
                return .respond(reply)
            }
            return .respond(recordMiss(MissReport.ambiguity(between: routes, for: view), in: &entry))
        case .noMatch:
            return answerUnmatched(view, updating: &entry)
        }
    }

    private mutating func answer(_ view: RequestView, with rule: CompiledRule, updating entry: inout StubJournalEntry)
        -> Answer
    {
        let response = rules.nextResponse(of: rule)
        entry.rule = rule.id
        if isTrial {
            entry.trialFacts?.rulePath = rule.source.request.pathWithWildcard
            entry.trialFacts?.ruleURLPattern = rule.source.request.urlPattern
            entry.trialFacts?.isSafeByRule = rule.source.isSafeToRepeat
        }

        let planned: Reply
        do {
            planned = try response.reply(to: view, now: clock, random: rules.random(for: rule))
        } catch {
            return answerTemplateError(error, to: view, rule: rule, updating: &entry)
        }

        // A reply with a cache key is the rule's own, unchanged, so its journal form has been made in advance.
        entry.ruleAnswer = planned.cacheKey == nil ? planned.ruleAnswer : response.staticRuleAnswer
        if isTrial {
            entry.trialFacts?.hasStreamedAnswer = planned.isStream || planned.isEndlessCall
        }

        if injector != nil, let reply = injectFailure(into: view, rule: rule, planned: planned, updating: &entry) {
            return .respond(reply)
        }

        rules.advance(rule)
        // Most replies are simple, and so have no gate and no failure to look for.
        if planned.isSimple {
            entry.status = planned.status
            return .respond(planned)
        }
        return passThroughGate(planned, updating: &entry)
    }

    private mutating func answerTemplateError(
        _ error: StubError, to view: RequestView, rule: CompiledRule, updating entry: inout StubJournalEntry
    ) -> Answer {
        if let reply = injectFailure(into: view, rule: rule, planned: nil, updating: &entry) {
            return .respond(reply)
        }
        // This counts as a miss, so that a test does not mistake the 500 for an error of the service.
        let miss = StubMiss(reason: "cannot fill in the template of \(rule.id): \(error)", nearest: [])
        return .respond(recordMiss(miss, status: 500, in: &entry))
    }

    private mutating func answerUnmatched(_ view: RequestView, updating entry: inout StubJournalEntry) -> Answer {
        // An upstream is called over HTTP/1.1 and without trailers, which no gRPC server can answer.
        if !view.request.isGRPC, let call = Upstream.pick(for: view.request, among: upstreams) {
            return forward(view, as: call, updating: &entry)
        }
        if let reply = injectFailure(into: view, rule: nil, planned: nil, updating: &entry) {
            return .respond(reply)
        }
        if let miss = MissReport.refusedPreflight(view.request) {
            return .respond(recordMiss(miss, in: &entry))
        }
        let miss = MissReport.make(for: view, among: rules.indexes).mentioning(unloadedRules: rules.files.leftOutCount)
        return .respond(recordMiss(miss, in: &entry))
    }

    /// Offers a request to the forced failure. Returns the failed reply, or nil if the request is to pass.
    private mutating func injectFailure(
        into view: RequestView, rule: CompiledRule?, planned: Reply?, updating entry: inout StubJournalEntry
    ) -> Reply? {
        guard var injection = injector?.inject(into: view, rule: rule, planned: planned) else { return nil }

        if injection.advancesRule, let rule {
            rules.advance(rule)
        }
        injection.reply.cacheKey = nil
        entry.markAsForced(by: injection)
        return recordReply(injection.reply, in: &entry)
    }

    /// Applies the reply's own failure, as opposed to a forced one, if it has one. Records the result in the entry.
    private mutating func applyOwnFailure(of planned: Reply, updating entry: inout StubJournalEntry) -> Reply {
        let failedReply = planned.withOwnFailure(definitions: rules.failures, for: entry.request)
        // Without this miss, the request would succeed, and a test of the failure would prove nothing.
        if failedReply == nil, let problem = planned.failure?.protocolProblem(with: entry.request) {
            return recordMiss(StubMiss(reason: problem, nearest: []), status: 500, in: &entry)
        }
        entry.extras.failure = failedReply == nil ? nil : planned.failure

        // The gate command that released the request may have replaced the rule's answer.
        if entry.gate != nil {
            entry.ruleAnswer = planned.ruleAnswer
        }
        return recordReply(failedReply ?? planned, in: &entry)
    }

    private func applySpeedAndCORS(to answer: inout Answer, for entry: StubJournalEntry) {
        // Taking the reply out of the answer copies it, so that is done only if it may change.
        guard throttle != nil || rules.files.cors.isEnabled, case .respond(var reply) = answer else { return }

        applyForcedSpeed(to: &reply, for: entry)
        if rules.files.cors.isEnabled {
            reply.addVaryOrigin()
        }
        answer = .respond(reply)
    }

    // MARK: Requests that no rule sees

    /// Returns a journal entry if a bad certificate is forced on this TLS handshake, and otherwise nil.
    ///
    /// The handshake gets an entry of its own, because a client that rejects the certificate never sends its request.
    package mutating func failHandshake(_ handshake: HTTPRequest, connection: Int, at time: Duration)
        -> StubJournalEntry?
    {
        guard injector?.injectBadCertificate(into: rules.view(of: handshake), rules: rules) != nil else { return nil }

        var entry = StubJournalEntry(request: handshake, connection: connection)
        entry.extras.failure = injector?.forced.failure
        entry.isForced = true
        entry.time = time
        record(&entry)
        return entry
    }

    /// Adds to the journal a request that the server rejected before any rule saw it.
    package mutating func record(_ entry: inout StubJournalEntry) {
        entry.number = journal.total + 1
        entry.trialFacts = view(of: entry.request).fingerprint.map(TrialFacts.init(fingerprint:))
        journal.append(entry)
    }

    // MARK: Gates

    /// Carries out a gate command, and returns the replies to the requests that it releases.
    package mutating func operate(_ command: GateCommand) throws(StubError) -> [LateReply] {
        // A gate that holds requests can be operated even after its rule is gone.
        if gates.requests(at: command.gate).isEmpty {
            try rules.requireGate(command.gate)
        }

        let released = try gates.apply(command)
        return released.map { request in
            var entry = request.entry
            var reply = applyOwnFailure(of: command.reply(inPlaceOf: request.plannedReply), updating: &entry)
            applyForcedSpeed(to: &reply, for: entry)
            journal.replace(entry)
            return (reply, entry)
        }
    }

    /// Records that the client of a waiting request gave up. Returns the request's entry, if that is still kept.
    package mutating func recordClientLeft(_ number: Int) -> StubJournalEntry? {
        let heldRequest = gates.heldRequests.removeValue(forKey: number)
        guard var entry = heldRequest?.entry ?? journal[number] else { return nil }

        entry.clientLeft = true
        // A gRPC call's status comes last, so this client never got it.
        if entry.grpcStatus != nil { entry.extras.grpcStatus = nil }
        journal.replace(entry)
        return entry
    }

    /// Forgets the held requests. The server calls this when it has ended their connections.
    package mutating func forgetHeldRequests() {
        gates.heldRequests = [:]
    }

    /// Holds the request if its reply names a closed gate, and otherwise answers it.
    private mutating func passThroughGate(_ planned: Reply, updating entry: inout StubJournalEntry) -> Answer {
        guard let gate = planned.gate else {
            return .respond(applyOwnFailure(of: planned, updating: &entry))
        }

        entry.extras.gate = gate
        if let command = gates.admit(at: gate) {
            return .respond(applyOwnFailure(of: command.reply(inPlaceOf: planned), updating: &entry))
        }
        gates.heldRequests[entry.number] = Gates.HeldRequest(entry: entry, plannedReply: planned)
        return .hold
    }
}
