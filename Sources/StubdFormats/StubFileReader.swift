import StubdCore
import StubdEngine

/// Reads every stub file under some paths, each in the format that is detected for it.
///
/// A rule file is one in stubd's own format, named `*.stubs.json`. A candidate is any other file that may hold stubs.
struct StubFileReader {
    private typealias Found = FileSearch.Found

    /// Another tool's file that has been read. It is added once it is known not to be a part of another.
    private struct Translated {
        let item: Found
        let format: StubFile.Format
        let translation: Translation
        /// Whether the file, one of its parts or one of its fixtures could not be read.
        let hadReadFault: Bool
    }

    private let loader: FileLoader
    private let options: FormatOptions
    private let customFailures: [String]
    /// The files of the previous load, by their paths. Nil unless this is a reload.
    private let previousFiles: [String: StubFile]?
    private var translated: [Translated] = []
    private(set) var inventory: Inventory = Inventory()
    /// In the order that settles ties between rules.
    private(set) var files: [StubFile] = []
    /// Errors in the files of other tools. Such an error stops only its own stub or file from loading.
    private(set) var errors: [Diagnostic] = []

    /// - Parameter previousFiles: On a reload, what a file falls back on if it has become broken.
    init(
        under roots: [Location], loader: FileLoader, options: FormatOptions, customFailures: [String],
        previousFiles: [StubFile]?
    ) {
        self.previousFiles = previousFiles.map { files in
            Dictionary(files.map { ($0.source, $0) }) { first, _ in first }
        }
        self.loader = loader
        self.options = options
        self.customFailures = customFailures

        let search = FileSearch(under: roots, loader: loader)
        let ruleFiles = search.found.filter(\.isRuleFile)
        let candidates = search.found.filter { !$0.isRuleFile }

        for item in ruleFiles { readRuleFile(item) }
        var stubFiles = ruleFiles
        // A file that a rule serves is a fixture, whatever it looks like, unless the user named it.
        for item in candidates where item.isNamed || !loader.isFixture(item.file) {
            if readCandidate(item, isBesideOwnRules: !ruleFiles.isEmpty) { stubFiles.append(item) }
        }
        addTranslatedFiles()

        for folder in search.folders where !stubFiles.contains(where: { $0.file.isInside(folder) }) {
            warnOfNoRules(in: folder, candidates: candidates)
        }
        // A root may be gone only for a moment, as during a git checkout.
        let missingRoots = roots.filter { $0.kind == .missing }
        restore(previousFiles ?? [], under: Set(missingRoots + loader.unreadable))
        sortFiles()
        inventory = Inventory(
            seen: candidates + search.nonStubFiles, stubFiles: stubFiles, fixtures: loader.fixtures,
            largeFixtures: loader.largeFixtures)
    }

    private func warnOfNoRules(in folder: Location, candidates: [Found]) {
        let hasSavedResponses = candidates.contains { $0.file.pathExtension == "response" }
        let advice =
            hasSavedResponses
            ? Self.advice(forSavedResponse: "NAME.response")
            : "their names end in \(StubFile.ownSuffix), and nothing looks like another tool's stubs"
        loader.report("no rule file is here; \(advice)", at: folder, isWarning: true)
    }

    private static func advice(forSavedResponse name: String) -> String {
        "a saved response names no request, so give it one in a \(StubFile.ownSuffix) file: "
            + "{\"rules\": [{\"request\": \"GET /path\", \"response\": {\"message\": \(name.quoted)}}]}"
    }

    /// Keeps the previous files that this load could not reach, because they are at or under one of `locations`.
    private mutating func restore(_ previous: [StubFile], under locations: Set<Location>) {
        let loadedSources = Set(files.map(\.source))
        for file in previous where !loadedSources.contains(file.source) {
            let location = Location(file.source, from: loader.base)
            if !locations.isDisjoint(with: location.withAncestors) { files.append(file) }
        }
    }

