import StubdCore
import StubdEngine

/// Writes journal entries as WireMock does.
struct RequestLog {
    let mappingsByRuleID: [String: Mapping]
    /// When the sandbox was made, in milliseconds since 1970.
    private let start: Int
    private let generation: Int

    init(start: Int, generation: Int, mappings: [Mapping]) {
        self.start = start
        self.generation = generation
        mappingsByRuleID = Dictionary(mappings.map { ($0.ruleID, $0) }) { first, _ in first }
    }

    /// A UUID that is the same on every call.
    func id(of entry: StubJournalEntry) -> String {
        var random = SeededRandom(start, generation, entry.number)
        return random.uuid()
    }

    /// In milliseconds since 1970.
    func time(of entry: StubJournalEntry) -> Int { start + entry.time.inMilliseconds }

    /// What WireMock calls a `LoggedRequest`.
    func request(_ entry: StubJournalEntry) -> JSON {
        let request = entry.request
        let query = Self.valuesByName(PercentEncoding.pairs(in: request.query.bytes)).map { name, values in
            JSON.Member(name, .object(["key": .string(name), "values": .array(values)]))
        }
        let cookies = Self.valuesByName(request.headers.cookies).map {
            JSON.Member($0.name, .oneOrMany($0.values) ?? .null)
        }

        return .object([
            "url": .string(entry.target), "absoluteUrl": .string(request.origin() + entry.target),
            "method": .string(entry.method), "headers": entry.headers.json, "cookies": JSON(.object(cookies)),
            "queryParams": JSON(.object(query)), "browserProxyRequest": .bool(request.isProxied),
            "loggedDate": .int(time(of: entry)), "loggedDateString": .string(isoTime(milliseconds: time(of: entry))),
            "body": .string(entry.body.lossyText), "bodyAsBase64": .string(Base64.encode(entry.body)),
            "scheme": .string(request.scheme), "host": .string(request.host), "port": .int(request.port),
        ])
    }

    /// What WireMock calls a `ServeEvent`.
    func event(_ entry: StubJournalEntry) -> JSON {
        let mapping = entry.rule.flatMap { mappingsByRuleID[$0] }?.json
        let status = JSON.int(entry.status ?? 0)
        let body = entry.sentAnswer?.body ?? []
        let definition = JSON.object(["status": status, "fromConfiguredStub": entry.miss == nil ? nil : .bool(false)])

        return .object([
            "id": .string(id(of: entry)), "request": request(entry),
            "responseDefinition": mapping?["response"] ?? definition,
            "response": .object([
                "status": status, "headers": entry.sentAnswer?.headers.json, "body": .string(body.lossyText),
                "bodyAsBase64": .string(Base64.encode(body)),
            ]),
            "wasMatched": .bool(entry.miss == nil), "stubMapping": mapping,
        ])
    }

    private static func valuesByName(_ pairs: [PercentEncoding.Pair]) -> [(name: String, values: [JSON])] {
        Dictionary(grouping: pairs, by: \.name.lossyText)
            .map { name, pairs in (name: name, values: pairs.map { .string($0.value.lossyText) }) }
            .sorted { $0.name < $1.name }
    }
}
