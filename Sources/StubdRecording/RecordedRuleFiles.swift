import StubdCore
import StubdFormats

/// The rule files of a recording.
struct RecordedRuleFiles: Sendable {
    /// One part of an endpoint's rules.
    private struct File {
        /// A matcher for a method, a host and a path.
        let endpoint: StubMatcher
        let part: Int
        var redactedNames: Set<String> = []
    }

    private let folder: OutputFolder
    private let overwrites: Bool
    private let settings: ReplaySettings
    private let origins: TokenOrigins
    private var names: FileNames
    private var endpoints: [StubMatcher: RecordedEndpoint] = [:]
    /// The path of each part, without its suffix.
    private var stemsByEndpoint: [StubMatcher: [String]] = [:]
    private var filesByPath: [String: File] = [:]
    /// The files whose rules are newer than what is on the disk.
    private var unwrittenPaths: Set<String> = []

    /// - Parameter ownPaths: The files of an earlier version of this recording, which may be replaced.
    init(
        in folder: OutputFolder, overwrites: Bool, settings: ReplaySettings, origins: TokenOrigins,
        ownPaths: Set<String> = []
    ) {
        self.settings = settings
        self.origins = origins
        self.folder = folder
        self.overwrites = overwrites
        names = FileNames(in: folder, overwrites: overwrites, ownPaths: ownPaths)
    }

    var paths: Set<String> { Set(filesByPath.keys) }
    var redactedNamesByPath: [String: Set<String>] { filesByPath.mapValues(\.redactedNames) }

    /// The first file of each endpoint whose matchers have such a location, by the location.
    func pathsByLocation(_ locations: (EndpointMatchers) -> Set<String>) -> [String: [String]] {
        var paths: [String: [String]] = [:]
        for (key, endpoint) in endpoints {
            for location in locations(endpoint.matchers) { paths[location, default: []].append(path(of: key, part: 0)) }
        }
        return paths.mapValues { $0.sorted() }
    }

    /// Adds an exchange to the rules, and writes nothing yet. Returns a note for the user if there is one.
    mutating func add(_ exchange: RecordedExchange, fixtures: RecordedFixtures) -> String? {
        var response = exchange.response
        if let index = exchange.fixture {
            // A rule file holds only the fixture's path.
            response.body = .file(path: fixtures.all[index].path, content: [])
            if fixtures.all[index].hasChanged { response.removeDigests() }
        }

        let key = exchange.saved.endpoint
        let (part, changedParts) = endpoints[
            key, default: RecordedEndpoint(settings: settings, origins: origins)
        ]
        .add(exchange.saved.withAnswer(response))

        var note: String?
        while stemsByEndpoint[key, default: []].count < endpoints[key]?.partCount ?? 0 {
            note = addFile(for: key, named: exchange.fileName) ?? note
        }
        filesByPath[path(of: key, part: part)]?.redactedNames.formUnion(exchange.redactedNames)

        unwrittenPaths.formUnion(changedParts.map { path(of: key, part: $0) })
        return note
    }

    /// Writes the files that have changed. One that cannot be written is tried again by the next call.
    mutating func write() throws(StubError) {
        for path in unwrittenPaths.sorted() {
            guard let file = filesByPath[path], let text = try endpoints[file.endpoint]?.text(ofPart: file.part) else {
                continue
            }
            if overwrites, file.part == 0 { try removeOldParts(after: file.endpoint) }
            try folder.write(text, to: path)
            unwrittenPaths.remove(path)
        }
    }

    /// An earlier recording's further files for the endpoint would name fixtures that are being overwritten.
    private func removeOldParts(after endpoint: StubMatcher) throws(StubError) {
        let stems = stemsByEndpoint[endpoint, default: []]
        for number in (stems.count + 1)... {
            let path = Self.stem(ofPartNumber: number, after: stems[0]) + StubFile.ownSuffix
            guard filesByPath[path] == nil, folder.contains(path) else { return }
            try folder.remove(path)
        }
    }

    /// The order of rule files settles ties, and `a~2.stubs.json` sorts after `a.stubs.json`.
    private static func stem(ofPartNumber number: Int, after firstStem: String) -> String { "\(firstStem)~\(number)" }

    private func path(of endpoint: StubMatcher, part: Int) -> String {
        stemsByEndpoint[endpoint, default: []][part] + StubFile.ownSuffix
    }

    /// Returns a note if the file gets a number because a file from before this recording has its name.
    private mutating func addFile(for endpoint: StubMatcher, named name: String) -> String? {
        let suffix = StubFile.ownSuffix
        let earlierStems = stemsByEndpoint[endpoint, default: []]
        let wantedStem = earlierStems.first.map { Self.stem(ofPartNumber: earlierStems.count + 1, after: $0) } ?? name
        let isInTheWay = names.isInTheWay(wantedStem + suffix)

        let stem = names.claim(wantedStem, suffix: suffix)
        stemsByEndpoint[endpoint, default: []].append(stem)
        filesByPath[stem + suffix] = File(endpoint: endpoint, part: earlierStems.count)

        guard isInTheWay else { return nil }
        return "\(wantedStem)\(suffix) exists, so this went to \(stem)\(suffix); keep one of them, or pass --force"
    }
}
