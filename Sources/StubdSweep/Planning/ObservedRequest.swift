import StubdCore

/// A distinct request that a clean run made, and the means to fail it alone in a later run.
package struct ObservedRequest: Sendable {
    /// The same request again, such as a retry, has the same identity.
    private struct Identity: Hashable {
        let method: String
        let host: String
        let target: String
        let body: [UInt8]
        let bodySize: Int

        init(_ entry: StubJournalEntry) {
            (method, host, target, body, bodySize) = (
                entry.method, entry.host, entry.target, entry.body, entry.bodySize
            )
        }
    }

    /// How reports name it, such as `GET /receipts`.
    package let label: String
    private let entry: StubJournalEntry
    /// What its rule answered last, since a first answer may only have asked for a retry.
    private let answer: StubJournalEntry.RuleAnswer?
    /// The clean run's requests with the same method and host, this one too.
    private let siblings: [StubJournalEntry]

    /// The distinct requests among `chosen`, in the order of their first arrival in `run`.
    package static func distinct(_ chosen: [StubJournalEntry], in run: [StubJournalEntry]) -> [ObservedRequest] {
        var remaining: [Identity: [StubJournalEntry]] = Dictionary(grouping: run, by: Identity.init)

        let repeats: [[StubJournalEntry]] = chosen.sorted { $0.number < $1.number }
            .compactMap { remaining.removeValue(forKey: Identity($0)) }
        let namesakes: [String: Int] = repeats.reduce(into: [:]) { $0[name(of: $1[0]), default: 0] += 1 }
        return repeats.map { entries in
            let first: StubJournalEntry = entries[0]
            let place: String = namesakes[name(of: first)] == 1 ? "" : " (request \(first.number))"
            return ObservedRequest(
                label: name(of: first) + place, entry: first, answer: entries.last?.ruleAnswer,
                siblings: run.filter { isSibling($0, of: first) })
        }
    }

    /// Whether the failure can show on this request.
    package func admits(_ failure: StubFailure) -> Bool { failure.applies(toMethod: entry.method, answer: answer) }

    /// Aims a failure at just this target, and at this body if the run sent others there.
    package func aim(_ failure: StubFailure) -> ForcedFailure {
        var matcher: StubMatcher = .target(.equals(entry.target))
        var alike: [StubJournalEntry] = siblings.filter { $0.target == entry.target }
        if alike.contains(where: { Identity($0) != Identity(entry) }), entry.body.count == entry.bodySize,
            let text = entry.body.exactText
        {
            matcher = matcher && ((try? JSON.parse(entry.body)) == nil ? .body(.equals(text)) : .json(text))
            alike = alike.filter { $0.body == entry.body }
        }
        return forced(failure, matcher, alike: alike)
    }

    /// Aims again after runs in which the request never came as it had: part of it, such as an id or a time, changes
    /// from run to run. Only what came again in each of those runs is kept. Nil if they had nothing like it.
    package func aim(_ failure: StubFailure, despiteChangesIn runs: [[StubJournalEntry]]) -> ForcedFailure? {
        let known: Set<Identity> = Set(siblings.map(Identity.init))
        var steady: Set<RequestPart> = RequestPart.all(of: entry)
        for run in runs {
            let changed: [StubJournalEntry] = run.filter {
                $0.rule == entry.rule && Self.isSibling($0, of: entry) && !known.contains(Identity($0))
            }
            // The likest one stands for this request. Mixing the parts of several could describe none of them.
            guard
                let shared = changed.map({ steady.intersection(RequestPart.all(of: $0)) }).max(by: {
                    $0.count < $1.count
                })
            else { return nil }
            steady = shared
        }
        return forced(
            failure, RequestPart.matcher(for: steady, of: entry),
            alike: siblings.filter {
                RequestPart.depth(of: $0) == RequestPart.depth(of: entry)
                    && steady.isSubset(of: RequestPart.all(of: $0))
            })
    }

    /// - Parameter alike: The requests that `matcher` cannot tell from this one, which are told apart by their turn.
    private func forced(_ failure: StubFailure, _ matcher: StubMatcher, alike: [StubJournalEntry]) -> ForcedFailure {
        var request: StubMatcher = .method(.equals(entry.method)) && matcher
        if !entry.request.isAddressedLocally, Authority(entry.host).isWellFormed {
            request.hosts = [.equals(entry.host)]
        }
        var others: [StubJournalEntry] = alike.filter { Identity($0) != Identity(entry) }
        // The rule is named only if it must be, since a retry with a new token may match another.
        let rule: String? = others.contains { $0.rule != entry.rule } ? entry.rule : nil
        others.removeAll { $0.rule != entry.rule }
        // If a later one failed too, its error could cover for a service that hides this one's.
        return ForcedFailure(
            failure, request: request, rule: rule,
            skip: others.count { $0.number < entry.number },
            times: others.contains { $0.number > entry.number } ? 1 : nil)
    }

    private static func isSibling(_ other: StubJournalEntry, of entry: StubJournalEntry) -> Bool {
        other.method == entry.method && other.host == entry.host
    }

    private static func name(of entry: StubJournalEntry) -> String {
        "\(entry.method) \(entry.request.isAddressedLocally ? "" : entry.host)\(entry.target)".excerpt()
    }
}

extension StubFailure {
    /// Content rows need an answer with a body, `malformed-json` one with JSON, and HEAD has no body to damage.
    func applies(toMethod method: String, answer: StubJournalEntry.RuleAnswer?) -> Bool {
        if method == "HEAD" { return !damagesBody && !isContentRow }
        guard isContentRow, let answer else { return true }
        return answer.size > 0 && (self != .malformedJSON || MediaType.isJSON(answer.contentType))
    }
}
