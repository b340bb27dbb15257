import StubdCore

/// Reads an HTTP Archive (http://www.softwareishard.com/blog/har-12-spec/).
///
/// Each distinct request becomes a rule, and the responses that it got become that rule's sequence.
struct HARFile {
    let translation: Translation
    let settings: ReplaySettings
    /// Whether to search for credentials, which takes longer than all the rest.
    let findsCredentials: Bool
    /// Reads a body that was saved in a file beside the archive.
    let readFile: (String) throws -> [UInt8]

    private var reader: JSONReader { translation.reader }

    func translate(_ root: JSON) {
        guard let items = root["log"]?["entries"]?.items else {
            reader.reportError(at: root, "a HAR has a list at log.entries, and this has none; export it again")
            return
        }
        let entryReader = HAREntryReader(translation: translation, readFile: readFile)
        var entries: [HAREntry] = items.compactMap { json in
            translation.attempt("entry") { () throws(Unsupported) in try entryReader.entry(json) }
        }

        // Some tools write the entries in the order in which they ended. The sort is stable.
        if entries.allSatisfy({ $0.request.sentAt != nil }) {
            entries.sort { $0.request.sentAt ?? 0 < $1.request.sentAt ?? 0 }
        }
        addRules(for: entries)

        if findsCredentials {
            translation.credentials = HARCredentials(entries).warnings(reader)
        }
    }

    /// The groups are in the order of their first items.
    private static func grouped<Item>(_ items: [Item], by key: (Item) -> StubMatcher) -> [[Item]] {
        var groups = Dictionary(grouping: items, by: key)
        return items.compactMap { groups.removeValue(forKey: key($0)) }
    }

    private func addRules(for entries: [HAREntry]) {
        let origins = TokenOrigins()
        let saved = entries.map { entry in
            origins.note(entry.request, answer: entry.response)
            var request = entry.request
            request.digestUploads()
            return (
                entry: entry,
                exchange: SavedExchange(request, answer: entry.response, settings: settings, origins: origins)
            )
        }

        // A request to localhost matches rules of both schemes, and the first wins. The https rule goes first, because
        // the http one is usually just a redirect to it.
        let httpsFirst = saved.filter(\.exchange.isHTTPS) + saved.filter { !$0.exchange.isHTTPS }
        for sameEndpoint in Self.grouped(httpsFirst, by: \.exchange.endpoint) {
            var endpoint = EndpointMatchers(settings: settings, origins: origins)
            for item in sameEndpoint { endpoint.add(item.exchange) }

            translation.leftOutLocations.formUnion(endpoint.leftOutLocations)
            for group in Self.grouped(Array(zip(endpoint.matchers, sameEndpoint)), by: \.0) {
                addRule(for: group.map(\.1.entry), matching: group[0].0)
            }
        }
    }

    /// Makes one rule from the entries of a repeated request. An entry whose response body was not saved is left out,
    /// unless that is so for all of them. They are then served with empty bodies.
    private func addRule(for group: [HAREntry], matching request: StubMatcher) {
        let hasCompleteResponse = group.contains { !$0.isBodyLost }
        var responses: [StubResponse] = group.compactMap { entry in
            translation.attempt("entry") { () throws(Unsupported) in
                if entry.isBodyLost {
                    let problem = "the body of this answer was not saved"
                    if hasCompleteResponse { throw Unsupported(at: entry.json, because: problem) }
                    reader.reportWarning(
                        at: entry.json, "\(problem), so it is served empty; export the HAR with its content")
                }
                return entry.response
            }
        }

        // A sequence repeats its last response anyway.
        while responses.count > 1, responses.last == responses[responses.count - 2] { responses.removeLast() }
        translation.add("entry", at: group[0].json) { StubRule(request: request, responses: responses) }
    }
}

extension SavedExchange {
    fileprivate var isHTTPS: Bool { endpoint.hosts.first?.operand.hasPrefix("https:") == true }
}
