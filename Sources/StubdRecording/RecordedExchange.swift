import StubdCore
import StubdEngine
import StubdFormats

/// One request to an upstream and its answer, in the form in which they go into a rule.
///
/// It can be redacted again once more secrets are known.
struct RecordedExchange: Sendable {
    private var request: SavedRequest
    /// The request with its matchers. Its answer is not used, since the path of the fixture may still change.
    private(set) var saved: SavedExchange
    /// Its body is empty if that is in a fixture.
    var response: StubResponse
    /// The index in `RecordedFixtures` of the response's body.
    var fixture: Int?
    /// The names of the secrets that were taken out of the rule.
    private(set) var redactedNames: Set<String>
    private let requestSize: Int

    init(
        _ original: SavedRequest, size: Int, response: StubResponse, redactor: Redactor, settings: ReplaySettings,
        origins: TokenOrigins
    ) {
        request = redactor.redacted(original)
        request.digestUploads(secretMark: Redactor.mark)
        requestSize = size
        self.response = response
        saved = SavedExchange(request, answer: StubResponse(), settings: settings, origins: origins)
        redactedNames = redactor.redactedNames
    }

    /// What the files of its endpoint are called, such as `get-users-1`.
    var fileName: String { RuleExport.name(for: saved.endpoint) }

    /// About how many bytes `redactAgain` goes through.
    var size: Int { requestSize + response.headers.byteCount + response.body.size }

    mutating func redactAgain(with redactor: Redactor, settings: ReplaySettings, origins: TokenOrigins) {
        request = redactor.redacted(request)
        saved = SavedExchange(request, answer: StubResponse(), settings: settings, origins: origins)

        response.headers = redactor.redacted(response.headers)
        let type = response.headers["Content-Type"]
        response.changeContent { redactor.redacted($0, type: type) }
        redactedNames.formUnion(redactor.redactedNames)
    }
}

extension SavedRequest {
    /// - Parameter sentAt: In seconds since 1970.
    init(_ call: UpstreamCall, sentAt: Double, context: WorkContext) {
        let request = call.request
        let bytes = request.unpackedBody(context: context)
        // A body that is still compressed cannot be searched for secrets, so none of it is kept.
        let isPacked = request.headers["Content-Encoding"] != nil && bytes == request.body && !bytes.isEmpty
        let body = isPacked ? .unknown : Body(bytes, type: request.headers["Content-Type"], context: context)

        self.init(request, url: URLParts(request.target), body: body, sentAt: sentAt, context: context)
        endpoint.hosts = Self.host(of: call).map { [.equals($0)] } ?? []
    }

    /// The host that the rule asks for, or nil for any.
    private static func host(of call: UpstreamCall) -> String? {
        guard call.request.isAddressedLocally else { return call.request.host }
        // With the upstream `https://api.test/v1`, the app's `/users` is that host's `/v1/users`. The rule has the
        // app's path, so it must not name the host.
        return call.upstream.basePath.isEmpty ? call.upstream.host : nil
    }
}
