import StubdCore

/// The rules of one sandbox: those of the files and those added at run time, with their hit counts and named states.
///
/// All sandboxes share the rules of the files. Everything else here is private to one sandbox.
package struct SandboxRules: Sendable {
    package private(set) var files: RuleSet
    /// The config's failures, and any that a reload removed from the config, since an added rule may still name one.
    private(set) var failures: FailureDefinitions
    /// The value of each named state, which rules can require and set.
    package private(set) var state: [String: String] = [:]

    /// The ids of the files' rules that WireMock's admin API has removed. They come back with a reset.
    package var hiddenRuleIDs: Set<String>?

    private var added: RuleIndex = RuleIndex()
    /// The number of the newest batch. The rules of one call to `add` make one batch.
    private var lastBatch: Int = 0
    /// The number in the id of the newest added rule. Ids are never reused, so that a late request to remove a rule
    /// cannot remove a newer one.
    private var lastRuleNumber: Int = 0
    /// How many requests each rule has answered, which is also its position in its sequence of responses.
    private var hitCounts: HitCounts = HitCounts()

    init(files: RuleSet) {
        self.files = files
        failures = files.failures
    }

    // MARK: Looking up rules

    var context: WorkContext { files.context }

    /// The added rules and then those of the files, which is the order in which they win.
    var indexes: [RuleIndex] { [added, files.index] }

    /// The added rules, newest batch first, and then those of the files.
    package var listed: [StubListedRule] {
        let rules = added.rules.sorted { $0.batch > $1.batch } + files.index.rules
        return rules.map { StubListedRule(id: $0.id, rule: $0.source, hits: hitCounts[$0]) }
    }

    func rule(named id: String) -> CompiledRule? {
        added.rules.first { $0.id == id } ?? files.rule(named: id)
    }

    func requireRule(_ id: String) throws(StubError) {
        if rule(named: id) == nil {
            throw StubError(.notFound, "there is no rule \(id.quoted); listing the rules shows their ids")
        }
    }

    /// Throws unless a rule uses the gate. A mistyped name would otherwise leave a request held with no explanation.
    func requireGate(_ name: String) throws(StubError) {
        if indexes.contains(where: { $0.gates.contains(name) }) { return }

        let knownGates = indexes.flatMap(\.gates).sorted()
        let advice = Spelling.advice(for: name, in: knownGates, otherwise: "first add a rule whose response has it")
        throw StubError(.notFound, "no rule has the gate \(name.quoted); \(advice)")
    }

    // MARK: Answering a request

    func view(of request: HTTPRequest) -> RequestView {
        // A request to this machine names no service, so it may match the rules of any host. But if a rule names the
        // request's IP address, that address is a host like any other.
        let matchesAnyHost =
            request.isAddressedLocally
            && !added.hasRule(forAddress: request.host)
            && !files.index.hasRule(forAddress: request.host)
        let view = RequestView(request, matchesAnyHost: matchesAnyHost, state: state, context: context)
        view.hiddenRuleIDs = hiddenRuleIDs
        return view
    }

    func selection(for view: RequestView) -> Selection { Selection(for: view, added: added, files: files) }

    /// The response that the rule gives next. The last response of a sequence repeats.
    func nextResponse(of rule: CompiledRule) -> CompiledResponse {
        if rule.responses.count == 1 {
            return rule.responses[0]
        }
        return rule.responses[min(hitCounts[rule], rule.responses.count - 1)]
    }

    /// The random numbers for the rule's next answer. Each answer of each rule has its own seed, so requests to other
    /// rules do not change the numbers.
    func random(for rule: CompiledRule) -> SeededRandom {
        SeededRandom(files.seed, rule.batch, rule.order, hitCounts[rule])
    }

    /// Counts one answer of the rule, which moves its sequence on, and sets the states that the rule sets.
    mutating func advance(_ rule: CompiledRule) {
        hitCounts.add(1, to: rule)
        if rule.setsState {
            changeState(rule.source.newState)
        }
    }

    // MARK: Changing rules and states

    package mutating func changeState(_ changes: StateChanges) {
        for (name, value) in changes {
            state[name] = value
        }
    }

    package mutating func clearState() {
        state = [:]
    }

    /// Adds one batch of rules, and returns their ids. If one of them is invalid, none is added.
    /// - Parameters:
    ///   - rules: The rules.
    ///   - limit: How many added rules there may be in all.
    ///   - amongFiles: Whether they compete with the rules of the files, as if they stood after those.
    package mutating func add(_ rules: [StubRule], limit: Int = .max, amongFiles: Bool = false) throws(StubError)
        -> [String]
    {
        let newCount = added.rules.count + rules.count
        guard newCount <= limit else {
            throw StubError(
                .invalidInput,
                "this would make \(newCount) added rules, and the limit is \(limit); "
                    + "remove some, or raise limits.rules in the config")
        }

        var cache = ResponseCache()
        let compiled = try rules.enumerated().map { (order, rule) throws(StubError) in
            try CompiledRule(
                rule, id: "added-\(lastRuleNumber + order + 1)", batch: lastBatch + 1, order: order,
                ranksWithFiles: amongFiles, context: context,
                cache: &cache)
        }
        lastBatch += 1
        lastRuleNumber += rules.count

        // Copy on write: `RuleIndex` is a class, so a copy of this `SandboxRules` may share the same index.
        if !isKnownUniquelyReferenced(&added) {
            added = RuleIndex(added.rules)
        }
        for rule in compiled {
            added.insert(rule)
        }
        return compiled.map(\.id)
    }

    /// Removes one added rule, or all of them if `id` is nil.
    package mutating func remove(_ id: String?) throws(StubError) {
        if let id, !addedIDs.contains(id) {
            try requireRule(id)
            throw StubError(.invalidInput, "\(id.quoted) comes from a file; edit the file, or add a rule over it")
        }
        removeAdded(id.map { [$0] } ?? addedIDs)
    }

    /// Gives added rules new content. Each keeps its id, and its place among the others.
    package mutating func replaceAdded(with rulesByID: [String: StubRule]) throws(StubError) {
        var cache = ResponseCache()
        let rules = try added.rules.map { (old) throws(StubError) in
            guard let rule = rulesByID[old.id] else { return old }
            return try CompiledRule(
                rule, id: old.id, batch: old.batch, order: old.order, ranksWithFiles: old.ranksWithFiles,
                context: context, cache: &cache)
        }

        for old in added.rules where rulesByID[old.id] != nil {
            hitCounts.forget(addedRule: old)
        }
        added = RuleIndex(rules)
    }

    package var addedIDs: Set<String> { Set(added.rules.map(\.id)) }

    package mutating func removeAdded(_ ids: Set<String>) {
        for rule in added.rules where ids.contains(rule.id) {
            hitCounts.forget(addedRule: rule)
        }
        added = RuleIndex(added.rules.filter { !ids.contains($0.id) })
    }

    /// Switches to the rules of the reloaded files. A rule that has not changed keeps its position in its sequence.
    mutating func replaceFiles(_ reload: ReloadMapping) {
        // A sandbox that was made during the reload has the new rules already.
        if files !== reload.files {
            hitCounts.carryOver(from: files, through: reload)
            hiddenRuleIDs = hiddenRuleIDs.map { Set($0.compactMap(reload.newID(ofRule:))) }
        }
        files = reload.files

        let removedFailures = failures.custom.filter { old in !files.customFailures.contains { $0.name == old.name } }
        failures = files.failures
        failures.custom += removedFailures
    }

    mutating func reset() {
        added = RuleIndex()
        hiddenRuleIDs = nil
        hitCounts = HitCounts()
        state = [:]
    }
}
