import StubdCore
import StubdTrials

/// The command line, parsed.
struct Arguments {
    private struct GivenFlag {
        let name: String
        /// Nil for a switch.
        var value: String?
    }

    static let logFormats: [String] = ["text", "json"]
    /// The flags that take no value.
    static let switches: [String] =
        ["--quiet", "--strict", "--force", "--path", "--renew", "--wiremock-global-templating", "--help", "--version"]
        + ["--rewrite-urls", "--wiremock-admin", "--http2"] + SweepFlags.switches
    private static let repeatableFlags: [String] = [
        "--stubs", "--report", "--upstream", "--redact", "--keep", "--alias", "--header", "--param",
    ]
    private static let fileAdvice: String = "name files with --config FILE or --stubs PATH"

    private(set) var command: Command = .serve
    private(set) var stubs: [String] = []
    private(set) var port: Int?
    private(set) var aliases: Set<String> = []
    private(set) var upstreams: [Upstream] = []
    private(set) var upstreamTimeout: Duration?
    private(set) var sweep: SweepFlags = SweepFlags()
    private(set) var drift: DriftFlags = DriftFlags()
    /// The user's command and its arguments, which follow `--`.
    private(set) var program: [String] = []
    /// The word that follows `init`, `schema` or `completions`.
    private(set) var operand: String?
    /// The files that `stubd coverage` reads.
    private(set) var coverageFiles: [String] = []
    /// The percentage of `--min`.
    private(set) var leastCoverage: Double?
    /// Every flag, in the order of the command line.
    private var givenFlags: [GivenFlag] = []

    var config: String? { values(of: "--config").first }
    var output: String? { values(of: "--out").first }
    var reports: [String] { values(of: "--report") }
    var bind: String? { values(of: "--bind").first }
    var upstreamCA: String? { values(of: "--upstream-ca").first }
    /// The failure that `--fail` forces on requests.
    var failure: String? { values(of: "--fail").first }
    var openAPI: String? { values(of: "--openapi").first }
    var library: String? { values(of: "--library").first }
    var logsJSON: Bool { values(of: "--log") == ["json"] }
    var redactedNames: [String] { listedValues(of: "--redact") }
    var keptNames: [String] { listedValues(of: "--keep") }
    var isQuiet: Bool { has("--quiet") }
    var isStrict: Bool { has("--strict") }
    /// Whether `--force` allows files to be overwritten. It has nothing to do with a forced failure.
    var isForced: Bool { has("--force") }
    var wantsHelp: Bool { has("--help") }
    var wantsVersion: Bool { has("--version") }

    /// This command line for a shell, with some flags left out and other words added before the user's command.
    func commandLine(without omittedFlags: [String], adding addedWords: [String]) -> String {
        var words = ["stubd", command.rawValue]
        for flag in givenFlags where !omittedFlags.contains(flag.name) {
            words.append(flag.name)
            if let value = flag.value {
                words.append(value)
            }
        }
        words += addedWords + ["--"] + program
        return words.map(\.shellQuoted).joined(separator: " ")
    }

    init(_ words: [String]) throws(UsageError) {
        var rest = words[...]
        while let word = rest.popFirst() {
            if word == "--", command.runsProgram {
                program = Array(rest)
                break
            }
            if word.hasPrefix("-") {
                try parseFlag(word, takingValueFrom: &rest)
            } else if command == .serve {
                try parseCommandName(word)
            } else {
                try parseOperand(word)
            }
        }

        // A flag may stand before the command's name, so this can only be checked at the end.
        if let misplaced = givenFlags.first(where: { !command.flags.contains($0.name) }) {
            let commandName = ("stubd " + command.rawValue).trimmed
            throw UsageError(
                message: "\(misplaced.name) belongs to another command, and `\(commandName)` does not take it")
        }
        if !wantsHelp, !wantsVersion {
            try checkRequiredArguments()
            try checkFilesDiffer()
        }
    }

    func has(_ flag: String) -> Bool {
        givenFlags.contains { $0.name == flag }
    }

    private func values(of flag: String) -> [String] {
        givenFlags.filter { $0.name == flag }.compactMap(\.value)
    }

    /// The values of a flag that takes a list with commas, and can repeat.
    private func listedValues(of flag: String) -> [String] {
        values(of: flag).flatMap { $0.split(separator: ",") }.map(String.init)
    }

    private func checkRequiredArguments() throws(UsageError) {
        let importUsage = "write `stubd import PATH --out DIR`"
        let recordUsage = "write `stubd record --upstream URL --out DIR`"

        switch command {
        case .import where stubs.isEmpty:
            throw UsageError(message: "the path to import is missing; \(importUsage)")
        case .import where output == nil:
            throw UsageError(message: "--out is missing; \(importUsage)")
        case .record where output == nil:
            throw UsageError(message: "--out is missing; \(recordUsage)")
        case .record where upstreams.isEmpty && config == nil:
            throw UsageError(message: "--upstream is missing; \(recordUsage)")
        case .run where program.isEmpty, .sweep where program.isEmpty:
            throw UsageError(
                message: "the command to \(command) is missing; put it last, as in `stubd \(command) -- ./checkout.sh`")
        case .sweep where sweep.updatesBaseline && sweep.baseline == nil:
            throw UsageError(message: "--update-baseline needs the file to write; add --baseline FILE")
        case .sweep where sweep.namesOneRow && sweep.plan.shard != nil:
            throw UsageError(message: "--only and --shard both choose rows; leave one of them out")
        case .drift where openAPI != nil && !(upstreams.isEmpty && drift.isEmpty):
            throw UsageError(message: "--openapi sends no request; run drift once with it, and once with --upstream")
        case .coverage where coverageFiles.isEmpty:
            throw UsageError(
                message: "the coverage file is missing; name one that STUBD_COVERAGE or `stubd sweep --coverage` wrote")
        case .schema where operand == nil, .completions where operand == nil:
            throw UsageError(
                message: "a word is missing; put \(command.operandChoices.listed("or")) after `stubd \(command)`")
        default:
            break
        }
    }

