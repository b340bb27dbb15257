import StubdCore
import StubdEngine
import StubdFormats

/// Holds each rule and its fixtures against an OpenAPI spec.
package struct SpecDrift {
    /// Stands in a path where the rule takes any value.
    private static let sampleSegment: String = "1"

    private let spec: OpenAPISpec
    private let stubs: [CheckedRule]
    private let context: WorkContext
    /// A rule for each operation, whose id is the operation's index.
    private let operationRules: RuleSet
    private let specHosts: Set<String>
    private let haveSeveralHosts: Bool

    /// - Parameter source: The spec's path as messages show it. If it is among the stubs too, its rules are passed over.
    package init(_ setup: Setup, spec: OpenAPISpec, source: String) throws(StubError) {
        self.spec = spec
        stubs = CheckedRule.all(in: setup).filter { $0.file != source }
        context = setup.rules.context
        specHosts = Set(spec.operations.flatMap(\.matcher.hosts).map(\.operand))
        haveSeveralHosts = Set(stubs.compactMap(\.host)).count > 1

        let rules = spec.operations.enumerated().map { index, operation in
            var matcher = operation.matcher
            matcher.hosts = []
            return (id: String(index), rule: StubRule.when(matcher, .status(200)))
        }
        operationRules = try RuleSet(rules: rules, context: context)
    }

    package func run() -> DriftReport {
        let rows = stubs.map { stub in
            do throws(Unchecked) {
                return DriftRow(stub, differences: try differences(of: stub))
            } catch {
                return DriftRow(stub, outcome: .unchecked, reason: error.reason)
            }
        }
        return DriftReport(rows: rows)
    }

    private func differences(of stub: CheckedRule) throws(Unchecked) -> [DriftRow.Difference] {
        if let host = stub.host, haveSeveralHosts, !specHosts.isEmpty, !specHosts.contains(host) {
            throw Unchecked("the spec is not for its host, \(host)")
        }
        guard let address = stub.address, !address.path.contains("**") else { throw Unchecked("it names no one path") }

        let path = Self.samplePath(for: address.path)
        var found: [DriftRow.Difference] = []
        for method in stub.methods.isEmpty ? [anyMethod(of: path)] : stub.methods {
            guard let operation = operation(method, path) ?? operation(method, coveredBy: address.path) else {
                found.append(
                    .drift("the spec has no \(stub.methods.isEmpty ? "such path" : "\(method) for this path")"))
                continue
            }
            found += notesOnQuery(of: stub, written: address.query, in: operation)
            for answer in try stub.ordinaryAnswers(context: context) {
                found += try differences(of: answer, from: operation)
            }
        }
        return found
    }

    // MARK: The operation

    private static func samplePath(for pattern: String) -> String {
        let names = StubText.equals(pattern).parameterNames.map { "{\($0)}" } + ["*"]
        return names.reduce(pattern) { $0.replacing($1, with: sampleSegment) }
    }

    private func anyMethod(of path: String) -> String {
        ["GET", "POST", "PUT", "PATCH", "DELETE"].first { operation($0, path) != nil } ?? "GET"
    }

    private func operation(_ method: String, _ path: String) -> OpenAPISpec.Operation? {
        let id = operationRules.idOfRule(answering: HTTPRequest(method: method, target: path))
        return id.flatMap { Int($0) }.map { spec.operations[$0] }
    }

    /// The first operation whose path a rule's wildcard stands for, as `/users/*` does for `/users/me`.
    private func operation(_ method: String, coveredBy pattern: String) -> OpenAPISpec.Operation? {
        let rule = StubRule.when(StubMatcher { $0.paths = [.equals(pattern)] }, .status(200))
        guard pattern != Self.samplePath(for: pattern), let rules = try? RuleSet(rules: [("", rule)], context: context)
        else { return nil }

        let paths = spec.operations.lazy.flatMap(\.matcher.paths).map { Self.samplePath(for: $0.operand) }
        let covered = paths.filter { rules.idOfRule(answering: HTTPRequest(method: method, target: $0)) != nil }
        return covered.compactMap { operation(method, $0) }.first
    }

    /// These are only notes, since a spec describes an API key or an object's fields in other places.
    private func notesOnQuery(of stub: CheckedRule, written query: String?, in operation: OpenAPISpec.Operation)
        -> [DriftRow.Difference]
    {
        let conditions = stub.rule.request.named + NamedCondition.all(in: (query ?? "").bytes, place: .query)
        let unknown = conditions.filter { $0.place == .query && !operation.queryNames.contains($0.name) }
        return unknown.map { .note("\(operation.name) has no query item \($0.name.quoted) in the spec") }
    }

    // MARK: The answer

    private func differences(of answer: StubAnswer, from operation: OpenAPISpec.Operation) throws(Unchecked)
        -> [DriftRow.Difference]
    {
        guard let content = Self.content(ofStatus: answer.status, in: operation) else {
            let keys = operation.responses.map(\.key).listed("or")
            return [.drift("the stub has the status \(answer.status), and the spec says \(keys)")]
        }
        if let note = answer.noteOnUnreadBody { return [note] }
        guard let json = answer.json else { return Self.differences(ofOtherBody: answer, from: content.map(\.type)) }
        guard !content.isEmpty else { return [.note("the spec describes no body, so the stub's was not compared")] }

        let sameType = content.first { MediaType.essence($0.type) == answer.mediaType }
        guard let media = sameType ?? content.first(where: { MediaType.isJSON($0.type) || $0.type.contains("*") })
        else {
            return [.drift("the stub has JSON, and the spec says \(content.map(\.type).listed("or"))", at: "$")]
        }
        guard let schema = media.schema else { return [.note("the spec has no schema, so the body was not compared")] }

        do {
            let schemaDrift = SchemaDrift(document: spec.document, isTemplate: answer.isTemplate)
            return answer.located(try schemaDrift.differences(of: json, from: schema))
        } catch {
            throw Unchecked("its schema cannot be read: \(error.message)")
        }
    }

    private static func differences(ofOtherBody answer: StubAnswer, from types: [String]) -> [DriftRow.Difference] {
        guard !types.isEmpty else { return [] }
        guard answer.hasBody else { return [.note("the spec describes a body, and the stub has none")] }
        guard types.allSatisfy(MediaType.isJSON) else { return [] }
        return [.drift("the stub's body is not JSON, and the spec says \(types.listed("or"))", at: "$")]
    }

    /// `default` stands for the errors that are not listed. It stands for success only if no success is listed.
    private static func content(ofStatus status: Int, in operation: OpenAPISpec.Operation) -> [(
        type: String, schema: JSON?
    )]? {
        guard !operation.responses.isEmpty else { return [] }

        let listsSuccess = operation.responses.contains { $0.key.hasPrefix("2") }
        let keys = ["\(status)", "\(status / 100)XX"] + (status >= 400 || !listsSuccess ? ["default"] : [])
        return keys.lazy.compactMap { key in operation.responses.first { $0.key.equalsIgnoringCase(key) } }.first?
            .content
    }
}
