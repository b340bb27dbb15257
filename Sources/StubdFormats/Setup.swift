import StubdCore
import StubdEngine

/// The result of loading a config and its stub files: the settings, the compiled rules, and the diagnostics.
package struct Setup: Sendable {
    /// The paths to load. They are kept for reloads.
    private struct Source {
        var configPath: String?
        var stubs: [String]?
        var base: Location = Location("/", from: nil)
        var allowedFolders: [Location]?
        /// Whether a `config.json` that appears later takes the place of `stubs`.
        var awaitsConfig: Bool = false
        /// Whether there has been no `stubs` folder so far. Its absence is then no error.
        var awaitsStubsFolder: Bool = false
    }

    /// What is looked for in a folder when no path is given.
    private static let defaultNames: [String] = ["config.json", "stubs"]

    package var config: Config = Config()
    package private(set) var rules: RuleSet
    package private(set) var files: [StubFile] = []
    package private(set) var warnings: [Diagnostic] = []
    /// Errors that do not stop the rest from being served: those in other tools' files, and all that a reload finds.
    package private(set) var errors: [Diagnostic] = []
    /// How the files are read. The work limits in it are those of the first load, and a reload does not change them.
    package private(set) var options: FormatOptions
    package private(set) var stamps: FileStamps = FileStamps()
    private(set) var inventory: Inventory = Inventory()
    /// The files and folders that the load could not read.
    private var unreadable: [Location] = []
    private var source: Source = Source()
    /// The context before any config was applied. Its work limits apply where the config sets none.
    private let fallbackContext: WorkContext

    /// Makes a setup with no files and the default settings.
    package init(options: FormatOptions) {
        self.options = options
        fallbackContext = options.context
        rules = RuleSet(context: options.context)
    }

    /// How many stubs in other tools' files are not served, because they are invalid or unsupported.
    package var leftOut: Int { files.reduce(0) { $0 + $1.leftOut } }

    /// The folder that relative paths start from, both in the input and in messages.
    var base: Location { source.base }

    /// Whether something that the load could not read has become readable, or is gone. No stamp need show that.
    package var canRetryRead: Bool { unreadable.contains { !$0.hasReadFault } }

    /// Text such as `12 rules in 3 files`.
    package var summary: String { "\(counted(rules.ruleCount, "rule")) in \(counted(files.count, "file"))" }

    /// Loads every file. If there are errors, it throws one `StubError` that lists them all. The exception is errors in
    /// other tools' files, which usually go to `errors` as long as some rule is left to serve.
    /// - Parameters:
    ///   - configPath: The config, or nil to keep the settings of `fallback`.
    ///   - stubs: Folders or rule files in place of those that the config names.
    ///   - base: The folder from which the paths start.
    ///   - allowedFolders: The only folders that may be read, or nil for any.
    ///   - fallback: The settings to use where there is no config.
    ///   - options: How the files of other tools are read.
    package init(
        configPath: String?, stubs: [String]?, base: Location, allowedFolders: [Location]? = nil,
        fallback: Config = Config(), options: FormatOptions
    ) throws(StubError) {
        self.init(options: options)
        source = Source(configPath: configPath, stubs: stubs, base: base, allowedFolders: allowedFolders)
        config = fallback
        config.limits.work = options.context.limits

        let loader = makeLoader()
        if readConfig(loader, isReload: false) {
            self.options.context = options.context.withLimits(config.limits.work)
            readStubs(loader, previousFiles: nil)
        }

        // Errors in other tools' files are tolerated as long as some rule is left to serve.
        let hasFatalErrors = loader.diagnostics.contains { !$0.isWarning }
        let hasRules = files.contains { $0.ruleCount > 0 }
        guard !hasFatalErrors, errors.isEmpty || hasRules else {
            throw StubError(
                loader.wasForbidden ? .forbidden : .invalidInput, StubError(loader.diagnostics + errors).description)
        }

        try compileRules()
        warnings = loader.diagnostics
        stamps = loader.stamps
        unreadable = loader.unreadable
    }

    /// Whether the folder has anything for `init(foundIn:options:)` to load.
    package static func isFound(in folder: Location) -> Bool {
        defaultNames.contains { Location($0, from: folder).kind != .missing }
    }

    /// Loads `config.json` in a folder, or else its `stubs`.
    package init(foundIn folder: Location, options: FormatOptions) throws(StubError) {
        let configFile = Location("config.json", from: folder)
        if configFile.kind != .missing {
            try self.init(configPath: configFile.name, stubs: nil, base: folder, options: options)
        } else if Location("stubs", from: folder).kind != .missing {
            try self.init(configPath: nil, stubs: ["stubs"], base: folder, options: options)
            source.awaitsConfig = true
            stamps.record(configFile)
        } else {
            throw StubError(
                .invalidInput,
                "there is no config.json and no stubs folder in \(folder.path.printable); "
                    + "run `stubd init`, or pass --config FILE or --stubs PATH")
        }
    }

    /// Makes a setup with no rules, for a folder that has no `config.json` and no `stubs`. A reload reads either of
    /// them once it appears.
    package init(awaitingFilesIn folder: Location, options: FormatOptions) {
        self.init(options: options)
        source = Source(stubs: [], base: folder, awaitsConfig: true, awaitsStubsFolder: true)
        config.limits.work = options.context.limits
        for name in Self.defaultNames { stamps.record(Location(name, from: folder)) }
    }

    /// Loads the files again. A file that has become broken keeps its last good content, and adds to `errors`.
    package func reloaded() -> Setup {
        var next = self
        let loader = makeLoader()
        if source.awaitsConfig { next.chooseConfigOrStubsFolder(loader) }
        _ = next.readConfig(loader, isReload: true)
        next.readStubs(loader, previousFiles: files)

        do {
            try next.compileRules()
        } catch {
            next.files = files
            next.config = config
            next.errors.append(Diagnostic(source: source.configPath ?? "stubs", message: error.description))
        }

        next.errors = loader.diagnostics.filter { !$0.isWarning } + next.errors
        next.warnings = loader.diagnostics.filter(\.isWarning)
        next.stamps = loader.stamps
        next.unreadable = loader.unreadable
        return next
    }

    func makeLoader() -> FileLoader {
        let loader = FileLoader(base: source.base, allowedFolders: source.allowedFolders)
        loader.keepsAllInMemory = options.isForImport
        return loader
    }

    /// Switches to `config.json` if it exists, and back to `stubs` with the default settings if it does not.
    private mutating func chooseConfigOrStubsFolder(_ loader: FileLoader) {
        // If the system cannot tell what is there, the choice stays as it is.
        guard let kind = loader.kind(of: Location("config.json", from: source.base)) else { return }
        if kind == .file {
            source.configPath = "config.json"
            source.stubs = nil
            return
        }

        if source.awaitsStubsFolder {
            source.awaitsStubsFolder = loader.kind(of: Location("stubs", from: source.base)) == .missing
        }
        source.configPath = nil
        source.stubs = source.awaitsStubsFolder ? [] : ["stubs"]
        config = Config()
    }

    /// Returns false if the config could not be read at all. One that only has bad values returns true, so that the
    /// errors of the stubs are reported in the same run.
    private mutating func readConfig(_ loader: FileLoader, isReload: Bool) -> Bool {
        // A reload skips a config that is a pipe, because a pipe can be read only once.
        if let file = source.configPath.map({ Location($0, from: source.base) }), !isReload || file.kind != .other {
            let loaded = ConfigDecoder.read(file, loader, needsStubs: source.stubs == nil, context: fallbackContext)
            guard let loaded else { return false }
            // A reload keeps the old settings if the new config has an error.
            if !isReload || loader.diagnostics.allSatisfy(\.isWarning) { config = loaded }
        }
        if let stubs = source.stubs { config.stubs = stubs.map { Location($0, from: source.base) } }
        return true
    }

    /// `options`, with what the config adds.
    var configuredOptions: FormatOptions {
        var options = options
        options.seed = config.seed
        options.operationHints = config.operationHints
        options.keptNames = config.keptNames
        if config.wireMockGlobalTemplating { options.wireMockGlobalTemplating = true }
        if config.servesWireMockAdmin { options.keepsMappings = true }
        return options
    }

    private mutating func readStubs(_ loader: FileLoader, previousFiles: [StubFile]?) {
        let reader = StubFileReader(
            under: config.stubs, loader: loader, options: configuredOptions,
            customFailures: config.failures.map(\.name),
            previousFiles: previousFiles)
        files = reader.files
        errors = reader.errors
        inventory = reader.inventory
    }

    private mutating func compileRules() throws(StubError) {
        let found = files.flatMap(\.identifiedRules)
        guard found.count <= config.limits.rules else {
            throw StubError(
                .invalidInput,
                "the files hold \(found.count) rules, and the limit is \(config.limits.rules); raise limits.rules in the config"
            )
        }
        rules = try RuleSet(
            rules: found, failures: FailureDefinitions(custom: config.failures, errorBody: config.errorBody),
            missStatus: config.missStatus, seed: config.seed, leftOut: leftOut, cors: CORS(origins: config.corsOrigins),
            operationHints: config.operationHints, isThorough: config.isThorough, context: options.context)
    }
}
