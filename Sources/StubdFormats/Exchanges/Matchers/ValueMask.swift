import StubdCore

/// Makes the conditions for the values of one saved request. They accept any text where a value changes from run to
/// run or held a secret, and the mask keeps a list of what it has left out in this way.
struct ValueMask {
    /// PCRE2 refuses a pattern that compiles to more than 64 KB.
    static let longestRegex: Int = 8000
    /// A text that is too long for a regex is matched by its fixed pieces. With more gaps, those would say too little.
    private static let mostSpansWithoutRegex: Int = 8
    private static let secretRegex: String = ".*?"

    let changing: ChangingValues
    /// The locations, such as `?id` or `$.ref`, whose ids must stay because they tell two requests apart.
    let keptLocations: Set<String>
    private(set) var leftOutLocations: Set<String> = []
    /// The ids that were left out and could be kept, by their location.
    private(set) var leftOutIDs: [String: [[UInt8]]] = [:]

    init(_ changing: ChangingValues, keeping keptLocations: Set<String>) {
        self.changing = changing
        self.keptLocations = keptLocations
    }

    mutating func leaveOut(_ location: String) { leftOutLocations.insert(location) }

    /// The condition for a query item or a field. Nil if the request may have any value there, or none.
    mutating func condition(for value: [UInt8], named name: String, at location: String) -> StubText? {
        if changing.isIgnored(value, named: name, inQuery: location.hasPrefix("?")) {
            leaveOut(location)
            return nil
        }
        if value == changing.settings.secretMark?.bytes { return .present }

        // The value may be JSON, as in GraphQL's `?variables={"id":1}`.
        if value.first == UInt8(ascii: "{"), let json = try? changing.settings.context.parseJSON(value) {
            let ignoredOffsets = changing.settings.hints.volatileOffsets(in: json)
            guard let pattern = pattern(of: json, ignoring: ignoredOffsets, at: location) else { return .bytes(value) }
            return .jsonLike(pattern)
        }
        return condition(for: value, around: changing.spans(in: value[...], named: name), at: location)
    }

    /// The condition for a text whose changing parts are known.
    mutating func condition(for value: [UInt8], around found: [ChangingValues.Span], at location: String) -> StubText {
        let spans = spansToLeaveOut(among: found, in: value, at: location)
        guard !spans.isEmpty else { return .bytes(value) }
        guard let literals = Self.literals(between: spans, in: value) else { return .present }
        if let regex = Self.regex(of: literals, around: spans) { return .regex(regex) }
        guard spans.count <= Self.mostSpansWithoutRegex else { return .bytes(value) }

        let middle = literals.dropFirst().dropLast().filter { !$0.isEmpty }.map(StubText.contains)
        return .allOf([.prefix(literals[0])] + middle + [.suffix(literals[literals.count - 1])])
    }

    // MARK: JSON

    /// The JSON for `jsonLike`, with a placeholder for each value that is left out. Nil if none is.
    mutating func pattern(of json: JSON, ignoring ignoredOffsets: Set<Int>, at location: String) -> String? {
        var hasPlaceholder = false

        func pattern(of json: JSON, named name: String, at location: String) -> JSON {
            if ignoredOffsets.contains(json.offset) || changing.settings.hints.isVolatile(name: name) {
                leaveOut(location)
                hasPlaceholder = true
                return .string("${optional}")
            }
            if let items = json.items {
                return .array(items.map { pattern(of: $0, named: name, at: location + "[*]") })
            }
            if let members = json.members {
                let patterns = members.map { member in
                    JSON.Member(
                        member.key,
                        pattern(of: member.value, named: member.key, at: "\(location).\(member.key)".excerpt()))
                }
                return JSON(.object(patterns))
            }
            if let placeholder = placeholder(for: json, named: name, at: location) {
                hasPlaceholder = true
                return .string(placeholder)
            }
            // Text such as "${any}", which a rule would treat as a placeholder, is marked as literal.
            guard let text = json.string, text.hasPrefix("${") else { return json }
            return .string("${text}" + text)
        }

        let result = pattern(of: json, named: "", at: location)
        return hasPlaceholder ? result.withSortedKeys.text : nil
    }

    private mutating func placeholder(for scalar: JSON, named name: String, at location: String) -> String? {
        guard scalar.string != nil || scalar.double != nil else { return nil }

        let value = (scalar.string ?? scalar.text).bytes
        if changing.isIgnored(value, named: name) {
            leaveOut(location)
            return "${optional}"
        }
        if value == changing.settings.secretMark?.bytes { return "${any}" }

        let spans = spansToLeaveOut(among: changing.spans(in: value[...], named: name), in: value, at: location)
        guard !spans.isEmpty else { return nil }
        guard scalar.string != nil else { return "${any-number}" }
        guard let literals = Self.literals(between: spans, in: value),
            let regex = Self.regex(of: literals, around: spans)
        else { return "${any-string}" }

        return "${regex}" + regex
    }

    // MARK: Spans

    /// Drops the ids that are kept, adds the places of secrets, and notes what is left out. No two results overlap.
    private mutating func spansToLeaveOut(among found: [ChangingValues.Span], in value: [UInt8], at location: String)
        -> [ChangingValues.Span]
    {
        // A regex is text, so bytes that are not are matched as they are.
        let isText = found.isEmpty || value.exactText != nil
        let leftOut = found.filter { isText && !($0.mayMatter && keptLocations.contains(location)) }
        for span in leftOut {
            leaveOut(location)
            if span.mayMatter { leftOutIDs[location, default: []].append(Array(value[span.range])) }
        }

        var spans: [ChangingValues.Span] = []
        for span in (leftOut + secretSpans(in: value)).sorted(by: { $0.range.lowerBound < $1.range.lowerBound }) {
            if span.range.lowerBound >= spans.last?.range.upperBound ?? 0 { spans.append(span) }
        }
        return spans
    }

    private func secretSpans(in value: [UInt8]) -> [ChangingValues.Span] {
        guard let mark = changing.settings.secretMark?.bytes else { return [] }

        var spans: [ChangingValues.Span] = []
        var rest = value[...]
        while let start = rest.firstIndex(ofBytes: mark) {
            spans.append(
                ChangingValues.Span(range: start..<start + mark.count, regex: Self.secretRegex, mayMatter: false))
            rest = rest[(start + mark.count)...]
        }
        return spans
    }

    /// The texts before, between and after the spans. Nil if one of them is not UTF-8.
    private static func literals(between spans: [ChangingValues.Span], in value: [UInt8]) -> [String]? {
        let starts = [0] + spans.map(\.range.upperBound)
        let ends = spans.map(\.range.lowerBound) + [value.count]
        let literals = zip(starts, ends).compactMap { value[$0..<$1].exactText }
        return literals.count == starts.count ? literals : nil
    }

    /// Nil if it would be too long.
    private static func regex(of literals: [String], around spans: [ChangingValues.Span]) -> String? {
        let regex = zip(literals, spans.map(\.regex) + [""]).map { $0.regexEscaped + $1 }.joined()
        return regex.utf8.count <= longestRegex ? regex : nil
    }
}
