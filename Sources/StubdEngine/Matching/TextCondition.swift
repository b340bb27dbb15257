import StubdCore

/// A `StubText` that has been compiled for matching.
///
/// It compares bytes and not strings. Swift compares strings by Unicode canonical equivalence, and so would treat "é"
/// as equal to "e" with a combining accent.
struct TextCondition: Sendable {
    private indirect enum Compiled {
        case bytes([UInt8])
        case regex(Pattern)
        /// The parts of `not`, `allOf`, `anyOf` or `keepPlus`.
        case combination([TextCondition])
        /// A JSONPath, and the condition for what it finds. With no condition, it only has to find something.
        case jsonPath(JSONPath, TextCondition?)
        case jsonLike(JSON, JSONComparison)
        case xml(XMLComparison, WorkContext)
        /// An XPath, and the condition for what it finds. With no condition, its result only has to count as true.
        case xPath(XPath, TextCondition?, WorkContext)
        case time(TimeComparison)
        /// The media types on offer.
        case prefers([String])
    }

    private enum Outcome {
        case match
        case noMatch
        /// A regex or a JSONPath ran out of steps. This is separate from `noMatch` so that a `not` inside this text
        /// condition cannot turn it into a match.
        case gaveUp

        init(isMatch: Bool) {
            self = isMatch ? .match : .noMatch
        }

        static func all(of outcomes: [Outcome]) -> Outcome {
            if outcomes.contains(.noMatch) { return .noMatch }
            if outcomes.contains(.gaveUp) { return .gaveUp }
            return .match
        }

        static func any(of outcomes: [Outcome]) -> Outcome {
            if outcomes.contains(.match) { return .match }
            if outcomes.contains(.gaveUp) { return .gaveUp }
            return .noMatch
        }

        var negated: Outcome {
            switch self {
            case .match: .noMatch
            case .noMatch: .match
            case .gaveUp: .gaveUp
            }
        }
    }

    let source: StubText
    private let compiled: Compiled
    private let jsonDepthLimit: Int

    init(_ source: StubText, context: WorkContext) throws(StubError) {
        self.source = source
        jsonDepthLimit = context.limits.jsonDepth

        switch source.test {
        case .equals, .contains, .prefix, .suffix, .sha256, .absent, .present:
            compiled = .bytes(source.operand.bytes)
        case .base64:
            compiled = .bytes(Base64.decode(source.operand) ?? [])
        case .regex:
            compiled = .regex(try Pattern(source.operand, context: context))
        case .ignoringCase:
            compiled = .regex(try Pattern("(?i)" + source.operand.regexEscaped, context: context))
        case .xml:
            compiled = .xml(try XMLComparison(like: source, context: context), context)
        case .xPath:
            let path = try XPath(source.operand, namespaces: source.namespaces, context: context)
            compiled = .xPath(path, try Self.compile(source.parts, context: context).first, context)
        case .before, .after, .sameTime:
            compiled = .time(try TimeComparison(source))
        case .prefers:
            let offers = source.parts.map(\.operand)
            compiled = .prefers(offers.contains(source.operand) ? offers : offers + [source.operand])
        case .not, .allOf, .anyOf, .keepPlus:
            compiled = .combination(try Self.compile(source.parts, context: context))
        case .jsonPath:
            let path = try JSONPath(source.operand, context: context)
            compiled = .jsonPath(path, try Self.compile(source.parts, context: context).first)
        case .jsonLike:
            let expected = try JSON(ofRule: source.operand)
            let comparison = try JSONComparison(like: source, placeholdersIn: expected, context: context)
            compiled = .jsonLike(expected, comparison)
        }
    }

    static func compile(_ sources: [StubText], context: WorkContext) throws(StubError) -> [TextCondition] {
        try sources.map { (source) throws(StubError) in try TextCondition(source, context: context) }
    }

    /// - Parameter value: Nil if the request has no such value.
    func matches(_ value: [UInt8]?) -> Bool { outcome(for: value, of: nil) == .match }

    /// Matches a value of a request, within the request's budget for regexes.
    func matches(_ value: [UInt8]?, of view: RequestView) -> Bool { outcome(for: value, of: view) == .match }

    /// Whether one of the values of a name meets the condition. With no values, it must accept their absence.
    func matchesOne(of values: [[UInt8]], in view: RequestView) -> Bool {
        values.isEmpty ? matches(nil) : values.contains { matches($0, of: view) }
    }

    func matchesBody(of view: RequestView) -> Bool {
        if outcome(for: comparesBytes ? view.body : view.text, of: view, isBody: true) == .match { return true }
        // An exact body may also be written as it was sent: before its charset is converted, or before decompression.
        if source.test == .equals { return matches(view.body) }
        return source.test == .base64 && matches(view.request.body)
    }

