import StubdCore
import StubdEngine
import StubdFormats
import StubdServer

extension AdminCall {
    /// Nil for a route that is not supported.
    mutating func routeMappings(_ method: String, _ segments: [String]) throws(StubError) -> Reply? {
        guard segments.count <= 1, segments.first != "unmatched" else { return nil }

        switch (method, segments.first) {
        case ("GET", nil):
            let all = mappings.sorted { $0.priority < $1.priority }
            let page = all.dropFirst(try count("offset") ?? 0).prefix(try count("limit") ?? .max)
            return Self.list(Array(page), total: all.count)
        case ("POST", nil), ("POST", "new"):
            return .json(try add(single(request.body)).json, status: 201)
        case ("DELETE", nil):
            remove(mappings)
        case ("POST", "reset"):
            remove(state.added)
            server.withMainResponder { $0.rules.hiddenRuleIDs = nil }
            resetScenarios()
            clearRequests()
        case ("POST", "import"):
            try importMappings()
        case ("POST", "edit"):
            _ = try replace(id: Mapping.ownID(of: bodyJSON()) ?? "")
        case ("POST", "remove"):
            let json = try bodyJSON()
            let all = mappings
            let pattern = json["request"]?.withSortedKeys.text
            let found =
                all.first { $0.id == Mapping.ownID(of: json) }
                ?? all.first { $0.json["request"]?.withSortedKeys.text == pattern }
            remove([found].compactMap { $0 })
        case ("POST", "find-by-metadata"):
            let found = try filteredByMetadata(mappings)
            return Self.list(found, total: found.count)
        case ("POST", "remove-by-metadata"):
            remove(try filteredByMetadata(mappings))
        case ("GET", let id?):
            return .json(try mapping(id).json)
        case ("PUT", let id?):
            return .json(try replace(id: id).json)
        case ("DELETE", let id?):
            remove([try mapping(id)])
        default:
            return nil
        }
        return Self.done
    }

    /// Those that are being served, newest first.
    var mappings: [Mapping] {
        let (addedIDs, hiddenIDs) = server.withMainResponder { ($0.rules.addedIDs, $0.rules.hiddenRuleIDs ?? []) }
        let fromFiles = Mapping.all(in: setup).filter { !hiddenIDs.contains($0.ruleID) }
        // stubd's own API may have removed a rule.
        return (fromFiles + state.added.filter { addedIDs.contains($0.ruleID) }).reversed()
    }

    private static func list(_ mappings: [Mapping], total: Int) -> Reply {
        .json(.object(["mappings": .array(mappings.map(\.json)), "meta": .object(["total": .int(total)])]))
    }

    private func mapping(_ id: String) throws(StubError) -> Mapping {
        guard let found = mappings.first(where: { $0.id == id.lowercased() }) else {
            throw StubError(.notFound, "there is no mapping \(id.quoted)")
        }
        return found
    }

    func filteredByMetadata(_ mappings: [Mapping]) throws(StubError) -> [Mapping] {
        let filter = try RequestFilter(setup.matcher(ofValuePattern: request.body), in: responder.rules)
        return mappings.filter { mapping in
            guard let metadata = mapping.json["metadata"] else { return false }
            return filter.matches(HTTPRequest(method: "POST", target: "/", body: metadata.bytes))
        }
    }

    // MARK: Changing mappings

    private typealias Translated = (rule: StubRule, mapping: JSON)

    private func single(_ body: [UInt8]) throws(StubError) -> Translated {
        let translated = try setup.rules(ofMappings: body)
        guard translated.count == 1 else {
            throw StubError(.invalidInput, "this route takes one mapping; send a list to /__admin/mappings/import")
        }
        return translated[0]
    }

    private mutating func add(_ translated: Translated) throws(StubError) -> Mapping {
        let replacedID = Mapping.ownID(of: translated.mapping)
        return try add([translated], replacing: replacedID == nil ? [] : mappings.filter { $0.id == replacedID })[0]
    }