    /// A report would overwrite a baseline or a coverage file of the same name.
    private func checkFilesDiffer() throws(UsageError) {
        let keptFiles = [sweep.baseline, sweep.coverage, openAPI].compactMap { $0 } + coverageFiles.uniqued
        let places = (keptFiles + reports.uniqued).map { path in
            (path: path, parts: path.split(separator: "/").filter { $0 != "." })
        }
        for (index, place) in places.enumerated() where places[..<index].contains(where: { $0.parts == place.parts }) {
            throw UsageError(message: "\(place.path.quoted) is named twice; give each file a path of its own")
        }
    }

    // MARK: Words that are not flags

    private mutating func parseCommandName(_ word: String) throws(UsageError) {
        if let named = Command(rawValue: word), named != .serve {
            command = named
            return
        }
        if word == "help" || word == "version" {
            givenFlags.append(GivenFlag(name: "--" + word))
            return
        }

        let names = Command.named.map(\.rawValue)
        let generalAdvice = "use \(names.listed("or")), or \(Self.fileAdvice)"
        let advice = Spelling.advice(for: word, in: names, otherwise: generalAdvice)
        throw UsageError(message: "unknown command \(word.quoted); \(advice)")
    }

    private mutating func parseOperand(_ word: String) throws(UsageError) {
        if !drift.isEmpty {
            // The word may be the rest of a credential.
            throw UsageError(
                message: "there is an unexpected word; put the value of each --header and --param in quotes")
        } else if command == .import {
            stubs.append(word)
        } else if command == .coverage {
            coverageFiles.append(word)
        } else if command == .`init`, operand == nil {
            operand = word
        } else if !command.operandChoices.isEmpty, operand == nil {
            try Self.check(word, isAmong: command.operandChoices)
            operand = word
        } else {
            throw UsageError(message: "unexpected \(word.quoted); \(adviceForUnexpectedWord)")
        }
    }

    private var adviceForUnexpectedWord: String {
        if command.runsProgram { return "put -- before the command" }
        if command.flags.contains("--stubs") { return Self.fileAdvice }
        return "remove it"
    }

    // MARK: Flags

    /// Parses `--switch`, `--flag=value`, or `--flag` with its value in the next word.
    private mutating func parseFlag(_ word: String, takingValueFrom rest: inout ArraySlice<String>) throws(UsageError) {
        let longForm = word == "-h" ? "--help" : word
        let (flag, attachedValue) = longForm.cut(at: "=")

        guard Command.allCases.contains(where: { $0.flags.contains(flag) }) else {
            throw UsageError(message: "unknown flag \(flag.quoted); \(Spelling.advice(for: flag, in: command.flags))")
        }
        if has(flag), !Self.repeatableFlags.contains(flag) {
            throw UsageError(message: "\(flag) is given twice; keep one")
        }

        if Self.switches.contains(flag) {
            guard attachedValue == nil else { throw UsageError(message: "\(flag) takes no value") }
            givenFlags.append(GivenFlag(name: flag))
            sweep.turnOn(flag)
            return
        }

        guard let value = attachedValue ?? Self.popValue(from: &rest), !value.isEmpty else {
            throw UsageError(message: "\(flag) needs a value")
        }
        givenFlags.append(GivenFlag(name: flag, value: value))
        try set(flag, to: value)
    }

    /// Removes and returns the next word, unless it is another flag.
    private static func popValue(from rest: inout ArraySlice<String>) -> String? {
        guard let next = rest.first, !next.hasPrefix("--") else { return nil }
        return rest.popFirst()
    }

    /// Checks and stores a value that needs parsing. The values of other flags are read from `givenFlags` as they are.
    private mutating func set(_ flag: String, to value: String) throws(UsageError) {
        switch flag {
        case "--stubs":
            stubs.append(value)
        case "--upstream":
            do {
                upstreams.append(try Upstream(value))
            } catch {
                throw UsageError(message: "--upstream: \(error)")
            }
        case "--alias":
            do {
                aliases.insert(try Authority.name(ofAlias: value))
            } catch {
                throw UsageError(message: "--alias: \(error)")
            }
        case "--header":
            try drift.addHeader(value)
        case "--param":
            try drift.addParameter(value)
        case "--log":
            try Self.check(value, isAmong: Self.logFormats)
        case "--upstream-timeout":
            upstreamTimeout = try Self.parseTime(value, of: flag)
        case "--min":
            guard let percent = Double(value.cut(at: "%").before), (0...100).contains(percent) else {
                throw UsageError(message: "--min must be a percentage from 0 to 100, found \(value.quoted)")
            }
            leastCoverage = percent
        case "--port":
            guard let number = UInt16(value) else {
                throw UsageError(message: "--port must be a number from 0 to 65535, found \(value.quoted)")
            }
            port = Int(number)
        default:
            try sweep.set(flag, to: value)
        }
    }

    private static func check(_ word: String, isAmong choices: [String]) throws(UsageError) {
        guard choices.contains(word) else {
            throw UsageError(message: "unexpected \(word.quoted); \(Spelling.advice(for: word, in: choices))")
        }
    }

    static func parseTime(_ value: String, of flag: String) throws(UsageError) -> Duration {
        guard let time = Duration(text: value), time > .zero else {
            throw UsageError(message: "\(flag) must be a time with its unit, such as 5s, found \(value.quoted)")
        }
        return time
    }
}
