import StubdCore

extension RequestPattern {
    /// How the request differs from the pattern, with one line for each condition that it does not meet.
    func differences(from view: RequestView) -> [String] {
        conditions
            .filter { !$0.holds(for: view, ignoringHost: view.matchesAnyHost) }
            // Of a request that is not GraphQL, that is all there is to say.
            .filter { !$0.isDetailOfGraphQL || view.graphQL != nil }
            .map { $0.difference(from: view) }
    }
}

/// The wording of a miss report, such as `method: expected POST, got GET`.
extension Condition {
    private static let maxShownValues: Int = 8
    private static let maxShownBodyBytes: Int = 1000

    fileprivate var isDetailOfGraphQL: Bool {
        switch self {
        case .graphQLOperation(.some), .graphQLID, .graphQLVariables: true
        default: false
        }
    }

    fileprivate func difference(from view: RequestView) -> String {
        let request = view.request
        switch self {
        case .exactMethod(let name):
            return "method: expected \(name.excerpt()), got \(request.method.excerpt())"
        case .method(let conditions):
            return Self.partDifference("method", expected: conditions, actual: request.method)
        case .rawMethod(let condition):
            return Self.partDifference("method", expected: [condition], actual: request.method)
        case .state(let name, let values):
            return Self.stateDifference(name, expected: values, actual: view.state[name])
        case .scheme(let conditions):
            return Self.partDifference("scheme", expected: conditions, actual: request.scheme)
        case .host(let hosts):
            return Self.hostDifference(expected: hosts, in: request)
        case .path(let paths):
            return Self.partDifference("path", expected: paths.map(\.condition), actual: request.path)
        case .pathParameter(let parameters, let name, let condition):
            let actual = parameters.values(in: view)[name]?.lossyText ?? "none"
            return Self.partDifference("{\(name.excerpt())}", expected: [condition], actual: actual)
        case .rawPath(let condition):
            return Self.partDifference("path", expected: [condition], actual: request.path)
        case .target(let condition):
            return Self.partDifference("target", expected: [condition], actual: request.target)
        case .url(let condition):
            return Self.partDifference("url", expected: [condition], actual: view.urls[0].lossyText)
        case .anyValue(let place, let name, let condition):
            return Self.valueDifference(of: name, in: place, expected: [condition], view: view)
        case .allValues(let place, let name, let conditions):
            return Self.valueDifference(of: name, in: place, expected: conditions, view: view)
        case .parts(let pattern):
            return pattern.difference(from: view)
        case .onlyNames(let allowed):
            let name = allowed.firstUnexpectedName(in: view)?.lossyText ?? ""
            return
                "\(allowed.place.rawValue) \(name.excerpt()): the request has a value that the rule's \"extras\" do not allow"
        case .body(let condition):
            return Self.bodyDifference(expected: condition, in: view)
        case .json(let expected, let comparison):
            return Self.jsonDifference(expected: expected, comparison: comparison, in: view)
        case .graphQLOperation(nil):
            let isBatch = (try? view.json.get())?.itemList != nil
            return
                "graphQL: \(isBatch ? "the request is a batch; match it with jsonContains" : "the request is not GraphQL")"
        case .graphQLOperation(let condition?):
            return Self.partDifference(
                "graphQL operation", expected: [condition], actual: view.graphQL?.name ?? "no name")
        case .graphQLID(let condition):
            return Self.partDifference("graphQL id", expected: [condition], actual: view.graphQL?.id ?? "none")
        case .graphQLVariables(let expected):
            let difference = JSONComparison.subset.difference(expected, view.graphQL?.variables ?? .object([:]))
            return "graphQL variables: \(difference?.text ?? "there are none")"
        case .anyOf(let patterns):
            let differences = patterns.map { $0.differences(from: view) }
            let closest = differences.min { $0.count < $1.count } ?? []
            return "anyOf: none matches; the closest has \(closest.joined(separator: ", and "))"
        case .not:
            return "not: the request matches what the rule excludes"
        }
    }

