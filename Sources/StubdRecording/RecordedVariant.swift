import StubdCore

/// The requests to an endpoint that have the same query and body, and the responses that they got. It becomes one rule.
struct RecordedVariant: Sendable {
    /// The only headers that count when responses are compared. Most others, such as a request id, change every time.
    private static let significantHeaders: [String] = ["Location", "Set-Cookie", "Link", "Retry-After"]

    private let request: StubMatcher
    private let body: StubMatcher
    private(set) var responses: [StubResponse]
    /// How often the last response has come again. A sequence repeats its last response anyway, so the repeats are
    /// added only once a different response follows: A, A is written as A, and A, A, B is written in full.
    private var pendingRepeats: Int = 0

    // A file is written again and again as it grows, so the text of each piece of it is made only once.
    private var requestTextByUseOfBody: [Bool: [UInt8]] = [:]
    private var responsesText: [UInt8] = []
    private var responsesInText: Int = 0

    init(request: StubMatcher, body: StubMatcher, response: StubResponse) {
        self.request = request
        self.body = body
        responses = [response]
    }

    /// Returns whether the rule has changed.
    mutating func add(_ response: StubResponse) -> Bool {
        let last = responses[responses.count - 1]
        if Self.areAlike(last, response) {
            pendingRepeats += 1
            return false
        }

        responses += Array(repeating: last, count: pendingRepeats) + [response]
        pendingRepeats = 0
        return true
    }

    func rule(withBody: Bool) -> StubRule { StubRule(request: matcher(withBody: withBody), responses: responses) }

    /// The rule as an item of a rule file's list.
    mutating func text(withBody: Bool) throws(StubError) -> [UInt8] {
        if requestTextByUseOfBody[withBody] == nil {
            requestTextByUseOfBody[withBody] = Self.laidOut(try matcher(withBody: withBody).encoded(), depth: 3)
        }
        for response in responses.dropFirst(responsesInText) {
            let text = Self.laidOut(try response.encoded(), depth: 4)
            responsesText += (responsesInText == 0 ? "\n        " : ",\n        ").bytes + text
            responsesInText += 1
        }

        var text = "    {\n      \"request\": ".bytes
        text += requestTextByUseOfBody[withBody] ?? []
        text += ",\n      \"responses\": [".utf8
        text += responsesText
        text += "\n      ]\n    }".utf8
        return text
    }

    private func matcher(withBody: Bool) -> StubMatcher { withBody ? request && body : request }

    private static func laidOut(_ json: JSON, depth: Int) -> [UInt8] {
        let lines = json.laidOut.bytes.split(separator: ASCII.lineFeed)
        let lineBreak = "\n" + String(repeating: "  ", count: depth)
        return Array(lines.joined(separator: lineBreak.utf8))
    }

    private static func areAlike(_ first: StubResponse, _ second: StubResponse) -> Bool {
        // The timing of a stream differs each time too.
        let areStreams = first.body.stream != nil && second.body.stream != nil
        let haveSameBody = areStreams ? first.body.content == second.body.content : first.body == second.body
        guard first.status == second.status, haveSameBody else { return false }
        return significantHeaders.allSatisfy { first.headers.values(of: $0) == second.headers.values(of: $0) }
    }
}
