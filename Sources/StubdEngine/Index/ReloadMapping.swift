import StubdCore

/// Maps the rules of the files from before a reload to those after it.
///
/// A rule's id holds its file and line number, so any edit can change the id. An old rule is therefore paired with the
/// new rule that has the same matcher and required states. Rules that are equal in both are paired in file order.
package struct ReloadMapping: Sendable {
    /// Everything that decides which requests a rule matches.
    private struct MatchKey: Hashable {
        let matcher: StubMatcher
        let requiredState: [String: [String?]]

        init(_ rule: CompiledRule) {
            matcher = rule.source.request
            requiredState = rule.source.requiredState
        }
    }

    private struct RulePair {
        let old: CompiledRule
        /// Nil if the rule is gone.
        let new: CompiledRule?
    }

    /// The rules after the reload.
    let files: RuleSet
    private var pairsByOldIdentity: [ObjectIdentifier: RulePair] = [:]
    private var pairsByOldID: [String: RulePair] = [:]

    package init(from old: RuleSet, to files: RuleSet) {
        self.files = files

        // Each group is in reverse order, so that `popLast` takes its rules in file order.
        var unpaired = Dictionary(grouping: files.index.rules.reversed(), by: MatchKey.init)
        for rule in old.index.rules {
            let pair = RulePair(old: rule, new: unpaired[MatchKey(rule)]?.popLast())
            pairsByOldIdentity[ObjectIdentifier(rule)] = pair
            pairsByOldID[rule.id] = pair
        }
    }

    /// The id of a rule after the reload, or nil if the rule is gone. A rule that was added at run time keeps its id.
    func newID(ofRule oldID: String) -> String? {
        guard let pair = pairsByOldID[oldID] else { return oldID }
        return pair.new?.id
    }

    /// A rule of the files as it is after the reload. Nil if the rule is gone or its responses have changed.
    func newVersion(ofUnchangedRule old: CompiledRule) -> CompiledRule? {
        guard let new = pairsByOldIdentity[ObjectIdentifier(old)]?.new else { return nil }
        return new.source.responses == old.source.responses ? new : nil
    }
}
