#if os(Linux) || os(macOS)
import StubdCore

/// What the files say: their rules, and the parts of the config that shape answers. Sandboxes share it.
package struct RuleSet: Sendable {
    let index: RuleIndex
    package let customFailures: [CustomFailure]
    package let missStatus: Int
    package private(set) var needsForwarding: Bool = false

    /// - Parameter rules: In file order, each with the id by which logs and the journal name it.
    package init(rules: [(id: String, rule: StubRule)], customFailures: [CustomFailure] = [], missStatus: Int = 404)
        throws(StubError)
    {
        index = RuleIndex(
            try rules.enumerated().map { (order, item) throws(StubError) in
                try CompiledRule(item.rule, id: item.id, batch: 0, order: order)
            })
        self.customFailures = customFailures
        self.missStatus = missStatus
        needsForwarding =
            rules.contains(where: \.rule.needsForwarding) || customFailures.contains(where: \.response.needsForwarding)
    }

    package init() { (index, customFailures, missStatus) = (RuleIndex(), [], 404) }

    package var ruleCount: Int { index.rules.count }
}
#endif
