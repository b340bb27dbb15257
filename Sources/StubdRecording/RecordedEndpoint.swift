import StubdCore
import StubdFormats

/// What has been recorded for one method, host and path.
///
/// Its rules are divided into parts, each of which is one file. So an exchange costs the same however many came before.
struct RecordedEndpoint: Sendable {
    private static let rulesPerPart: Int = 100

    private(set) var matchers: EndpointMatchers
    private var variants: [RecordedVariant] = []
    private var indexByMatcher: [StubMatcher: Int] = [:]

    init(settings: ReplaySettings, origins: TokenOrigins) {
        matchers = EndpointMatchers(settings: settings, origins: origins)
    }

    var partCount: Int { (variants.count + Self.rulesPerPart - 1) / Self.rulesPerPart }

    /// Returns the part that has the exchange's rule, and whether that part or every part has changed.
    mutating func add(_ exchange: SavedExchange) -> (part: Int, hasChanged: Bool, haveAllChanged: Bool) {
        let haveAllChanged = matchers.add(exchange)
        let last = matchers.exchanges.count - 1
        if haveAllChanged {
            variants = []
            indexByMatcher = [:]
            for index in 0..<last { _ = addToRule(exchangeAt: index) }
        }

        let (variant, hasChanged) = addToRule(exchangeAt: last)
        return (variant / Self.rulesPerPart, hasChanged, haveAllChanged)
    }

    private mutating func addToRule(exchangeAt index: Int) -> (variant: Int, hasChanged: Bool) {
        let matcher = matchers.matchers[index]
        let response = matchers.exchanges[index].answer
        if let variant = indexByMatcher[matcher] { return (variant, variants[variant].add(response)) }

        indexByMatcher[matcher] = variants.count
        variants.append(RecordedVariant(request: matcher, response: response))
        return (variants.count - 1, true)
    }

    /// The content of a part's rule file.
    mutating func text(ofPart part: Int) throws(StubError) -> [UInt8] {
        let indices = variants.indices.dropFirst(part * Self.rulesPerPart).prefix(Self.rulesPerPart)
        if variants[indices].isQuickToLayOut {
            return try RuleExport.ruleFile(variants[indices].map(\.rule))
        }

        var rules: [[UInt8]] = []
        for index in indices {
            rules.append(try variants[index].text())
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