    /// Whether it is about bytes, which no charset changes.
    var comparesBytes: Bool { source.test == .base64 || source.test == .sha256 }

    /// Whether checking the value takes more steps than the config allows.
    func givesUp(on value: [UInt8]) -> Bool { outcome(for: value, of: nil) == .gaveUp }

    /// Where and how a JSON body fails a `jsonLike` or `jsonPath` condition. Nil for the other conditions, which cannot
    /// say more than that they do not match.
    func jsonDifference(from json: JSON) -> String? {
        switch compiled {
        case .jsonLike(let expected, let comparison):
            return comparison.difference(expected, json)?.text
        case .jsonPath(let path, let condition):
            let expected = condition?.expectation() ?? "something"
            let actual =
                switch path.find(in: json) {
                case .success(let found): found?.text.excerpt() ?? "nothing"
                case .failure: "no end within limits.jsonPathSteps"
                }
            return "expected \(expected) at \(source.operand.excerpt()), got \(actual)"
        case .bytes, .regex, .combination, .xml, .xPath, .time, .prefers:
            return nil
        }
    }

    /// Where and how a body fails an `xml` or `xPath` condition. Nil for the other conditions.
    func xmlDifference(in view: RequestView) -> String? {
        do {
            switch compiled {
            case .xml(let comparison, _):
                return try comparison.difference(from: view.xml)
            case .xPath(let path, let condition, _):
                let found = try path.find(in: view.xml, asMarkup: findsMarkup).texts.first?.quoted ?? "nothing"
                return
                    "expected \(condition?.expectation() ?? "something") at \(source.operand.excerpt()), got \(found)"
            case .bytes, .regex, .combination, .jsonLike, .jsonPath, .time, .prefers:
                return nil
            }
        } catch {
            return "cannot read or search the body as XML: \(error)"
        }
    }

    var cost: MatchingCost {
        switch compiled {
        case .bytes, .time, .prefers: .low
        case .xml, .xPath: .high
        case .regex: source.test == .ignoringCase ? .low : .regex
        case .combination(let parts): parts.highestCost(\.cost)
        case .jsonPath: .high
        case .jsonLike(_, let comparison): comparison.hasRegex ? .high : .low
        }
    }

    /// The text that it asks for, if it is a plain `equals`.
    var exactValue: [UInt8]? { source.test == .equals ? source.operand.bytes : nil }

    /// The values that a body must have in order to meet this condition.
    var requiredBodyValues: [RequiredValue] {
        switch compiled {
        case .bytes:
            guard let exactValue else { return [] }
            return [.body(exactValue)]
        case .combination(let parts) where source.test == .allOf:
            return parts.flatMap(\.requiredBodyValues)
        case .jsonLike(let expected, let comparison):
            return comparison.requiredLeaves(of: expected).map(RequiredValue.jsonLeaf)
        case .jsonPath(let path, let condition):
            guard let value = condition?.exactValue else { return [] }
            return [.atJSONPath(path, spelling: source.operand, value: value)]
        case .regex, .combination, .xml, .xPath, .time, .prefers:
            return []
        }
    }

    // MARK: Evaluating

