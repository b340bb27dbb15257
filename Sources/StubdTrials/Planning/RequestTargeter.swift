import StubdCore

/// Aims a failure at one request of a flow, so that the flow's other requests get their usual answers.
///
/// It selects the request by its operation, as the observed runs showed it. A value that looked steady may still
/// change, from run to run or from attempt to attempt. So if the failure does not hit the request or its retry, the
/// targeter learns from that run, and the row can run again.
struct RequestTargeter {
    /// How long the failure lasts.
    enum Reach {
        /// The request fails once.
        case once
        /// The request fails, and so does each later request of its operation. A persistent sweep uses this.
        case fromThenOn
        /// The request and its retries fail. A later request that is not a retry is left alone, if it can be told from
        /// one. A table uses this.
        case everyAttempt
    }

    /// How many requests to fail for one attempt. A client in a redirect loop makes up to 21 before it gives up.
    private static let requestsInRedirectLoop: Int = 25

    /// The catalogue, with what later runs have added to it.
    private(set) var catalogue: OperationCatalogue
    /// Whether `catalogue` differs from the observation's, so that the row must be judged with this one.
    private(set) var hasLearned: Bool = false
    /// The target: the request to fail, as the observed run had it.
    private let entry: StubJournalEntry
    /// The position of the request's operation in the catalogue.
    private let operation: Int
    private let reach: Reach
    /// The requests of the observed run, without those that got the first failure of a second round.
    private let observed: [StubJournalEntry]
    private var selector: OperationSelector
    /// How many attempts to fail if `mustStop` is true. It grows by one for each retry that escapes the failure.
    private var attempts: Int = 1

    /// - Parameter followsFailover: Whether the operation also fails on a host that the clean run did not use.
    init?(at entry: StubJournalEntry, in observation: Observation, reach: Reach, followsFailover: Bool) {
        catalogue = observation.reference.catalogue
        guard let operation = catalogue.knownOperation(of: entry) else { return nil }
        self.entry = entry
        self.operation = operation
        self.reach = reach
        observed = observation.entries.filter { !$0.isForced }

        var pattern = catalogue.patterns[operation]
        // With no `cleanRunHosts`, a pattern matches only its own host. A target on another host is itself a failover,
        // and needs them to match at all.
        if !followsFailover, pattern.host == entry.host { pattern.cleanRunHosts = nil }
        selector = OperationSelector(pattern, except: catalogue.narrowerPatterns(than: operation))
    }

    /// What the sandbox must be told for `failure` to hit this request.
    func forced(_ failure: StubFailure, traits: FailureTraits) -> ForcedFailure {
        if traits.failsHandshake, entry.request.isEncrypted { return forcedOnHandshake(failure) }

        let (alike, rule) = requestsAlike
        var forced = ForcedFailure(failure, rule: rule, skip: alike.count { $0.number < entry.number }, isPlanned: true)
        forced.operation = selector
        if traits.failsHandshake { forced.request = entry.methodAndHost }
        if reach == .once {
            forced.times = 1
        } else if mustStop {
            forced.times = attempts * (traits.isRedirect ? Self.requestsInRedirectLoop : 1)
        }
        return forced
    }

    /// Whether the target came in `run` and was not failed.
    func wasReached(in run: [StubJournalEntry]) -> Bool {
        let (alike, rule) = requestsAlike
        let came = run.count { !$0.isForced && selector.selects($0) && (rule == nil || $0.rule == rule) }
        return came > alike.count { $0.number < entry.number }
    }

    /// Whether the target repeats an earlier request, and `run` had that request but ended before this repeat. A poll
    /// on a timer can do that, since it does not ask equally often in each run.
    func isRepeat(thatDidNotComeIn run: [StubJournalEntry]) -> Bool {
        let occurrence = observed.count { $0.number <= entry.number && $0.hasSameValues(as: entry) }
        let timesInRun = run.count { $0.hasSameValues(as: entry) }
        return timesInRun >= 1 && timesInRun < occurrence
    }

    /// Learns from a run in which the failure hit nothing. Such a run is in effect one more observed run, and may show
    /// that another value is volatile. Returns false if it had no request like the target.
    mutating func widen(afterMissingIn run: [StubJournalEntry]) -> Bool {
        guard widen(toFitOneOf: run) else { return false }
        var learned = selector.pattern
        // `init` may have cleared the selector's hosts, but the judge must still recognise a failover.
        learned.cleanRunHosts = catalogue.patterns[operation].cleanRunHosts
        catalogue.replacePattern(at: operation, with: learned)
        hasLearned = true
        return true
    }

