import StubdCore

/// A matcher that is tried on requests outside of any rule.
package struct RequestFilter {
    private let pattern: RequestPattern
    private let rules: SandboxRules

    package init(_ matcher: StubMatcher, in rules: SandboxRules) throws(StubError) {
        pattern = try RequestPattern(matcher, context: rules.context)
        self.rules = rules
    }

    package func matches(_ request: HTTPRequest) -> Bool { pattern.matchesAsSent(rules.view(of: request)) }

    /// The share of its conditions that the request does not meet, from 0 to 1.
    package func distance(to request: HTTPRequest) -> Double {
        Double(pattern.differences(from: rules.view(of: request)).count) / Double(max(1, pattern.conditions.count))
    }
}