    /// - Parameters:
    ///   - value: Nil if the request has no such value.
    ///   - view: The request, if its budget for regexes applies.
    ///   - isBody: Whether the value is the view's body. An empty body counts as absent, and the view parses the body
    ///     as JSON only once for all rules.
    private func outcome(for value: [UInt8]?, of view: RequestView?, isBody: Bool = false) -> Outcome {
        let isAbsent = value == nil || (isBody && value?.isEmpty == true)
        let viewOfBody = isBody ? view : nil
        switch compiled {
        case .bytes(let operand):
            if source.test == .absent { return Outcome(isMatch: isAbsent) }
            if source.test == .present { return Outcome(isMatch: !isAbsent) }
            guard let value else { return .noMatch }
            // A form's fields are compared in UTF-8, so the bytes that a rule has for one are converted too.
            if source.test == .base64, let view, value == view.inUTF8(operand) { return .match }
            guard source.test == .sha256 else { return Outcome(isMatch: compare(value, with: operand)) }
            let digest = view?.sha256(of: value) ?? SHA256.hex(of: value)
            return Outcome(isMatch: digest.utf8.starts(with: operand))

        case .regex(let pattern):
            guard let value else { return .noMatch }
            let budgetHolder = cost == .low ? nil : view
            switch budgetHolder?.match(pattern, against: value) ?? pattern.match(value) {
            case .match: return .match
            case .noMatch: return .noMatch
            case .gaveUp: return .gaveUp
            }

        case .combination(let parts):
            if source.test == .keepPlus { return parts[0].outcome(for: value.map(Self.restoringPlus), of: view) }
            let outcomes = parts.map { $0.outcome(for: value, of: view, isBody: isBody) }
            if source.test == .allOf { return Outcome.all(of: outcomes) }
            if source.test == .not { return Outcome.any(of: outcomes).negated }
            return Outcome.any(of: outcomes)

        case .time(let comparison):
            return Outcome(isMatch: value.map { comparison.matches($0.lossyText) } ?? false)

        case .prefers(let offers):
            guard let value else { return .noMatch }
            return Outcome(isMatch: AcceptHeader(value.lossyText).choice(among: offers) == source.operand)

        case .xml(let comparison, let context):
            let document = viewOfBody?.xml ?? XMLSource(value ?? [], context: context)
            guard case .success(nil) = Result(catching: { try comparison.difference(from: document) }) else {
                return .noMatch
            }
            return .match

        case .xPath(let path, let condition, let context):
            let document = viewOfBody?.xml ?? XMLSource(value ?? [], context: context)
            guard let found = try? path.find(in: document, asMarkup: findsMarkup) else { return .noMatch }
            guard let condition else { return Outcome(isMatch: found.isTrue) }
            if found.texts.isEmpty { return Outcome(isMatch: condition.source == .absent) }
            return Outcome.any(of: found.texts.map { condition.outcome(for: $0.bytes, of: nil) })

        case .jsonLike(let expected, let comparison):
            guard let actual = parseJSON(value, bodyOf: viewOfBody) else { return .noMatch }
            let difference = comparison.difference(expected, actual, tables: viewOfBody?.jsonKeyTables)
            return Outcome(isMatch: difference == nil)

        case .jsonPath(let path, let condition):
            guard let root = parseJSON(value, bodyOf: viewOfBody) else {
                // With no value at all, whatever the path names is absent. A value that is not JSON never matches.
                return Outcome(isMatch: isAbsent && condition?.source == .absent)
            }
            guard case .success(let found) = path.find(in: root) else { return .gaveUp }
            guard let condition else { return Outcome(isMatch: found?.hasContent == true) }
            return condition.outcome(forFound: found)
        }
    }

    /// Whether the condition of an `xPath` is tried on an element's XML, and not on its text.
    private var findsMarkup: Bool { source.has(.markup) || source.parts.contains { [.xml, .xPath].contains($0.test) } }

    /// A query reads `+` as a space. This puts it back in an ISO 8601 time such as `2026-03-01T10:00:00+01:00`.
    private static func restoringPlus(in value: [UInt8]) -> [UInt8] {
        let zoneLength = "+01:00".utf8.count
        let shape = value.map { $0.isDigit ? UInt8(ascii: "0") : $0 }
        guard shape.starts(with: "0000-00-00T00:00".utf8), shape.suffix(zoneLength).elementsEqual(" 00:00".utf8) else {
            return value
        }
        return value.dropLast(zoneLength) + "+".utf8 + value.suffix(zoneLength - 1)
    }

    /// Checks what a JSONPath has found. Null counts as absent.
    private func outcome(forFound found: JSON?) -> Outcome {
        // One matching item of a list is enough. Only `jsonLike` compares the list as a whole.
        let texts = (found ?? .null).comparedTexts(splittingList: source.test != .jsonLike)
        let outcomes = Array(texts.lazy.map { outcome(for: $0.bytes, of: nil) })
        if outcomes.isEmpty {
            return Outcome(isMatch: source == .absent)
        }
        return Outcome.any(of: outcomes)
    }

    private func compare(_ value: [UInt8], with operand: [UInt8]) -> Bool {
        switch source.test {
        case .contains: value[...].firstIndex(ofBytes: operand) != nil
        case .prefix: value.starts(with: operand)
        case .suffix: value.suffix(operand.count).elementsEqual(operand)
        default: value == operand
        }
    }

    private func parseJSON(_ value: [UInt8]?, bodyOf view: RequestView?) -> JSON? {
        if let view { return try? view.json.get() }
        guard let value else { return nil }
        return try? JSON.parse(value, depthLimit: jsonDepthLimit)
    }
}

extension JSON {
    /// False for null, an empty list and an empty object.
    fileprivate var hasContent: Bool { !isNull && itemList?.isEmpty != true && memberList?.isEmpty != true }

    /// The texts that a condition is tried on, when a JSONPath has found this value.
    func comparedTexts(splittingList: Bool) -> some Sequence<String> {
        let values = splittingList ? itemList ?? [self] : [self]
        return values.lazy.filter { !$0.isNull }.flatMap(\.textForms)
    }

    /// The texts that stand for this value. A decimal number has two if it was not written in its shortest form, so
    /// that `1.50` also matches `1.5`.
    fileprivate var textForms: [String] {
        if let double, text.contains(".") {
            let shortest = "\(double)"
            if shortest != text {
                return [text, shortest]
            }
        }
        return [string ?? text]
    }
}
