import StubdCore

/// A request of a flow, known by its method, host, path and occurrence, so that every run finds the same one.
struct FlowRequest: Sendable {
    private struct Key: Hashable {
        let method: String
        let host: String
        /// The path, or for one that changes from run to run, the rule that it matched.
        let place: Place
    }

    private enum Place: Hashable {
        case path(String)
        case rule(String)
    }

    /// Such as `GET /receipts`, and `GET /receipts #2` for the second.
    let label: String
    let entry: StubJournalEntry
    private let matcher: StubMatcher
    private let rule: String?
    private let earlier: Int

    /// Whether one clean run leaves it open which paths, or how many repeats, come every time.
    static func needsSecondRun(after run: Trial) -> Bool {
        let entries: [StubJournalEntry] = run.journal.entries
        return entries.contains { pattern(of: $0, in: run) != nil }
            || Set(entries.map(RequestIdentity.init)).count < entries.count
    }

    /// The requests of `run` that `other`, a second clean run, had too.
    static func all(in run: Trial, confirmedBy other: Trial?) -> [FlowRequest] {
        let again: [StubJournalEntry] = (other ?? run).journal.entries
        let steadyPaths: Set<String> = Set(again.map(\.path)).intersection(run.journal.entries.map(\.path))
        func key(_ entry: StubJournalEntry) -> Key {
            Key(
                method: entry.method, host: entry.host,
                place: steadyPaths.contains(entry.path) ? .path(entry.path) : .rule(entry.rule ?? ""))
        }
        let confirmed: [Key: Int] = again.reduce(into: [:]) { $0[key($1), default: 0] += 1 }
        var seen: [Key: Int] = [:]
        var names: [String: Int] = [:]
        return run.journal.entries.compactMap { entry in
            let earlier: Int = seen[key(entry)] ?? 0
            seen[key(entry)] = earlier + 1
            // A first request always gets its rows. If it does not come every time, they say so.
            guard earlier < max(1, confirmed[key(entry)] ?? 0) else { return nil }

            let isSteady: Bool = steadyPaths.contains(entry.path)
            var matcher: StubMatcher = .method(.equals(entry.method))
            if !entry.request.isAddressedLocally, Authority(entry.host).isWellFormed {
                matcher.hosts = [.equals(entry.host)]
            }
            if isSteady {
                matcher.paths = [literal(entry.path)]
            } else if !steadyPaths.isEmpty {
                matcher.noneOf = [StubMatcher { $0.paths = steadyPaths.sorted().map(literal) }]
            }
            let path: String = isSteady ? entry.path : pattern(of: entry, in: run) ?? entry.path
            let name: String = "\(entry.method) \(entry.request.isAddressedLocally ? "" : entry.host)\(path)".excerpt()
            names[name, default: 0] += 1
            return FlowRequest(
                label: name + (names[name] == 1 ? "" : " #\(names[name] ?? 0)"), entry: entry, matcher: matcher,
                rule: isSteady ? nil : entry.rule, earlier: earlier)
        }
    }

    func aim(_ failure: StubFailure, persistent: Bool) -> ForcedFailure {
        ForcedFailure(
            failure, request: matcher, rule: rule, skip: earlier, times: persistent ? nil : 1, isPlanned: true)
    }

    private static func literal(_ path: String) -> StubText {
        .equals(PercentEncoding.encode(path.utf8) { $0 < 0x80 && !"*{}#".utf8.contains($0) })
    }

    /// The path of the entry's rule, if that can stand for more than one.
    private static func pattern(of entry: StubJournalEntry, in run: Trial) -> String? {
        guard let paths = entry.rule.flatMap({ run.rules[$0] })?.request.paths else { return nil }
        if paths.isEmpty { return "/**" }
        return paths.first { $0.test != .equals || $0.operand.contains("*") || $0.operand.contains("{") }?.operand
    }
}
