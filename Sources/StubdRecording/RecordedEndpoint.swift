import StubdCore
import StubdFormats

/// What has been recorded for one method, host and path.
///
/// Its rules are divided into parts, each of which is one file. So an exchange costs the same however many came before.
struct RecordedEndpoint: Sendable {
    private static let rulesPerPart: Int = 100

    private(set) var matchers: EndpointMatchers
    /// Nil where a rule has been split up and no other has taken its place.
    private var variants: [RecordedVariant?] = []
    private var indexByMatcher: [StubMatcher: Int] = [:]

    init(settings: ReplaySettings, origins: TokenOrigins) {
        matchers = EndpointMatchers(settings: settings, origins: origins)
    }

    var partCount: Int { (variants.count + Self.rulesPerPart - 1) / Self.rulesPerPart }

    /// Returns the part that has the exchange's rule, and the parts that have changed.
    mutating func add(_ exchange: SavedExchange) -> (part: Int, changedParts: Set<Int>) {
        let regrouped = matchers.add(exchange)
        let last = matchers.exchanges.count - 1

        var freeIndices = regrouped.compactMap { indexByMatcher.removeValue(forKey: $0) }.sorted(by: >)
        for index in freeIndices { variants[index] = nil }
        var changedIndices = freeIndices

        for exchangeIndex in Set(regrouped.flatMap(matchers.indices) + [last]).sorted() {
            let matcher = matchers.matchers[exchangeIndex]
            let response = matchers.exchanges[exchangeIndex].answer
            if let index = indexByMatcher[matcher] {
                if variants[index]?.add(response) == true { changedIndices.append(index) }
                continue
            }

            let index = freeIndices.popLast() ?? variants.count
            if index == variants.count { variants.append(nil) }
            variants[index] = RecordedVariant(request: matcher, response: response)
            indexByMatcher[matcher] = index
            changedIndices.append(index)
        }

        let ownIndex = indexByMatcher[matchers.matchers[last]] ?? 0
        return (ownIndex / Self.rulesPerPart, Set(changedIndices.map { $0 / Self.rulesPerPart }))
    }

    /// The content of a part's rule file.
    mutating func text(ofPart part: Int) throws(StubError) -> [UInt8] {
        let indices = variants.indices.dropFirst(part * Self.rulesPerPart).prefix(Self.rulesPerPart)
        if variants[indices].compactMap(\.self).isQuickToLayOut {
            return try RuleExport.ruleFile(variants[indices].compactMap { $0?.rule })
        }

        var rules: [[UInt8]] = []
        for index in indices {
            if let text = try variants[index]?.text() { rules.append(text) }
        }
        return "{\n  \"version\": 1,\n  \"rules\": [\n".bytes + rules.joined(separator: ",\n".utf8) + "\n  ]\n}\n".bytes
    }
}

extension [RecordedVariant] {
    /// Whether laying all of them out afresh takes little time. That gives the shortest file.
    fileprivate var isQuickToLayOut: Bool {
        let mostResponses = 10
        guard reduce(0, { $0 + $1.responses.count }) <= mostResponses else { return false }
        return allSatisfy { variant in variant.responses.dropLast().allSatisfy { $0.body.stream == nil } }
    }
}