    /// Learns from a run that met the failure and still succeeded. A retry with a counter in it, such as `attempt=2`,
    /// can escape the failure. Returns true if the aim has changed so that the next run fails that retry too.
    mutating func catchRetry(in run: [StubJournalEntry]) -> Bool {
        guard reach != .once else { return false }
        let answered = run.filter { !$0.isForced && looksLikeAttempt($0) }
        // The target itself failed. So with no retry, fewer such requests were answered than the observed run had.
        guard answered.count >= observed.count(where: looksLikeAttempt) else { return false }
        if widen(toFitOneOf: answered) { return true }
        attempts += 1
        return mustStop
    }

    /// The observed requests that the selector cannot tell from the target, including the target. The failure finds the
    /// target among them by skipping the earlier ones.
    ///
    /// `rule` is set if the failure must also be narrowed to the target's rule. That is avoided where possible, since a
    /// retry with a new token may match another rule.
    private var requestsAlike: (requests: [StubJournalEntry], rule: String?) {
        let alike = observed.filter(selector.selects)
        let wasAnswered = entry.failure == nil && (entry.status ?? 500) < 400
        let needsRule = alike.contains { other in
            guard other.rule != entry.rule else { return false }
            guard other.hasSameValues(as: entry) else { return true }
            // The values are the same, and the rule differs. After an error such as a 401, that is the retry, and must
            // fail too. After a good answer, it is a request of its own.
            return wasAnswered && other.number > entry.number
        }
        guard needsRule, reach == .everyAttempt, let rule = entry.rule else { return (alike, nil) }
        return (alike.filter { $0.rule == rule }, rule)
    }

    /// Whether the failure must end before a later, different request that the selector cannot tell from the target. If
    /// that request failed too, its error would pass the row even for a service that hides the target's failure.
    private var mustStop: Bool {
        reach == .everyAttempt
            && requestsAlike.requests.contains { $0.number > entry.number && !$0.hasSameValues(as: entry) }
    }

    /// A TLS handshake shows only its host, so the target is picked by counting the handshakes before it. Each
    /// connection has one. In HTTP/1.1 so has each request, since the sandbox of such a row keeps no connection open.
    private func forcedOnHandshake(_ failure: StubFailure) -> ForcedFailure {
        let matcher = entry.methodAndHost
        let earlier = observed.filter { other in
            other.number < entry.number && other.request.isEncrypted
                && (other.host == entry.host || matcher.hosts.isEmpty)
        }
        let skip = Set(earlier.map(\.connection)).count
        return ForcedFailure(failure, request: matcher, skip: skip, times: reach == .once ? 1 : nil, isPlanned: true)
    }

    /// Widens the pattern to fit the request of `run` that is most like the target. Returns whether it changed.
    /// Only one request is used, since a mix of the values of several could describe none of them.
    private mutating func widen(toFitOneOf run: [StubJournalEntry]) -> Bool {
        let candidates = run.filter { other in
            other.method == entry.method && other.host == entry.host && other.rule == entry.rule
                && other.fingerprint.segmentCount == entry.fingerprint.segmentCount
                && other.fingerprint.operation == entry.fingerprint.operation
                && !other.isForced && !selector.selects(other) && catalogue.knownOperation(of: other) == nil
        }
        let patterns = candidates.map(selector.pattern.widened(toFit:))
        guard let closest = patterns.max(by: { $0.steady.count < $1.steady.count }), closest != selector.pattern else {
            return false
        }
        selector.pattern = closest
        return true
    }

    /// Whether `other` may be the target or a retry of it. A request to another path is a fallback, unless the selector
    /// matches it. In a table, a request whose query has other names is a fallback too.
    private func looksLikeAttempt(_ other: StubJournalEntry) -> Bool {
        func queryNames(_ entry: StubJournalEntry) -> Set<[UInt8]> {
            Set(PercentEncoding.pairs(in: entry.request.query.bytes).map(\.name))
        }
        guard other.method == entry.method, other.fingerprint.operation == entry.fingerprint.operation else {
            return false
        }
        let isAtSamePath = other.host == entry.host && other.path == entry.path
        guard isAtSamePath || selector.selects(other) else { return false }
        return reach == .fromThenOn || queryNames(other) == queryNames(entry)
    }
}
