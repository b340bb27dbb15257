import StubdCore
import StubdEngine
import StubdFormats

/// All that a `Recorder` has written, and the secrets that it knows. The recorder keeps it behind a lock.
struct Recording: Sendable {
    /// While a recording is this small, a secret that is learned late is taken out of the earlier files at once. For a
    /// larger one, that would hold up requests, and so it is done at the end.
    private static let largestQuickRedaction: Int = 1 << 20
    /// A service may give a new secret in each answer, so all quick redactions together have a limit too.
    private static let mostBytesOfQuickRedactions: Int = 4 << 20
    /// What an exchange counts toward those limits besides its bytes, since its files must be read and written.
    private static let overheadPerExchange: Int = 8 << 10

    private(set) var finder: SecretFinder
    var fixtures: RecordedFixtures
    var isFinished: Bool = false
    private(set) var exchanges: [RecordedExchange] = []
    private(set) var ruleFiles: RecordedRuleFiles
    private let folder: OutputFolder
    private let overwrites: Bool
    private let context: WorkContext
    private let settings: ReplaySettings
    private let origins: TokenOrigins
    /// Whether a file was redacted with fewer secrets than are known now.
    private var hasOutdatedFiles: Bool = false
    /// Files that are no longer a part of the recording, because their names held secrets.
    private var obsoletePaths: Set<String> = []
    private var size: Int = 0
    private var bytesOfQuickRedactions: Int = 0

    init(
        in folder: OutputFolder, overwrites: Bool, finder: SecretFinder, settings: ReplaySettings, origins: TokenOrigins
    ) {
        self.folder = folder
        self.overwrites = overwrites
        self.finder = finder
        self.settings = settings
        self.origins = origins
        context = settings.context
        fixtures = RecordedFixtures(in: folder, overwrites: overwrites)
        ruleFiles = RecordedRuleFiles(in: folder, overwrites: overwrites, settings: settings, origins: origins)
    }

    /// The paths of the files from which each secret was taken, by the secret's name.
    var pathsByRedactedName: [String: [String]] {
        let files =
            ruleFiles.redactedNamesByPath.map { ($0.key, $0.value) } + fixtures.all.map { ($0.path, $0.redactedNames) }
        // A name may itself hold a secret.
        let redactor = Redactor(finder, context: context)
        var paths: [String: Set<String>] = [:]
        for (path, names) in files {
            for name in names { paths[redactor.withoutKnownSecrets(name.bytes).lossyText, default: []].insert(path) }
        }
        return paths.mapValues { $0.sorted() }
    }

    mutating func remember(_ secrets: [SecretFinder.NamedValue]) {
        let countBefore = finder.known.count
        for (name, value) in secrets { finder.known.insert(value, named: name) }
        if finder.known.count > countBefore, !exchanges.isEmpty { hasOutdatedFiles = true }
    }

    /// Adds an exchange whose fixture is written, and writes its rule. Returns a note for the user if there is one.
    /// - Parameters:
    ///   - exchange: The redacted exchange.
    ///   - bodySize: The size of its answer's body.
    ///   - knownCount: How many secrets were known when it was redacted.
    mutating func add(_ exchange: RecordedExchange, bodySize: Int, knownCount: Int) throws(StubError) -> String? {
        exchanges.append(exchange)
        size += exchange.size + bodySize + Self.overheadPerExchange
        if knownCount < finder.known.count { hasOutdatedFiles = true }

        let note = ruleFiles.add(exchange, fixtures: fixtures)
        let isQuick = size <= Self.largestQuickRedaction && bytesOfQuickRedactions < Self.mostBytesOfQuickRedactions
        if hasOutdatedFiles, isQuick {
            bytesOfQuickRedactions += size
            try redactAgain()
        }
        try write()
        return note
    }

    mutating func finish() throws(StubError) {
        isFinished = true
        if hasOutdatedFiles { try redactAgain() }
        try write()
    }

    private mutating func write() throws(StubError) {
        try ruleFiles.write()
        for path in obsoletePaths.subtracting(ruleFiles.paths) { try folder.remove(path) }
        obsoletePaths = []
    }

    /// Takes every known secret out of every fixture, and makes all rules afresh. A secret in a path changes the names
    /// of files, and may join two endpoints.
    private mutating func redactAgain() throws(StubError) {
        var nameByFixture: [Int: String] = [:]
        for index in exchanges.indices {
            exchanges[index].redactAgain(with: Redactor(finder, context: context), settings: settings, origins: origins)
            if let fixture = exchanges[index].fixture { nameByFixture[fixture] = exchanges[index].fileName }
        }

        // The rules are made even after an error, since some fixtures may have moved.
        defer { remakeRules() }
        for (fixture, name) in nameByFixture.sorted(by: { $0.key < $1.key }) {
            let redactor = Redactor(finder, context: context)
            if let oldPath = try fixtures.redactAgain(fixture, name: name, with: redactor) {
                obsoletePaths.insert(oldPath)
            }
        }
        hasOutdatedFiles = false
    }

    private mutating func remakeRules() {
        obsoletePaths.formUnion(ruleFiles.paths)
        ruleFiles = RecordedRuleFiles(
            in: folder, overwrites: overwrites, settings: settings, origins: origins, ownPaths: obsoletePaths)
        for exchange in exchanges {
            _ = ruleFiles.add(exchange, fixtures: fixtures)
        }
    }
}