    /// For a part of the request line or the URL, which is shown without quotes.
    private static func partDifference(_ label: String, expected: [TextCondition], actual: String) -> String {
        let expectation = expected.map { $0.expectation(quoting: false) }.listed("or")
        let note = regexNote(for: expected, values: [actual.bytes])
        return "\(label): expected \(expectation), got \(actual.excerpt())\(note)"
    }

    private static func stateDifference(_ name: String, expected: [String?], actual: String?) -> String {
        func describe(_ value: String?) -> String { value?.quoted ?? "none" }

        return "state \(name.excerpt()): expected \(expected.map(describe).listed("or")), got \(describe(actual))"
    }

    private static func hostDifference(expected hosts: [HostPattern], in request: HTTPRequest) -> String {
        let expectation = hosts.map { $0.expectation(for: request) }.listed("or")

        // The scheme and the port are shown only where they take part in the comparison.
        let scheme = request.isSchemeKnown ? "\(request.scheme)://" : ""
        let port = hosts.contains { $0.port != nil } ? ":\(request.port)" : ""
        let actual = scheme + request.host + port
        return "host: expected \(expectation), got \(actual.excerpt())"
    }

    /// For a query item, a header, a cookie or a form field.
    private static func valueDifference(
        of name: String, in place: NamedCondition.Place, expected: [TextCondition], view: RequestView
    ) -> String {
        let values = view.values(of: name, in: place)
        let expectation = expected.map { $0.expectation() }.listed("and")
        let line = "\(label(of: place)) \(name.excerpt()): expected \(expectation), got \(list(of: values))"

        let valuesWithPlus = view.valuesKeepingPlus(of: name, in: place)
        let wouldMatchWithPlus = valuesWithPlus != values && canPair(expected, with: valuesWithPlus) { $0.matches($1) }
        if wouldMatchWithPlus {
            return line + " (\"+\" was read as a space; send %2B for a plus)"
        }
        return line + regexNote(for: expected, values: values)
    }

    private static func bodyDifference(expected: TextCondition, in view: RequestView) -> String {
        if case .success(let json) = view.json, let difference = expected.jsonDifference(from: json) {
            return "\(expected.source.test): \(difference)"
        }

        if !view.body.isEmpty, let difference = expected.xmlDifference(in: view) {
            return "\(expected.source.test): \(difference)"
        }

        let actual = view.request.body.isEmpty ? "none" : view.text.prefix(maxShownBodyBytes).lossyText.quoted
        let note = regexNote(for: [expected], values: [view.text])
        return "body: expected \(expected.expectation()), got \(actual)\(note)"
    }

    private static func jsonDifference(expected: JSON, comparison: JSONComparison, in view: RequestView) -> String {
        let label = comparison.allowsExtras ? "jsonContains" : "json"
        switch view.json {
        case .success(let actual):
            return "\(label): \(comparison.difference(expected, actual)?.text ?? "")"
        case .failure where view.request.body.isEmpty:
            return "\(label): expected \(expected.text.excerpt()), got no body"
        case .failure(let error):
            return "\(label): the body is not JSON at byte \(error.offset + 1): \(error.message)"
        }
    }

    private static func label(of place: NamedCondition.Place) -> String {
        switch place {
        case .query: "query"
        case .headers: "header"
        case .cookies: "cookie"
        case .form: "form"
        case .pathParameters: "path parameter"
        }
    }

    private static func list(of values: [[UInt8]]) -> String {
        guard !values.isEmpty else { return "none" }

        var shown = values.prefix(maxShownValues).map(\.lossyText.quoted)
        if values.count > maxShownValues {
            shown.append("more")
        }
        return shown.listed("and")
    }

    /// A note to append if a condition failed because it ran out of steps. Otherwise the note is empty.
    private static func regexNote(for conditions: [TextCondition], values: [[UInt8]]) -> String {
        let gaveUp = conditions.contains { condition in values.contains(where: condition.givesUp) }
        return gaveUp ? " (the regex took too many steps; simplify it, or raise limits.regexSteps)" : ""
    }
}
