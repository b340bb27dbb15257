import StubdCore

/// What has been recorded for one method, host and path.
///
/// Its rules are divided into parts, each of which is one file. So an exchange costs the same however many came before.
struct RecordedEndpoint: Sendable {
    private struct VariantKey: Hashable {
        let request: StubMatcher
        let body: StubMatcher
    }

    private static let rulesPerPart: Int = 100

    private var variants: [RecordedVariant] = []
    private var indexByKey: [VariantKey: Int] = [:]
    private var requests: Set<StubMatcher> = []

    /// A request's body often holds a time or an id, so the rules match on bodies only if two requests differ in
    /// nothing else. Every rule then does, or a rule with a body would beat one with a longer query.
    private var needsBodies: Bool { requests.count < variants.count }

    /// Returns the part that has the request's rule, and the parts whose rules have changed.
    mutating func add(_ response: StubResponse, request: StubMatcher, body: StubMatcher) -> (part: Int, changed: [Int])
    {
        let key = VariantKey(request: request, body: body)
        if let index = indexByKey[key] {
            let part = index / Self.rulesPerPart
            return (part, changed: variants[index].add(response) ? [part] : [])
        }

        let neededBodies = needsBodies
        let part = variants.count / Self.rulesPerPart
        indexByKey[key] = variants.count
        requests.insert(request)
        variants.append(RecordedVariant(request: request, body: body, response: response))
        return (part, changed: needsBodies == neededBodies ? [part] : Array(0...part))
    }

    /// The content of a part's rule file.
    mutating func text(ofPart part: Int) throws(StubError) -> [UInt8] {
        let indices = variants.indices.dropFirst(part * Self.rulesPerPart).prefix(Self.rulesPerPart)
        let withBodies = needsBodies
        if variants[indices].isQuickToLayOut {
            return try RuleExport.ruleFile(variants[indices].map { $0.rule(withBody: withBodies) })
        }

        var rules: [[UInt8]] = []
        for index in indices {
            rules.append(try variants[index].text(withBody: withBodies))
        }
        return "{\n  \"version\": 1,\n  \"rules\": [\n".bytes + rules.joined(separator: ",\n".utf8) + "\n  ]\n}\n".bytes
    }
}

extension ArraySlice<RecordedVariant> {
    /// Whether laying all of them out afresh takes little time. That gives the shortest file.
    fileprivate var isQuickToLayOut: Bool {
        let mostResponses = 10
        guard reduce(0, { $0 + $1.responses.count }) <= mostResponses else { return false }
        return allSatisfy { variant in variant.responses.dropLast().allSatisfy { $0.body.stream == nil } }
    }
}