    /// Puts stubd's own files first. The others follow in the order of the files that an import makes of them, so
    /// that the same rule wins a tie before and after an import.
    private mutating func sortFiles() {
        // They were found in the order of their paths, but a restored file has been added at the end.
        let own = files.filter { $0.format == .own }
            .map { (file: $0, path: path(of: $0)) }
            .sorted { $0.path.lexicographicallyPrecedes($1.path) }
            .map(\.file)
        let foreign = files.filter { $0.format != .own }.sorted {
            ($0.stem + StubFile.ownSuffix).utf8.lexicographicallyPrecedes(($1.stem + StubFile.ownSuffix).utf8)
        }
        files = own + foreign
    }

    private func path(of file: StubFile) -> [UInt8] { Location(file.source, from: loader.base).path.bytes }

    // MARK: stubd's own files

    private mutating func readRuleFile(_ item: Found) {
        if let text = loader.text(of: item.file) {
            let (file, diagnostics) = decode(item, text: text)
            loader.diagnostics += diagnostics
            // On a reload, a file that has errors is replaced by its previous version, if it has one.
            if !file.hadErrors || previousFiles == nil {
                files.append(file)
                return
            }
        }
        if let previous = previousFiles?[loader.shown(item.file)] { files.append(fallback(for: item, to: previous)) }
    }

    /// Decodes a broken file's last good text again, so that a change to one of its fixtures still takes effect.
    private func fallback(for item: Found, to previous: StubFile) -> StubFile {
        guard let text = previous.lastGoodText else { return previous }
        let file = decode(item, text: text).file
        return file.hadErrors ? previous : file
    }

    private func decode(_ item: Found, text: [UInt8]) -> (file: StubFile, diagnostics: [Diagnostic]) {
        let reader = JSONReader(text, source: loader.shown(item.file), depthLimit: options.context.limits.jsonDepth)
        var namesFixture = false
        let fixtures = loader.fixtureSource(from: item.file.parent, inside: item.folder) { namesFixture = true }
        let decoder = RuleDecoder(
            reader: reader, customFailures: customFailures, checks: options.context.syntaxChecks, fixtures: fixtures)

        var file = StubFile(format: .own, source: reader.source, stem: item.stem)
        if let root = reader.root(as: .handwritten) { file.rules = decoder.ruleFile(root) }
        file.hadErrors = reader.hasErrors
        if namesFixture, !reader.hasErrors { file.lastGoodText = text }
        return (file, reader.diagnostics)
    }

    // MARK: Other tools' files

    /// Reads a file that is not named like a rule file. Returns whether it holds stubs.
    private mutating func readCandidate(_ item: Found, isBesideOwnRules: Bool) -> Bool {
        if item.file.pathExtension == "response" {
            if item.isNamed { loader.report(Self.advice(forSavedResponse: item.file.name), at: item.file) }
            return false
        }

        let earlierFaultCount = loader.unreadable.count
        var content: [UInt8] = []
        var faultMessage: String?
        do {
            content = try item.file.readContent().asUTF8
        } catch {
            faultMessage = loader.record(error, at: item.file, called: "this file")
        }

        let previous = previousFiles?[loader.shown(item.file)]
        let detector = FormatDetector(
            item.file, content: content, isBesideOwnRules: isBesideOwnRules && !item.isNamed,
            depthLimit: options.context.limits.jsonDepth)
        guard let format = detector.format else {
            if faultMessage == nil, item.isNamed, previous == nil,
                FormatDetector.isOtherYAML(item.file, content: content)
            {
                loader.report(
                    "this YAML has no line such as \"openapi: 3.1.0\"; name a spec's main file, or write rules as JSON",
                    at: item.file)
                return true
            }
            guard let faultMessage else {
                return readUnrecognised(item, holdsRules: detector.holdsRules, previous: previous)
            }
            let isKnownToHoldStubs = item.isNamed || previous != nil
            loader.report(faultMessage, at: item.file, isWarning: !isKnownToHoldStubs)
            return isKnownToHoldStubs
        }

        let translation = Translation(content, source: loader.shown(item.file), context: options.context)
        if let faultMessage {
            translation.reader.reportError(at: .null, faultMessage)
        } else if let refusal = format.refusal {
            loader.report(refusal, at: item.file, isWarning: !item.isNamed)
            files.append(StubFile(format: format, source: loader.shown(item.file), stem: item.stem, leftOut: 1))
            return true
        } else if detector.isYAML, options.parseYAML == nil {
            loader.report(
                "only the stubd command reads YAML; run `stubd import \(loader.shown(item.file).shellQuoted) --out stubs` "
                    + "and use the rules that it writes in place of this file", at: item.file)
        } else {
            translation.translate(item, as: format, isYAML: detector.isYAML, loader: loader, options: options)
        }
        let hadReadFault = loader.unreadable.count > earlierFaultCount
        translated.append(Translated(item: item, format: format, translation: translation, hadReadFault: hadReadFault))
        return true
    }

