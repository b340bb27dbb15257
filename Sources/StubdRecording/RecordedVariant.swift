import StubdCore
import StubdFormats

/// The requests to an endpoint that have the same matcher, and the responses that they got. It becomes one rule.
struct RecordedVariant: Sendable {
    /// A response that differs from the last one only in these is still a new step of the sequence.
    private static let significantHeaders: [String] = ["Set-Cookie", "Link", "Retry-After"]

    private let request: StubMatcher
    private(set) var responses: [StubResponse]
    /// How often the last response has come again. A sequence repeats its last response anyway, so the repeats are
    /// added only once a different response follows: A, A is written as A, and A, A, B is written in full.
    private var pendingRepeats: Int = 0

    // A file is written again and again as it grows, so the text of each piece of it is made only once.
    private var requestText: [UInt8] = []
    private var responsesText: [UInt8] = []
    private var responsesInText: Int = 0

    init(request: StubMatcher, response: StubResponse) {
        self.request = request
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

    var rule: StubRule { StubRule(request: request, responses: responses) }

    /// The rule as an item of a rule file's list.
    mutating func text() throws(StubError) -> [UInt8] {
        if requestText.isEmpty {
            requestText = Self.laidOut(try request.encoded(), depth: 3)
        }
        for response in responses.dropFirst(responsesInText) {
            let text = Self.laidOut(try response.encoded(), depth: 4)
            responsesText += (responsesInText == 0 ? "\n        " : ",\n        ").bytes + text
            responsesInText += 1
        }

        var text = "    {\n      \"request\": ".bytes
        text += requestText
        text += ",\n      \"responses\": [".utf8
        text += responsesText
        text += "\n      ]\n    }".utf8
        return text
    }

    private static func laidOut(_ json: JSON, depth: Int) -> [UInt8] {
        let lines = json.laidOut.bytes.split(separator: ASCII.lineFeed)
        let lineBreak = "\n" + String(repeating: "  ", count: depth)
        return Array(lines.joined(separator: lineBreak.utf8))
    }

    private static func areAlike(_ first: StubResponse, _ second: StubResponse) -> Bool {
        guard first.saysTheSame(as: second) else { return false }
        return significantHeaders.allSatisfy { first.headers.values(of: $0) == second.headers.values(of: $0) }
    }
}
