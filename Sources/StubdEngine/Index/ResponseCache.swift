import StubdCore

/// Compiles the responses of a set of rules, so that rules with the same responses share one compiled copy.
///
/// Thousands of rules may serve the same file (a fixture) as their body. A copy for each rule would take memory, and
/// push other data out of the processor's cache.
struct ResponseCache {
    /// A cheap summary of a response. Hashing the whole response would read a large fixture once for each rule.
    private struct Summary: Hashable {
        let outline: String
        let bodySize: Int
    }

    private struct Entry {
        let responses: [StubResponse]
        let compiled: [CompiledResponse]
    }

    private var entries: [[Summary]: Entry] = [:]

    mutating func compileResponses(of rule: StubRule, context: WorkContext) throws(StubError) -> [CompiledResponse] {
        let key = rule.responses.map { Summary(outline: $0.outline, bodySize: $0.body.size) }
        if let entry = entries[key], Self.areIdentical(entry.responses, rule.responses) {
            return entry.compiled
        }

        let compiled = try rule.responses.map { (response) throws(StubError) in
            try CompiledResponse(response, paths: rule.request.paths, context: context)
        }
        // A template reads the parameters of its own rule's path, so it cannot be shared. A WebSocket is not either,
        // since `areIdentical` does not compare its conditions byte by byte.
        if rule.responses.allSatisfy({ $0.templating == nil && !$0.body.isWebSocket }) {
            entries[key] = Entry(responses: rule.responses, compiled: compiled)
        }
        return compiled
    }

    /// Whether the responses are equal and also send the same bytes.
    ///
    /// `==` is not enough, because Swift compares strings by Unicode canonical equivalence
    /// (https://www.unicode.org/reports/tr15/). Under `==`, "é" equals "e" followed by a combining accent.
    private static func areIdentical(_ first: [StubResponse], _ second: [StubResponse]) -> Bool {
        guard first == second else { return false }
        return zip(first, second).allSatisfy { left, right in
            left.body.content == right.body.content
                && left.headers.elementsEqual(right.headers) { $0.value.bytes == $1.value.bytes }
        }
    }
}
