import StubdCore

/// Reads OpenAPI 3.0 and 3.1 (https://spec.openapis.org/oas/v3.1.0), and Swagger 2.
///
/// An operation here is OpenAPI's: one method of one path. Each gets a rule for its usual response, which is normally
/// its lowest 2xx. It gets one more rule for each response or example that a request can choose with a header such as
/// `Prefer: code=404` or `Prefer: example=empty`, and for each further media type that `Accept` can choose.
struct OpenAPIFile {
    typealias Problem = OpenAPIDocument.Problem

    let document: OpenAPIDocument
    let translation: Translation
    let seed: Int

    var reader: JSONReader { translation.reader }

    init(root: JSON, files: SpecFiles, translation: Translation, seed: Int) {
        document = OpenAPIDocument(root: root, files: files, context: translation.context)
        self.translation = translation
        self.seed = seed
    }

    func translate() {
        let operations = operations()
        let pathOrder = OpenAPIPathOrder(operations)
        for operation in operations { addRules(for: operation, matching: pathOrder.matcher(of: operation)) }
        translation.otherFiles = document.files.otherFiles(from: document.root)
        translation.filesOfOperations = document.files.filesOfOperations
    }

    /// Follows `$ref`s. Nil after an error.
    func resolved(_ json: JSON) throws(Unsupported) -> JSON? {
        try reportingProblems { () throws(Problem) in try document.resolved(json) }
    }

    /// Runs `body`. A problem that makes the document invalid is reported as an error, and the result is nil. Any other
    /// problem is thrown as `Unsupported`.
    @discardableResult
    func reportingProblems<Value>(_ body: () throws(Problem) -> Value) throws(Unsupported) -> Value? {
        do {
            return try body()
        } catch {
            guard error.isInvalid else { throw Unsupported(at: error.json, because: error.message) }
            reader.reportError(at: error.json, error.message)
            return nil
        }
    }

    // MARK: Rules

    private func addRules(for operation: OpenAPIOperation, matching request: StubMatcher) {
        let members = operation.responses
        // Sorting puts "200" before "2XX", and "default" last.
        let sorted = members.sorted { $0.key.uppercased() < $1.key.uppercased() }
        let usualKey = Self.usualKey(among: sorted.map(\.key))
        if usualKey == nil { translation.add("operation", at: operation.place) { .when(request, .status(200)) } }

        for member in sorted {
            let responses = translation.attempt("response") { () throws(Unsupported) in
                try self.responses(member, of: operation)
            }
            guard let responses else { continue }

            let isUsual = member.key == usualKey
            let ownPlace = JSON(.null, offset: member.keyOffset)
            let place = !isUsual && document.files.isInMainFile(ownPlace) ? ownPlace : operation.place
            for (index, ofType) in responses.enumerated() {
                let accepts = StubMatcher.header("Accept", .prefers(ofType.type, among: responses.map(\.type)))
                addRules(
                    for: ofType, key: member.key, among: members.map(\.key), isUsual: isUsual,
                    request: index == 0 ? request : request && accepts, isFirstType: index == 0, at: place)
            }
        }
    }

    /// The key of the response that a request with no `Prefer` header gets.
    private static func usualKey(among sortedKeys: [String]) -> String? {
        if let success = sortedKeys.first(where: { $0.hasPrefix("2") || $0.hasPrefix("3") }) { return success }
        if sortedKeys.contains("default") { return "default" }
        return sortedKeys.first { !$0.hasPrefix("1") }
    }

    /// Adds the rules for one media type of one key of `"responses"`, such as `404`, `4XX` or `default`.
    private func addRules(
        for responses: Responses, key: String, among keys: [String], isUsual: Bool, request: StubMatcher,
        isFirstType: Bool, at place: JSON
    ) {
        let isExactStatus = Int(key) != nil
        let prefersCode = PreferHeader.asksForStatus(key, among: keys)
        func withPreferredStatus(_ response: StubResponse) -> StubResponse {
            isExactStatus ? response : PreferHeader.takingStatusFromHeader(response)
        }

        if isUsual {
            // A further type of the usual response must not beat the only type of the response that is preferred.
            let usualRequest = isFirstType ? request : request && !PreferHeader.asksForStatus(otherThan: key)
            translation.add("response", at: place) { .when(usualRequest, responses.first) }
        }
        // The rule above already answers a request that prefers the usual response by its exact status.
        if !isUsual || !isExactStatus {
            translation.add("response", at: place) {
                .when(request && prefersCode, withPreferredStatus(responses.first))
            }
        }

        for (name, response) in responses.named {
            let prefersExample = PreferHeader.asksForExample(name)
            translation.add("example", at: place) {
                if isUsual {
                    // `Prefer: example=empty` needs no `code`, but `code=404, example=empty` is for another response.
                    return .when(request && prefersExample && !PreferHeader.asksForStatus(otherThan: key), response)
                }
                return .when(request && prefersCode && prefersExample, withPreferredStatus(response))
            }
        }
    }
}
