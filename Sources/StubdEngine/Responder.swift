#if os(Linux) || os(macOS)
import StubdCore

/// Request in, decision out, for one sandbox or the main port. Its owner keeps it behind a lock.
package struct Responder: Sendable {
    private struct Forcing {
        let forced: ForcedFailure
        let pattern: RequestPattern?
        var seen: Int = 0
    }

    package let files: RuleSet
    private var added: RuleIndex = RuleIndex()
    private var batches: Int = 0
    private var addedRules: Int = 0
    /// The requests that each rule has answered, which is also its place in its sequence.
    private var hits: [ObjectIdentifier: Int] = [:]
    private var forcing: Forcing?
    private var journal: Journal

    package init(files: RuleSet, journal: Journal) {
        self.files = files
        self.journal = journal
    }

    /// Decides what a request gets, and enters it in the journal.
    package mutating func answer(_ request: HTTPRequest, connection: Int) -> (reply: Reply, entry: StubJournalEntry) {
        let view: RequestView = view(of: request)
        let selection: Selection = Selection(for: view, among: [added, files.index])
        let planned: Reply? = selection.rule.map {
            $0.replies[min(hits[ObjectIdentifier($0)] ?? 0, $0.replies.count - 1)]
        }
        var entry: StubJournalEntry = StubJournalEntry(request: request, connection: connection)
        entry.rule = selection.rule?.id
        entry.ruleAnswer = planned.map {
            StubJournalEntry.RuleAnswer(contentType: $0.contentType, size: $0.sentBody.count, delay: $0.delay)
        }

        let reply: Reply
        if let failed = forcedReply(to: view, rule: selection.rule, planned: planned) {
            (reply, entry.failure, entry.isForced) = (failed, forcing?.forced.failure, true)
        } else if let rule = selection.rule, let planned {
            hits[ObjectIdentifier(rule), default: 0] += 1
            let failed: Reply? = planned.failure.flatMap {
                planned.failing(with: $0, custom: files.customFailures, for: request)
            }
            (reply, entry.failure) = (failed ?? planned, failed == nil ? nil : planned.failure)
        } else {
            let miss: StubMiss =
                if case .ambiguous(let routes) = selection {
                    MissReport.ambiguity(between: routes, for: view)
                } else {
                    MissReport.make(for: view, among: [added, files.index])
                }
            (reply, entry.miss) = (missReply(miss, to: request), miss)
        }
        entry.status = reply.sendsStatus ? reply.status : nil
        journal.append(&entry)
        return (reply, entry)
    }

    /// Enters a request that the server turned away before any rule saw it.
    package mutating func record(_ entry: inout StubJournalEntry) { journal.append(&entry) }

    /// Adds one batch, whole or not at all, and returns the ids of its rules.
    package mutating func add(_ rules: [StubRule]) throws(StubError) -> [String] {
        let compiled: [CompiledRule] = try rules.enumerated().map { (order, rule) throws(StubError) in
            try CompiledRule(rule, id: "added-\(addedRules + order + 1)", batch: batches + 1, order: order)
        }
        batches += 1
        addedRules += rules.count
        for rule in compiled { added.insert(rule) }
        return compiled.map(\.id)
    }

    /// Removes one added rule, or all of them if `id` is nil.
    package mutating func removeRule(_ id: String?) throws(StubError) {
        let removed: [CompiledRule] = added.rules.filter { id == nil || $0.id == id }
        if let id, removed.isEmpty {
            guard files.index.rules.contains(where: { $0.id == id }) else { throw Self.noSuchRule(id) }
            throw StubError(.invalidInput, "\(id.quoted) comes from a file; edit the file, or add a rule over it")
        }
        for rule in removed { hits[ObjectIdentifier(rule)] = nil }
        added = RuleIndex(id == nil ? [] : added.rules.filter { $0.id != id })
    }

    /// The added rules, newest batch first, and then those of the files.
    package var rules: [StubListedRule] {
        (added.rules.sorted { $0.batch > $1.batch } + files.index.rules).map {
            StubListedRule(id: $0.id, rule: $0.source, hits: hits[ObjectIdentifier($0)] ?? 0)
        }
    }

    package mutating func force(_ forced: ForcedFailure?) throws(StubError) {
        guard let forced else {
            forcing = nil
            return
        }
        if let problem = forced.failure.unknownName(custom: files.customFailures.map(\.name)) {
            throw StubError(.invalidInput, problem)
        }
        if let id = forced.rule, !(added.rules + files.index.rules).contains(where: { $0.id == id }) {
            throw Self.noSuchRule(id)
        }
        forcing = Forcing(forced: forced, pattern: try forced.request.map(RequestPattern.init))
    }

    package func journal(matching request: StubMatcher? = nil) throws(StubError) -> StubJournal {
        let pattern: RequestPattern? = try request.map(RequestPattern.init)
        let entries: [StubJournalEntry] = journal.entries.filter { entry in
            pattern.map { matches($0, view(of: entry.request)) } ?? true
        }
        return StubJournal(total: journal.total, misses: journal.misses, forced: journal.forced, entries: entries)
    }

    /// Ids are not used again, so that a late removal cannot take a newer rule.
    package mutating func reset() {
        (added, hits, forcing, journal) = (RuleIndex(), [:], nil, journal.emptied)
    }

    private func view(of request: HTTPRequest) -> RequestView {
        let isNamed: Bool =
            request.host != "localhost" && (added.names(host: request.host) || files.index.names(host: request.host))
        return RequestView(request, borrowsHosts: request.isAddressedLocally && !isNamed)
    }

    private func matches(_ pattern: RequestPattern, _ view: RequestView) -> Bool {
        view.method = view.request.method.bytes
        return pattern.matches(view, borrowing: view.borrowsHosts)
    }

    private mutating func forcedReply(to view: RequestView, rule: CompiledRule?, planned: Reply?) -> Reply? {
        guard let current = forcing, current.forced.rule == nil || current.forced.rule == rule?.id else { return nil }
        let method: [UInt8] = view.method
        defer { view.method = method }
        guard current.pattern.map({ matches($0, view) }) ?? true,
            let reply = baseOfForcedFailure(planned).failing(
                with: current.forced.failure, custom: files.customFailures, for: view.request)
        else { return nil }
        forcing?.seen += 1
        let turn: Int = current.seen - current.forced.skip
        return turn >= 0 && turn < current.forced.times ?? .max ? reply : nil
    }

    /// What a forced failure is done to: the rule's body and headers where it needs them, and never the rule's waits.
    private func baseOfForcedFailure(_ planned: Reply?) -> Reply {
        guard var base = planned, let failure = forcing?.forced.failure else { return Reply(StubResponse()) }
        let custom: CustomFailure? = files.customFailures.first { $0.name == failure.name }
        let builtIn: StubFailure? = custom == nil ? failure : custom?.response.failure
        guard custom?.replacesAnswer != true, builtIn?.damagesBody != false else { return Reply(StubResponse()) }
        (base.delay, base.bandwidth) = (.zero, nil)
        // Under an error status, a client would fail without ever looking at the content.
        if builtIn?.isContentRow == true, base.status >= 300 { base.status = 200 }
        return base
    }

    private func missReply(_ miss: StubMiss, to request: HTTPRequest) -> Reply {
        let body: JSON = .object([
            "error": .string(miss.reason), "method": .string(request.method), "host": .string(request.host),
            "target": .string(request.target), "nearest": miss.nearestJSON,
        ])
        return Reply(
            .json(
                body.text, status: files.missStatus, headers: ["Stubd-Miss": "1", "X-Content-Type-Options": "nosniff"]))
    }

    private static func noSuchRule(_ id: String) -> StubError {
        StubError(.notFound, "there is no rule \(id.quoted); listing the rules shows their ids")
    }
}
#endif
