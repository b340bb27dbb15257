import StubdCore
import StubdEngine
import StubdFormats
import StubdServer

extension AdminCall {
    private static let mostNearMisses: Int = 3

    /// Nil for a route that is not supported.
    mutating func routeRequests(_ method: String, _ segments: [String]) throws(StubError) -> Reply? {
        switch (method, segments) {
        case ("GET", []):
            return try listEvents()
        case ("DELETE", []), ("POST", ["reset"]):
            clearRequests()
            return Self.done
        case ("POST", ["count"]):
            return Self.result(["count": .int(try matchingEntries().count)])
        case ("POST", ["find"]):
            return Self.result(["requests": .array(try matchingEntries().map(log.request))])
        case ("POST", ["remove"]):
            return remove(try matchingEntries())
        case ("POST", ["remove-by-metadata"]):
            let ruleIDs = Set(try filteredByMetadata(mappings + state.retired).map(\.ruleID))
            return remove(entries.filter { ruleIDs.contains($0.rule ?? "") })
        case ("GET", ["unmatched"]):
            return Self.result(["requests": .array(entries.reversed().filter { $0.miss != nil }.map(log.request))])
        case ("GET", ["unmatched", "near-misses"]):
            return try nearMissesOfUnmatched()
        case ("GET", _) where segments.count == 1:
            return .json(log.event(try entry(segments[0])))
        case ("DELETE", _) where segments.count == 1:
            if let found = try? entry(segments[0]) { state.removedRequests.insert(found.number) }
            return Self.done
        default:
            return nil
        }
    }

    mutating func clearRequests() {
        state.lastClearedRequest = responder.journal.total
        state.removedRequests = []
        state.retired = []
    }

    private var log: RequestLog {
        RequestLog(start: server.startTime, generation: state.generation, mappings: mappings + state.retired)
    }

    /// Oldest first.
    var entries: [StubJournalEntry] {
        responder.journal.entries(after: state.lastClearedRequest).filter { !state.removedRequests.contains($0.number) }
    }

    private static func result(_ members: KeyValuePairs<String, JSON?>) -> Reply {
        let status = JSON.Member("requestJournalDisabled", .bool(false))
        return .json(JSON(.object((JSON.object(members).members ?? []) + [status])))
    }

    private func entry(_ id: String) throws(StubError) -> StubJournalEntry {
        let log = log
        guard let found = entries.first(where: { log.id(of: $0) == id.lowercased() }) else {
            throw StubError(.notFound, "there is no request \(id.quoted)")
        }
        return found
    }

    /// A count that is too low would pass a check that a request was never made, so an incomplete journal is an error.
    private func matchingEntries() throws(StubError) -> [StubJournalEntry] {
        let matcher = try setup.matcher(ofRequestPattern: request.body)
        let filter = try RequestFilter(matcher, in: responder.rules)
        guard responder.journal.dropped <= state.lastClearedRequest else {
            throw StubError(
                .unavailable,
                "the journal has dropped its oldest requests; reset it more often, or raise limits.journalEntries")
        }

        var bodilessMatcher = StubMatcher.any
        bodilessMatcher.paths = matcher.paths
        bodilessMatcher.rawPath = matcher.rawPath
        bodilessMatcher.target = matcher.target
        let addressFilter = try RequestFilter(bodilessMatcher, in: responder.rules)
        let readsBody = ["bodyPatterns", "multipartPatterns", "formParameters"].contains {
            (try? bodyJSON())?[$0]?.childCount ?? 0 > 0
        }

        let entries = entries
        if readsBody,
            let cut = entries.first(where: { $0.body.count < $0.bodySize && addressFilter.matches($0.request) })
        {
            throw StubError(
                .unavailable, "the journal has not kept the whole body of \(cut.target.quoted), so it cannot be matched"
            )
        }
        return entries.filter { filter.matches($0.request) }
    }

    private mutating func remove(_ entries: [StubJournalEntry]) -> Reply {
        state.removedRequests.formUnion(entries.map(\.number))
        return .json(.object(["serveEvents": .array(entries.map(log.event))]))
    }

    private func listEvents() throws(StubError) -> Reply {
        var newestFirst = Array(entries.reversed())
        if parameter("unmatched") == "true" { newestFirst.removeAll { $0.miss == nil } }
        if let id = parameter("matchingStub") {
            let ruleIDs = (mappings + state.retired).filter { $0.id == id.lowercased() }.map(\.ruleID)
            newestFirst.removeAll { !ruleIDs.contains($0.rule ?? "") }
        }
        let total = newestFirst.count

        let log = log
        if let since = parameter("since") {
            let comparison = try TimeComparison(.after(since.replacing(" ", with: "+")))
            newestFirst.removeAll { !comparison.matches(isoTime(milliseconds: log.time(of: $0))) }
        }
        let events = newestFirst.prefix(try count("limit") ?? .max).map(log.event)
        return Self.result(["requests": .array(events), "meta": .object(["total": .int(total)])])
    }

    // MARK: Near misses

    /// The Java client asks for these to word a failed `verify`.
    func nearMissesOfPattern() throws(StubError) -> Reply {
        let filter = try RequestFilter(setup.matcher(ofRequestPattern: request.body), in: responder.rules)
        let pattern = try bodyJSON()
        let log = log

        let nearest = entries.map { (entry: $0, distance: filter.distance(to: $0.request)) }.sorted {
            $0.distance < $1.distance
        }
        let misses: [JSON] = nearest.prefix(Self.mostNearMisses).map { entry, distance in
            .object([
                "request": log.request(entry), "requestPattern": pattern, "matchResult": Self.matchResult(distance),
            ])
        }
        return .json(.object(["nearMisses": .array(misses)]))
    }

    private func nearMissesOfUnmatched() throws(StubError) -> Reply {
        let log = log
        let rules = responder.rules
        let matcherByID = Dictionary(rules.listed.map { ($0.id, $0.rule.request) }) { first, _ in first }

        var misses: [JSON] = []
        for entry in entries {
            for near in entry.miss?.nearest ?? [] {
                guard let mapping = log.mappingsByRuleID[near.rule], let matcher = matcherByID[near.rule] else {
                    continue
                }
                let distance = try RequestFilter(matcher, in: rules).distance(to: entry.request)
                misses.append(
                    .object([
                        "request": log.request(entry), "stubMapping": mapping.json,
                        "matchResult": Self.matchResult(distance),
                    ]))
            }
        }
        return .json(.object(["nearMisses": .array(misses)]))
    }

    private static func matchResult(_ distance: Double) -> JSON { .object(["distance": JSON(.number("\(distance)"))]) }
}