    /// No request sees the rules half changed.
    private mutating func add(_ translated: [Translated], replacing old: [Mapping]) throws(StubError) -> [Mapping] {
        let limit = server.ruleLimit
        let ruleIDs = try server.withMainResponder { (responder) throws(StubError) in
            let ids = try responder.rules.add(translated.map(\.rule), limit: limit, amongFiles: true)
            Self.remove(old, from: &responder.rules)
            return ids
        }
        forget(old)

        var random = SeededRandom(Int.random(in: .min ... .max))
        let added = zip(translated, ruleIDs).map {
            Mapping($0.mapping, ruleID: $1, isFromFile: false, fallbackID: random.uuid())
        }
        state.added += added
        return added
    }

    private mutating func replace(id: String) throws(StubError) -> Mapping {
        let old = try mapping(id)
        try replace([(old, single(request.body))])
        return try mapping(id)
    }

    /// An added mapping keeps its place among those of the same priority. One from a file becomes the newest.
    private mutating func replace(_ edits: [(old: Mapping, new: Translated)]) throws(StubError) {
        var editsByRuleID: [String: Translated] = [:]
        for (old, new) in edits {
            let members = (new.mapping.members ?? []) + [JSON.Member("id", .string(old.id))]
            editsByRuleID[old.ruleID] = (new.rule, JSON(.object(members.withoutRepeatedKeys)))
        }

        try server.withMainResponder { (responder) throws(StubError) in
            try responder.rules.replaceAdded(with: editsByRuleID.mapValues(\.rule))
        }
        state.added = state.added.map { old in
            guard let json = editsByRuleID[old.ruleID]?.mapping else { return old }
            return Mapping(json, ruleID: old.ruleID, isFromFile: false, fallbackID: old.id)
        }

        let fromFiles = edits.map(\.old).filter(\.isFromFile)
        _ = try add(fromFiles.compactMap { editsByRuleID[$0.ruleID] }, replacing: fromFiles)
    }

    /// WireMock adds the list from its end, so that the first mapping wins a tie.
    private mutating func importMappings() throws(StubError) {
        let options = try bodyJSON()["importOptions"]
        let existing = mappings
        let existingByID = Dictionary(existing.map { ($0.id, $0) }) { first, _ in first }

        var importedIDs: Set<String> = []
        var fresh: [Translated] = []
        var edits: [(old: Mapping, new: Translated)] = []
        for translated in try setup.rules(ofMappings: request.body) {
            let id = Mapping.ownID(of: translated.mapping)
            if let id, !importedIDs.insert(id).inserted { continue }

            if let old = existingByID[id ?? ""] {
                edits.append((old, translated))
            } else {
                fresh.append(translated)
            }
        }

        if options?["duplicatePolicy"]?.string != "IGNORE" { try replace(edits) }
        let deletesOthers = options?["deleteAllNotInImport"]?.bool == true
        _ = try add(fresh.reversed(), replacing: deletesOthers ? existing.filter { !importedIDs.contains($0.id) } : [])
    }

    private mutating func remove(_ mappings: [Mapping]) {
        server.withMainResponder { Self.remove(mappings, from: &$0.rules) }
        forget(mappings)
    }

    private mutating func forget(_ mappings: [Mapping]) {
        guard !mappings.isEmpty else { return }
        let ruleIDs = Set(mappings.map(\.ruleID))
        state.added.removeAll { ruleIDs.contains($0.ruleID) }

        let usedRuleIDs = Set(entries.compactMap(\.rule))
        state.retired = (state.retired + mappings).filter { usedRuleIDs.contains($0.ruleID) }
    }

    /// A mapping from a file is only hidden, and its file stays as it is. As in WireMock, a scenario lasts only as
    /// long as its mappings.
    private static func remove(_ mappings: [Mapping], from rules: inout SandboxRules) {
        guard !mappings.isEmpty else { return }

        rules.removeAdded(Set(mappings.filter { !$0.isFromFile }.map(\.ruleID)))
        let hiddenIDs = (rules.hiddenRuleIDs ?? []).union(mappings.filter(\.isFromFile).map(\.ruleID))
        rules.hiddenRuleIDs = hiddenIDs.isEmpty ? nil : hiddenIDs

        let remaining = rules.listed.filter { !hiddenIDs.contains($0.id) }.map(\.rule)
        let statesInUse = Set(remaining.flatMap { Array($0.requiredState.keys) + $0.newState.keys })
        for case let name? in mappings.map({ $0.json["scenarioName"]?.string }) where !statesInUse.contains(name) {
            rules.changeState([name: nil])
        }
    }
}
