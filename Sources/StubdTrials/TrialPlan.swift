import StubdCore

/// The settings of one table or sweep: which failures to try, and how. A table is a plan that has `expectations`.
package struct TrialPlan: Sendable {
    /// Which of the planned rows run.
    package enum Selection: Sendable {
        case all
        /// The row with this name, or the rows of the failure with this name, as in `--only`. If there is none, the run
        /// throws.
        case named(String)
        /// The first-round rows of the failures that the closure accepts, as for one test case of a table. The second
        /// round covers each new request that these rows are the first to cause, with every failure.
        case firstRound(@Sendable (StubFailure) -> Bool)
    }

    /// The name of the run that has no failure.
    package static let success: String = "success"
    /// The value of `mutationsPerAnswer` under `--mutate`.
    package static let usualMutationsPerAnswer: Int = 200

    /// The failures to try. Under `thorough`, the planner adds more if this list equals `.full` or `.thorough`.
    package var failures: [StubFailure] = .full
    /// Whether the user is known to have named `failures`. The tables of WebSockets, HTTP/2 and gRPC are then not added.
    package var namesFailures: Bool = false
    /// The config can turn this on too.
    package var isThorough: Bool = false
    /// Whether a sweep's failure also hits the later attempts at its request. A table ignores this, and fails retries
    /// anyway. A mutation and `stale-connection` always fire once.
    package var isPersistent: Bool = false
    /// Whether the failures that stall throw `URLError.timedOut` with no wait.
    package var isAtOnce: Bool = false
    /// Whether the flow's requests can go through the forwarder of the Swift stub's session. The forwarder can throw
    /// the error of a bad certificate with no TLS handshake, so such a failure applies to plain HTTP too.
    package var hasForwarder: Bool = true
    /// How many changes to try on each JSON answer.
    package var mutationsPerAnswer: Int = 0
    package var seed: Int = 0
    package var acceptances: [StubAcceptance] = []
    package var selection: Selection = .all
    /// The names of failures, or of whole rows, that are left out of the selection.
    package var skippedRows: Set<String> = []
    /// Narrows the selection to one shard, unless the selection is by name. A second-round row belongs to the shard of
    /// the row that it follows.
    package var shard: Shard?
    /// Whether runs with other failures may use the same baseline, as each job of a CI matrix does with its own
    /// `--failures`. The lines of the failures that this run does not try are then kept.
    package var sharesBaseline: Bool = false
    /// Whether the report lists the endpoints that were called, with the failures that each met.
    package var recordsCoverage: Bool = false
    /// How many rows may run at once, or nil to leave that to the scheduler.
    package var jobs: Int?
    /// If set, the rows that hung run again, this many at a time, and that run is judged. It is for runs that may have
    /// hung only because there were so many, as when commands wait for one lock.
    package var jobsForHungRows: Int?
    package var expectations: TableExpectations?

    package init() {}

    /// The failures that can be listed before anything runs. The config's `thorough` and a request's protocol may add
    /// more.
    package var failuresKnownInAdvance: [StubFailure] {
        Planner(plan: self, settings: TrialSettings()).failuresOfEveryRequest
    }

    /// The shard that applies.
    var effectiveShard: Shard? {
        if case .named = selection { return nil }
        return shard
    }

    /// Whether other test cases or other shards run the rest of the first round.
    var sharesFirstRound: Bool {
        if case .firstRound = selection { return true }
        return effectiveShard != nil
    }

    var isTable: Bool { expectations != nil }

    /// The matchers to look up in each observed run: a table's `failingRequests`, or one for each acceptance of a
    /// sweep. `Trial.found` has the results in the same order.
    var searches: [StubMatcher] { expectations?.requests ?? acceptances.map { $0.request ?? .any } }
}
