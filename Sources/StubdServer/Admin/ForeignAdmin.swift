import StubdCore
import StubdEngine
import StubdFormats

/// Another tool's admin API, served on the main port behind the same guard as stubd's own.
package protocol ForeignAdmin: Sendable {
    /// The path under which it lies, such as `/__admin`. It must start with `/_`.
    var root: String { get }

    /// The request as the guard is to see it.
    func normalized(_ request: HTTPRequest) -> HTTPRequest

    /// Answers a request that has passed the guard. It may block.
    func answer(_ request: HTTPRequest) -> Reply
}

/// What a `ForeignAdmin` needs of the main port's sandbox.
extension StubServer {
    package var daemonSetup: Setup { files.daemonSetup }

    /// When the main sandbox was made, in milliseconds since 1970.
    package var startTime: Int { main.start }

    package var ruleLimit: Int { config.limits.rules }

    package func withMainResponder<Value, Failure>(_ body: (inout Responder) throws(Failure) -> Value) throws(Failure)
        -> Value
    {
        try main.withResponder(body)
    }
}
