import StubdCore
import StubdEngine

/// How saved requests, from a recording or a HAR, become the matchers of rules.
package struct ReplaySettings: Sendable {
    let hints: OperationHints
    /// The names that it keeps are never left out of a rule.
    let secrets: SecretNames
    package let context: WorkContext
    /// The text that stands where a secret was taken out, or nil if none was.
    let secretMark: String?
    /// Whether a body counts even if all requests to its endpoint have the same. That suits a recording, which is
    /// replayed to the client that made it. A HAR mostly comes from another client, such as a browser.
    let matchesOnlyBody: Bool

    package init(
        hints: OperationHints, secrets: SecretNames, context: WorkContext, secretMark: String?, matchesOnlyBody: Bool
    ) {
        self.hints = hints
        self.secrets = secrets
        self.context = context
        self.secretMark = secretMark
        self.matchesOnlyBody = matchesOnlyBody
    }
}
