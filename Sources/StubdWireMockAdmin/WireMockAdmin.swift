import StubdCore
import StubdEngine
import StubdFormats
import StubdServer

/// WireMock's admin API (https://wiremock.org/docs/standalone/admin-api-reference/), over the main port's sandbox.
///
/// A mapping is a rule, a scenario is a state, and the requests are those of the journal.
package final class WireMockAdmin: ForeignAdmin {
    package let root: String = "/__admin"
    private let server: StubServer
    /// Its lock also puts the calls in a row, since one call is several steps.
    private let state: Locked<AdminState> = Locked(AdminState())

    package init(_ server: StubServer) { self.server = server }

    /// WireMock 2's Java client sends its JSON as `text/plain`. A web page cannot pass itself off as that client,
    /// since a browser asks first before it sends a `User-Agent` of the page's own.
    package func normalized(_ request: HTTPRequest) -> HTTPRequest {
        guard request.headers["User-Agent"]?.hasPrefix("Apache-HttpClient/") == true else { return request }

        var normalized = request
        normalized.headers["Content-Type"] = MediaType.json
        return normalized
    }

    package func answer(_ request: HTTPRequest) -> Reply {
        let segments = request.path.split(separator: "/").dropFirst().map {
            PercentEncoding.decode(ArraySlice($0.utf8)).lossyText
        }
        do {
            return try state.withLock { (state) throws(StubError) in
                var call = AdminCall(request: request, server: server, state: state)
                defer { state = call.state }
                return try call.route(request.method == "HEAD" ? "GET" : request.method, segments)
            }
        } catch {
            // WireMock's clients expect 422 for bad input.
            return Self.errorReply(error.kind == .invalidInput ? 422 : error.kind.status, error.description)
        }
    }

    static func errorReply(_ status: Int, _ message: String) -> Reply {
        .json(.object(["errors": .array([.object(["code": .int(10), "title": .string(message)])])]), status: status)
    }
}

/// What WireMock's API knows and the sandbox does not.
struct AdminState {
    /// The mappings that were added, oldest first.
    var added: [Mapping] = []
    /// The mappings that were removed, as long as the journal has a request that they answered.
    var retired: [Mapping] = []
    /// The responder's generation when the rest was noted. A reset through stubd's own API starts a new one.
    var generation: Int = 0
    /// The journal's entries up to this number count as removed, and so do those in `removedRequests`.
    var lastClearedRequest: Int = 0
    var removedRequests: Set<Int> = []
}
