import StubdCore
import StubdFormats
import StubdTrials

/// The flags of `stubd sweep`.
struct SweepFlags {
    static let withValue: [String] = [
        "--failures", "--timeout", "--error-exit", "--report", "--jobs", "--only", "--mutations", "--seed", "--check",
        "--baseline", "--coverage", "--shard",
    ]
    static let switches: [String] = ["--persistent", "--mutate", "--thorough", "--same-output", "--update-baseline"]

    /// Each running command takes two of Dispatch's 255 threads.
    static let maximumJobs: Int = 64
    private static let maximumMutations: Int = 100_000

    var plan: TrialPlan = TrialPlan()
    /// Nil if `--seed` is not given, so that the config's seed applies.
    var seed: Int?
    /// The deadline for one run of the command.
    var timeout: Duration = .seconds(10)
    /// The exit codes by which the command reports an error. Nil means every code that does not stand for a signal.
    var errorCodes: [ClosedRange<Int32>]?
    /// A shell command that runs after each row.
    var check: String?
    var needsSameOutput: Bool = false
    /// The path of the baseline.
    var baseline: String?
    var updatesBaseline: Bool = false
    /// The path of the coverage file.
    var coverage: String?

    var namesOneRow: Bool {
        if case .named = plan.selection { return true }
        return false
    }

    /// The failures of `--failures`. The flag holds only their names, and the config may define some of them.
    ///
    /// A protocol's table is only looked up here, because a config may have a failure of the same name.
    func failures(definedIn setup: Setup) throws(StubError) -> [StubFailure] {
        var failures: [StubFailure] = []
        for given in plan.failures {
            let isCustom = setup.rules.customFailures.contains { $0.name == given.name }
            let table = isCustom ? nil : StubFailure.protocolTables.first { $0.key == given.name }?.value
            for name in (table ?? [given]).map(\.name) {
                let failure = try setup.rules.failure(named: name, by: "--failures")
                if !failures.contains(failure) { failures.append(failure) }
            }
        }
        return failures
    }

    /// Applies one of `switches`, and ignores any other flag.
    mutating func turnOn(_ flag: String) {
        switch flag {
        case "--persistent":
            plan.isPersistent = true
        case "--mutate":
            // A number from an earlier `--mutations` stays.
            if plan.mutationsPerAnswer == 0 {
                plan.mutationsPerAnswer = TrialPlan.usualMutationsPerAnswer
            }
        case "--thorough":
            plan.isThorough = true
        case "--same-output":
            needsSameOutput = true
        case "--update-baseline":
            updatesBaseline = true
        default:
            break
        }
    }

    /// Applies one of `withValue`, and ignores any other flag.
    mutating func set(_ flag: String, to value: String) throws(UsageError) {
        switch flag {
        case "--mutations":
            plan.mutationsPerAnswer = try Self.parseNumber(value, of: flag, in: 1...Self.maximumMutations)
        case "--seed":
            seed = try Self.parseNumber(value, of: flag, in: 0 ... .max)
        case "--jobs":
            plan.jobs = try Self.parseNumber(value, of: flag, in: 1...Self.maximumJobs)
        case "--only":
            plan.selection = .named(value)
        case "--shard":
            do {
                plan.shard = try Shard(value, from: flag)
            } catch {
                throw UsageError(message: error.description)
            }
        case "--check":
            guard !value.trimmed.isEmpty else { throw UsageError(message: "--check needs a command, and is empty") }
            check = value
        case "--baseline":
            baseline = value
        case "--coverage":
            coverage = value
        case "--failures":
            plan.failures = Self.parseFailures(value)
            plan.namesFailures = true
        case "--timeout":
            timeout = try Arguments.parseTime(value, of: flag)
        case "--error-exit":
            errorCodes = try Self.parseExitCodes(value)
        default:
            break
        }
    }

    private static func parseNumber(_ value: String, of flag: String, in range: ClosedRange<Int>) throws(UsageError)
        -> Int
    {
        guard let number = Int(value), range.contains(number) else {
            let bounds = "from \(range.lowerBound) to \(range.upperBound)"
            throw UsageError(message: "\(flag) must be a number \(bounds), found \(value.quoted)")
        }
        return number
    }

    /// Parses a list of failures and tables, such as `standard,tls-expired`. A failure that comes twice is kept once.
    private static func parseFailures(_ list: String) -> [StubFailure] {
        let tables: [String: [StubFailure]] = ["standard": .standard, "full": .full, "thorough": .thorough, "none": []]

        var failures: [StubFailure] = []
        for name in items(in: list) {
            let named = tables[name] ?? [StubFailure(name)]
            for failure in named where !failures.contains(failure) {
                failures.append(failure)
            }
        }
        return failures
    }

    /// Parses a list of exit codes and ranges, such as `1,20-30`.
    private static func parseExitCodes(_ list: String) throws(UsageError) -> [ClosedRange<Int32>] {
        let listed = items(in: list)
        let ranges = listed.compactMap(exitCodeRange)
        guard !ranges.isEmpty, ranges.count == listed.count else {
            throw UsageError(message: "--error-exit must list exit codes, such as 1,20-30, found \(list.quoted)")
        }
        return ranges
    }

    private static func exitCodeRange(_ item: String) -> ClosedRange<Int32>? {
        let (first, last) = item.cut(at: "-")
        guard let low = UInt8(first), let high = UInt8(last ?? first), low <= high else { return nil }
        return Int32(low)...Int32(high)
    }

    private static func items(in list: String) -> [String] {
        list.split(separator: ",").map { String($0).trimmed }
    }
}
