import StubdCore

/// What has been recorded for one method, host and path. It becomes one rule file.
struct RecordedEndpoint: Sendable {
    /// The requests that have the same query and body, and the responses that they got.
    private struct Variant {
        let request: StubMatcher
        let body: StubMatcher
        var responses: [StubResponse]
        /// How often the last response has come again. A sequence repeats its last response anyway, so the repeats are
        /// added only once a different response follows: A, A is written as A, and A, A, B is written in full.
        var pendingRepeats: Int = 0
    }

    /// The only headers that count when responses are compared. Most others, such as a request id, change every time.
    private static let significantHeaders: [String] = ["Location", "Set-Cookie", "Link", "Retry-After"]

    /// The path of the rule file, without its suffix.
    let stem: String
    /// The key is a hash of the content and its type, so that bodies need not stay in memory.
    var fixturePathByHash: [Int: String] = [:]
    private var variants: [Variant] = []

    init(stem: String) { self.stem = stem }

    var isEmpty: Bool { variants.isEmpty }

    /// A request's body often holds a time or an id, so the rules match on bodies only if two requests differ in
    /// nothing else. Every rule then does, or a rule with a body would beat one with a longer query.
    var rules: [StubRule] {
        let needsBodies = Set(variants.map(\.request)).count < variants.count
        return variants.map { variant in
            let request = needsBodies ? variant.request && variant.body : variant.request
            return StubRule(request: request, responses: variant.responses)
        }
    }

    /// Returns whether the rules have changed.
    mutating func add(_ response: StubResponse, request: StubMatcher, body: StubMatcher) -> Bool {
        guard let index = variants.firstIndex(where: { $0.request == request && $0.body == body }),
            let last = variants[index].responses.last
        else {
            variants.append(Variant(request: request, body: body, responses: [response]))
            return true
        }

        if Self.areAlike(last, response) {
            variants[index].pendingRepeats += 1
            return false
        }
        let repeats = Array(repeating: last, count: variants[index].pendingRepeats)
        variants[index].responses += repeats + [response]
        variants[index].pendingRepeats = 0
        return true
    }

    private static func areAlike(_ first: StubResponse, _ second: StubResponse) -> Bool {
        // The timing of a stream differs each time too.
        let areStreams = first.body.stream != nil && second.body.stream != nil
        let haveSameBody = areStreams ? first.body.content == second.body.content : first.body == second.body
        guard first.status == second.status, haveSameBody else { return false }
        return significantHeaders.allSatisfy { first.headers.values(of: $0) == second.headers.values(of: $0) }
    }
}
