import StubdCore
import StubdEngine

/// Collects the rules that another tool's file translates to, and counts the stubs that could not be translated.
final class Translation {
    let content: [UInt8]
    let reader: JSONReader
    let context: WorkContext
    private(set) var rules: [(rule: StubRule, line: Int)] = []
    private(set) var leftOut: Int = 0
    /// Warnings about what looks like a credential. Only a HAR gives any.
    var credentials: [Diagnostic] = []
    /// The places in saved requests, such as `?since`, that the rules do not ask for. Only a HAR has any.
    var leftOutLocations: Set<String> = []
    /// The resolved locations of the files that are parts of this one. Only OpenAPI has any.
    var otherFiles: Set<Location> = []
    /// Those of `otherFiles` that are specs from which it takes an operation.
    var filesOfOperations: Set<Location> = []
    /// The mapping of each rule, if the file is WireMock's and they are asked for.
    var mappings: [JSON] = []

    init(_ content: [UInt8], source: String, context: WorkContext) {
        self.context = context
        self.content = content
        reader = JSONReader(content, source: source, depthLimit: context.limits.jsonDepth)
    }

    /// Runs one step of translating a stub. If the step throws, returns nil or reports an error, the stub is counted
    /// as left out and the result is nil, so that a stub with an error is never served.
    /// - Parameter noun: What a warning calls the stub, such as "mapping" for WireMock or "entry" for a HAR.
    func attempt<Part>(_ noun: String, _ make: () throws(Unsupported) -> Part?) -> Part? {
        let errorsBefore = reader.errorCount
        do {
            if let part = try make(), reader.errorCount == errorsBefore { return part }
        } catch {
            reader.reportWarning(at: error.json, "\(error.message), so this \(noun) is left out")
        }
        leftOut += 1
        return nil
    }

    /// Makes a rule as `attempt` does, checks it, and adds it to `rules`.
    func add(_ noun: String, at json: JSON, _ make: () throws(Unsupported) -> StubRule?) {
        let errorsBefore = reader.errorCount
        let rule: StubRule? = attempt(noun) { () throws(Unsupported) in
            guard let rule = try make(), reader.errorCount == errorsBefore else { return nil }
            try check(rule, at: json)
            return rule
        }
        if let rule { rules.append((rule, reader.line(at: json.offset))) }
    }

    /// Puts a rule through the checks of a rule file, so that what is served directly also loads after an import.
    private func check(_ rule: StubRule, at json: JSON) throws(Unsupported) {
        var withoutBodies = rule
        withoutBodies.responses = rule.responses.map { response in
            response.changed {
                $0.body = .empty
                $0.templating = nil
            }
        }

        let scratchReader = JSONReader([], source: "")
        let encoded = try? withoutBodies.encoded()
        if let encoded {
            _ = RuleDecoder(reader: scratchReader, customFailures: [], checks: context.syntaxChecks).rule(encoded)
        }
        let decodingErrors: [SyntaxChecks.Finding] = scratchReader.diagnostics
            .filter { !$0.isWarning }
            .map { (message: $0.message, isWarning: false) }
        let templateFindings = rule.responses.flatMap { context.syntaxChecks.templates($0, rule.request.paths) }

        guard let encoded, (try? context.parseJSON(encoded.bytes)) != nil else {
            throw Unsupported("JSON that nests so deep", at: json)
        }
        let findings = decodingErrors + templateFindings
        if let error = findings.first(where: { !$0.isWarning }) {
            throw Unsupported(at: json, because: "stubd cannot serve this (\(error.message))")
        }
        for finding in findings { reader.reportWarning(at: json, finding.message) }
    }
}
