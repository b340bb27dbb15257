import StubdCore

/// The files that hold a recording's bodies. Their content does not stay in memory.
struct RecordedFixtures: Sendable {
    /// An endpoint's equal bodies share one file.
    struct Key: Hashable {
        /// What the endpoint's files are called.
        var name: String
        let type: String?
        private let contentHash: Int

        init(name: String, type: String?, content: [UInt8]) {
            self.name = name
            self.type = type
            contentHash = content.hashValue
        }
    }

    struct Fixture {
        var key: Key
        var path: String
        var redactedNames: Set<String>
        /// Whether a secret was taken out after the file was first written.
        var hasChanged: Bool = false
    }

    private(set) var all: [Fixture] = []
    private var indexByKey: [Key: Int] = [:]
    private var names: FileNames
    private let folder: OutputFolder

    init(in folder: OutputFolder, overwrites: Bool) {
        self.folder = folder
        names = FileNames(in: folder, overwrites: overwrites)
    }

    func index(of key: Key) -> Int? { indexByKey[key] }

    mutating func claimPath(for key: Key) -> String {
        let suffix = "." + MediaType.fileExtension(of: key.type)
        return names.claim("fixtures/" + key.name, suffix: suffix) + suffix
    }

    /// Call it once the file is written. Returns the fixture's index.
    mutating func add(_ fixture: Fixture) -> Int {
        indexByKey[fixture.key] = all.count
        all.append(fixture)
        return all.count - 1
    }

    /// Redacts a file again. If its name is outdated, since that held a secret, the content goes to a new file.
    /// - Returns: The old path of a file that has moved. The caller removes that file, once no rule names it.
    mutating func redactAgain(_ index: Int, name: String, with redactor: Redactor) throws(StubError) -> String? {
        var fixture = all[index]
        let oldPath = fixture.path
        guard let content = try folder.read(oldPath) else { return nil }

        let redacted = redactor.redacted(content, type: fixture.key.type)
        if name != fixture.key.name {
            fixture.key.name = name
            fixture.path = claimPath(for: fixture.key)
        }
        guard redacted != content || fixture.path != oldPath else { return nil }

        try folder.write(redacted, to: fixture.path)
        fixture.redactedNames.formUnion(redactor.redactedNames)
        if redacted != content { fixture.hasChanged = true }
        all[index] = fixture
        return fixture.path == oldPath ? nil : oldPath
    }
}
