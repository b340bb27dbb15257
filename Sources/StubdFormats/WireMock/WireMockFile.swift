import StubdCore

/// Reads a file of WireMock 2 or 3 that holds one mapping or a list of them. See https://wiremock.org/docs/stubbing/.
///
/// A mapping is WireMock's word for a stub. Each becomes one rule.
struct WireMockFile {
    private static let defaultPriority: Int = 5
    private static let initialState: String = "Started"
    private static let mappingKeys: [String] = [
        "request", "response", "priority", "scenarioName", "requiredScenarioState", "newScenarioState", "id", "uuid",
        "name", "persistent", "metadata", "insertionIndex", "postServeActions", "serveEventListeners", "$schema",
    ]

    let translation: Translation
    let loader: FileLoader
    /// The `__files` folder, from which the path of a `bodyFileName` starts.
    let bodyFolder: Location
    /// Whether every response is a template, even one that names no transformer.
    let usesGlobalTemplating: Bool

    var reader: JSONReader { translation.reader }

    static func looksLikeMapping(_ json: JSON) -> Bool {
        guard let request = json["request"], request.members != nil, json["response"]?.members != nil else {
            return false
        }
        if urlKeys.contains(where: { $0 != "url" && request[$0] != nil }) { return true }

        // Other tools also save a "request" with a "url", but they write a whole URL or have keys of their own.
        guard request["url"]?.string?.hasPrefix("/") == true, let members = json.members else { return false }
        return members.allSatisfy { resemblesMappingKey($0.key) }
    }

    /// A misspelling of one of the longer keys counts, so that it is reported and the file is not skipped.
    private static func resemblesMappingKey(_ key: String) -> Bool {
        mappingKeys.contains(key) || Spelling.closest(to: key, in: mappingKeys.filter { $0.count > 4 }) != nil
    }

    func translate(_ root: JSON, keepsMappings: Bool = false) {
        guard root.members != nil else {
            reader.reportError(at: root, "expected a mapping or {\"mappings\": […]}, found \(root.summary)")
            return
        }
        for mapping in mappings(in: root) {
            translation.add("mapping", at: mapping) { () throws(Unsupported) in try rule(mapping) }
            if keepsMappings, translation.mappings.count < translation.rules.count {
                translation.mappings.append(mapping)
            }
        }
    }

    /// The list under `"mappings"`, or else the root as the only mapping.
    private func mappings(in root: JSON) -> [JSON] {
        guard root["mappings"] != nil else { return [root] }
        let fields = fields(root, "a file", keys: ["mappings", "meta", "$schema", "importOptions"])
        guard let list = fields["mappings"] else { return [root] }
        return items(list, "\"mappings\"")
    }

    private func rule(_ json: JSON) throws(Unsupported) -> StubRule {
        let fields = fields(json, "a mapping", keys: Self.mappingKeys)
        for key in ["id", "uuid"] {
            if let id = fields[key] { checkUUID(id, key: key) }
        }
        let request = try matcher(fields["request"])
        // Only the matcher of a mapping for GET has a `rawMethod`, and that mapping never answers HEAD.
        let response = try response(fields["response"], mayAnswerHEAD: request.rawMethod == nil)
        try rejectUnsupported(["postServeActions", "serveEventListeners"], in: fields)

        var rule = StubRule(request: request, responses: [response])
        // The lowest priority wins in WireMock, and the highest in stubd.
        let priority = int(fields["priority"], "\"priority\"") ?? Self.defaultPriority
        rule.priority = Self.defaultPriority - priority
        // Among mappings of the same priority the last one wins, however specific the others are.
        rule.lastWins = true
        readScenario(fields, into: &rule)
        return rule
    }

    /// See https://wiremock.org/docs/stateful-behaviour/.
    private func readScenario(_ fields: JSONReader.Fields, into rule: inout StubRule) {
        guard let scenario = text(fields["scenarioName"], "\"scenarioName\"") else { return }
        if let state = text(fields["requiredScenarioState"], "\"requiredScenarioState\"") {
            // A scenario whose state has never been set is in the initial state too.
            rule.requiredState[scenario] = state == Self.initialState ? [nil, state] : [state]
        }
        if let state = text(fields["newScenarioState"], "\"newScenarioState\"") { rule.newState[scenario] = state }
    }

    private func checkUUID(_ json: JSON, key: String) {
        let groups = (json.string ?? "").split(separator: "-", omittingEmptySubsequences: false)
        if groups.map(\.count) == [8, 4, 4, 4, 12], groups.joined().allSatisfy(\.isHexDigit) { return }
        reader.reportError(at: json, "\(key.quoted) must be a UUID, found \(json.summary); correct it, or remove it")
    }
}