    /// Handles a file that looks like no other tool's. Returns whether it holds stubs.
    private mutating func readUnrecognised(_ item: Found, holdsRules: Bool, previous: StubFile?) -> Bool {
        if let previous, previous.format != .own, !holdsRules {
            let message = "this no longer looks like \(previous.format.rawValue); check its keys, or remove it"
            errors.append(Diagnostic(source: previous.source, message: message))
            files.append(previous)
            return true
        }
        if item.isNamed {
            readRuleFile(item)
            return true
        }
        if holdsRules {
            loader.report(
                "this file holds rules, which are not read; put them under \"rules\" in a file whose name ends in \(StubFile.ownSuffix)",
                at: item.file, isWarning: true)
        }
        return holdsRules
    }

    /// A file to which a spec refers is no stub file of its own, unless the user named it, or it is a spec that only
    /// lends its schemas. Of two specs that take each other's operations, the one with more rules is the main one.
    private mutating func addTranslatedFiles() {
        let specs = translated.filter { !$0.translation.otherFiles.isEmpty }
        for file in translated {
            let location = file.item.file.resolved
            let isPart = specs.contains { spec in
                guard spec.translation.otherFiles.contains(location) else { return false }
                guard file.format == .openAPI, !file.translation.rules.isEmpty else { return true }
                guard spec.translation.filesOfOperations.contains(location) else { return false }
                let refersBack = file.translation.filesOfOperations.contains(spec.item.file.resolved)
                return !refersBack || file.translation.rules.count < spec.translation.rules.count
            }
            if file.item.isNamed || !isPart { add(file) }
        }
        translated = []
    }

    /// Adds the translated rules, or the previous ones if the file has become broken, and passes on the diagnostics.
    private mutating func add(_ file: Translated) {
        let item = file.item
        let translation = file.translation
        let reader = translation.reader
        let previous = previousFiles?[reader.source]
        let isWhollyInvalid = translation.rules.isEmpty && reader.hasErrors
        // If the previous version had errors too, it is kept only when the new one has no usable rule.
        if let previous, file.hadReadFault || isWhollyInvalid || (reader.hasErrors && !previous.hadErrors) {
            files.append(previous)
        } else {
            files.append(
                StubFile(
                    format: file.format, source: reader.source, stem: item.stem, rules: translation.rules,
                    leftOut: max(translation.leftOut, isWhollyInvalid ? 1 : 0), credentials: translation.credentials,
                    leftOutLocations: translation.leftOutLocations, mappings: translation.mappings,
                    bodyFolder: file.format == .wireMock ? item.wireMockBodyFolder : nil, hadErrors: reader.hasErrors))
        }

        // An error that goes to the loader fails a first load. One in `errors` lets the rest be served.
        if item.isNamed, isWhollyInvalid {
            loader.diagnostics += reader.diagnostics
        } else {
            loader.diagnostics += reader.diagnostics.filter(\.isWarning)
            errors += reader.diagnostics.filter { !$0.isWarning }
        }
    }
}

extension FileSearch.Found {
    var isRuleFile: Bool { file.name.hasSuffix(StubFile.ownSuffix) }

    var wireMockBodyFolder: Location { Location("__files", from: file.nearest(named: "mappings")?.parent ?? folder) }

    /// The file's path from the stubs folder, without its extension and without any folder named `mappings`. For
    /// `mappings/users/get.json` that is `users/get`.
    fileprivate var stem: String {
        let folders = file.parent.shown(from: folder).split(separator: "/").filter { $0 != "mappings" && $0 != "." }
        let name = file.name.dropLast(file.pathExtension.isEmpty ? 0 : file.pathExtension.count + 1)
        return (folders + [name]).joined(separator: "/")
    }
}
