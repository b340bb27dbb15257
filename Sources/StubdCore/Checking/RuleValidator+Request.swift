extension RuleValidator {
    /// Records what is wrong with a matcher, and returns it in its normal form.
    ///
    /// - Parameters:
    ///   - matcher: What to check.
    ///   - depth: How many matchers enclose it.
    ///   - outerPaths: The paths of the enclosing matcher. If `matcher` has no path of its own, it may name the
    ///     parameters of these paths, such as `id` for `/orders/{id}`.
    func check(_ matcher: StubMatcher, depth: Int = 0, outerPaths: [StubText] = []) -> StubMatcher {
        guard depth < RuleChecks.deepestNesting else {
            record(RuleChecks.tooDeepMessage(for: "requests"))
            return .any
        }

        checkRequestLine(of: matcher)
        checkConditions(of: matcher)
        let paths = matcher.paths.isEmpty ? outerPaths : matcher.paths
        for condition in matcher.named { check(condition, paths: paths) }
        for condition in matcher.parts { check(condition) }

        var normalized = matcher
        normalized.methods = matcher.methods.map(\.normalizedAsMethod)
        normalized.schemes = matcher.schemes.map(\.normalizedAsScheme)
        normalized.json = matcher.json.flatMap { compactJSON($0) }
        normalized.jsonContains = matcher.jsonContains.flatMap { compactJSON($0) }
        normalized.graphQL?.variables = matcher.graphQL?.variables.flatMap { compactJSON($0) }
        normalized.anyOf = matcher.anyOf.map { check($0, depth: depth + 1, outerPaths: paths) }
        normalized.allOf = matcher.allOf.map { check($0, depth: depth + 1, outerPaths: paths) }
        normalized.noneOf = matcher.noneOf.map { check($0, depth: depth + 1, outerPaths: paths) }
        return normalized
    }

    /// Checks that the methods and the parts of the URL are ones that a request could have.
    private func checkRequestLine(of matcher: StubMatcher) {
        for method in matcher.methods { record(RuleChecks.finding(inMethod: method)) }
        for scheme in matcher.schemes { record(RuleChecks.finding(inScheme: scheme)) }
        for host in matcher.hosts { record(RuleChecks.finding(inHost: host)) }
        for path in matcher.paths { record(RuleChecks.finding(inPath: path)) }
        if let url = matcher.url { record(RuleChecks.finding(inURL: url)) }
    }

    /// Checks the syntax of every condition except those in `matcher.named`.
    private func checkConditions(of matcher: StubMatcher) {
        let lists = [matcher.methods, matcher.schemes, matcher.hosts, matcher.paths, matcher.bodyTests]
        for condition in lists.joined() { check(condition) }

        let singles = [
            matcher.rawMethod, matcher.rawPath, matcher.target, matcher.url, matcher.body, matcher.graphQL?.operation,
            matcher.graphQL?.id,
        ]
        for case let condition? in singles { check(condition) }
        for name in matcher.extras.values.joined() { check(name) }
    }

    private func check(_ condition: PartCondition) {
        for part in condition.parts {
            for header in part.headers { check(header, paths: []) }
            for case let text? in [part.content, part.fileName] { check(text) }
        }
    }

    private func check(_ condition: NamedCondition, paths: [StubText]) {
        switch condition.place {
        case .headers: record(RuleChecks.finding(inHeaderName: condition.name))
        case .pathParameters: record(RuleChecks.finding(inPathParameter: condition.name, of: paths))
        case .query, .cookies, .form: break
        }

        switch condition.values {
        case .any(let value):
            check(value)
        case .exactly(let values):
            checkNotEmpty(values, named: condition.name)
            record(RuleChecks.finding(inListOfValues: values))
            for value in values { check(value) }
        }
    }

    func check(_ condition: StubText, depth: Int = 0) {
        guard condition.test != .equals else { return }
        guard depth < RuleChecks.deepestNesting else {
            record(RuleChecks.tooDeepMessage(for: "conditions"))
            return
        }

        switch condition.test {
        case .regex:
            record(RuleChecks.finding(inRegex: condition.operand, checks: checks))
        case .sha256:
            record(RuleChecks.finding(inDigest: condition.operand))
        case .allOf, .anyOf:
            checkNotEmpty(condition.parts, named: condition.test.rawValue)
        case .jsonPath:
            // This checks only the path. The condition on its value is among the parts.
            record(checks.condition(.jsonPath(condition.operand)))
        case .xPath:
            record(checks.condition(.xPath(condition.operand, namespaces: condition.namespaces)))
        case .xml, .before, .after, .sameTime:
            record(checks.condition(condition))
        case .jsonLike:
            let isJSON = compactJSON(condition.operand) != nil
            if isJSON { record(checks.condition(condition)) }
        case .equals, .contains, .prefix, .suffix, .base64, .ignoringCase, .absent, .present, .not, .prefers, .keepPlus:
            break
        }
        for part in condition.parts { check(part, depth: depth + 1) }
    }
}
