import StubdCore

extension RuleSet {
    /// The id of the rule that would answer the request in a new sandbox, or nil for a miss.
    package func idOfRule(answering request: HTTPRequest) -> String? {
        let rules = SandboxRules(files: self)
        return rules.selection(for: rules.view(of: request)).rule?.id
    }
}
