import StubdCore

/// One request to an upstream and its answer, in the form in which they go into a rule.
///
/// It keeps the request as it came, so that the rule can be made again once more secrets are known.
struct RecordedExchange: Sendable {
    private var request: HTTPRequest
    /// The host that the rule asks for, or nil for any.
    private let host: String?
    /// Matches the method, the host, the path and the query.
    private(set) var matcher: StubMatcher = .any
    private(set) var bodyMatcher: StubMatcher = .any
    /// Its body is empty if that is in a fixture.
    var response: StubResponse
    /// The index in `RecordedFixtures` of the response's body.
    var fixture: Int?
    /// The names of the secrets that were taken out of the rule.
    private(set) var redactedNames: Set<String> = []

    init(_ call: UpstreamCall, response: StubResponse, redactor: Redactor) {
        request = call.request
        host = Self.host(of: call)
        self.response = response
        bodyMatcher = redactor.matcher(ofBody: request)
        // No rule will hold such a body, which is often a large upload.
        if bodyMatcher == .any { request.body = [] }
        finishRedacting(with: redactor)
    }

    /// What the files of its endpoint are called, such as `get-users-1`.
    var fileName: String { RuleExport.name(for: matcher) }

    /// About how many bytes `redactAgain` goes through.
    var size: Int { request.byteCount + response.headers.byteCount + response.body.size }

    mutating func redactAgain(with redactor: Redactor) {
        if bodyMatcher != .any { bodyMatcher = redactor.matcher(ofBody: request) }
        response.headers = redactor.redacted(response.headers)

        let type = response.headers["Content-Type"]
        response.changeContent { redactor.redacted($0, type: type) }
        finishRedacting(with: redactor)
    }

    /// Makes `matcher`, and notes all that the redactor has taken out.
    private mutating func finishRedacting(with redactor: Redactor) {
        matcher = redactor.matcher(for: request)
        matcher.hosts = host.map { [.equals($0)] } ?? []
        redactedNames.formUnion(redactor.redactedNames)
    }

    private static func host(of call: UpstreamCall) -> String? {
        guard call.request.isAddressedLocally else { return call.request.host }
        // With the upstream `https://api.test/v1`, the app's `/users` is that host's `/v1/users`. The rule has the
        // app's path, so it must not name the host.
        return call.upstream.basePath.isEmpty ? call.upstream.host : nil
    }
}
