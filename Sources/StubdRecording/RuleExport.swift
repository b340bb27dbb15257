import StubdCore
import StubdFormats

/// Turns loaded rules into rule files and fixtures that give the same answers, for `stubd import`.
///
/// It only collects them in `files`. `OutputFolder` writes them to disk.
package struct RuleExport {
    package typealias File = (path: String, content: [UInt8])

    /// Longer bodies go to fixtures, so that a rule file stays easy to read.
    private static let maxInlineBodyBytes: Int = 400
    /// The limit for a body that was given as JSON, which a rule file lays out over several lines.
    private static let maxInlineJSONBytes: Int = 8 * maxInlineBodyBytes
    private static let maxNameLength: Int = 80

    package private(set) var files: [File] = []
    package private(set) var ruleFileCount: Int = 0
    /// The paths are in lower case, because some file systems ignore case.
    private var contentByPath: [String: [UInt8]] = [:]

    package init(_ sources: [StubFile]) throws(StubError) {
        for source in sources where !source.rules.isEmpty {
            try addRuleFile(source.rules.map(\.rule), stem: source.stem)
        }
    }

    // MARK: Rule files

    /// A rule file as a person would write it. If all rules have the same host or the same extras in their query, or all
    /// have `lastWins`, that setting is written once, at the top.
    static func ruleFile(_ rules: [StubRule]) throws(StubError) -> [UInt8] {
        let allLastWins = rules.allSatisfy(\.lastWins)
        let sharedHosts = Set(rules.map(\.request.hosts)).count == 1 ? rules[0].request.hosts : []
        let sharedExtras = commonestQueryExtras(of: rules)

        var encodedRules: [JSON] = []
        for var rule in rules {
            if allLastWins { rule.lastWins = false }
            if !sharedHosts.isEmpty { rule.request.hosts = [] }
            if rule.request.extras[.query] == sharedExtras { rule.request.extras[.query] = nil }
            encodedRules.append(try rule.encoded(short: true))
        }
        let encodedHosts = try sharedHosts.map { (host) throws(StubError) in try host.encoded() }

        let file = JSON.object([
            "version": .int(1),
            "host": .oneOrMany(encodedHosts),
            "extras": try StubMatcher.encoded(extras: sharedExtras.map { [.query: $0] } ?? [:]),
            "lastWins": allLastWins ? .bool(true) : nil,
            "rules": .array(encodedRules),
        ])
        return file.laidOut.bytes
    }

    /// The shortest list, which most rules have. Nil unless every rule limits its query.
    private static func commonestQueryExtras(of rules: [StubRule]) -> [StubText]? {
        let lists = rules.compactMap { $0.request.extras[.query] }
        guard lists.count == rules.count else { return nil }
        return lists.min { $0.count < $1.count }
    }

    private mutating func addRuleFile(_ originals: [StubRule], stem: String) throws(StubError) {
        let folder = stem.split(separator: "/").dropLast().map { String($0) + "/" }.joined()
        var rules = originals
        for (index, rule) in originals.enumerated() {
            rules[index].responses = rule.responses.map {
                export($0, name: Self.name(for: rule.request), folder: folder, stem: stem)
            }
        }
        _ = store(try Self.ruleFile(rules), stem: stem, suffix: StubFile.ownSuffix, in: "", isFixture: false)
        ruleFileCount += 1
    }

    // MARK: Bodies

    /// Adds the fixtures that a response needs, and returns the response as its rule file has it.
    /// - Parameters:
    ///   - name: What to call a new fixture.
    ///   - folder: The folder of the rule file.
    ///   - stem: The path of the rule file, without its suffix.
    private mutating func export(_ original: StubResponse, name: String, folder: String, stem: String) -> StubResponse {
        var response = original
        let content = original.body.content
        let type = original.completedHeaders["Content-Type"]

        switch original.body {
        case .empty, .pieces, .events, .webSocket, .grpc, .largeFile, .unavailable: return original
        case .files(let template, let contents):
            response.body = addTemplatedFixtures(contents, template: template, folder: folder, stem: stem)
        case .file(let path, _): response.body = addFixture(content, namedAfter: path, in: folder)
        // A template keeps its kind of body, such as JSON or text, which decides whether and how its tags are read.
        case _ where original.templating?.fillsBody == true && content.firstRange(of: "{{".utf8) != nil: return original
        case .json where content.count <= Self.maxInlineJSONBytes: break
        case .json, .text, .bytes:
            if let inline = Self.inlineBody(content, type: type) {
                response.body = inline
            } else {
                let suffix = "." + MediaType.fileExtension(of: type ?? original.body.contentType)
                response.body = addFixture(content, name: name, suffix: suffix, in: folder)
            }
        }

        // The new body may imply another type than the old one, so the type is written out unless they agree.
        response.headers = original.completedHeaders
        if type == response.body.contentType { response.headers["Content-Type"] = nil }
        return response
    }

    /// Nil unless the content is short, printable text.
    private static func inlineBody(_ content: [UInt8], type: String?) -> StubResponse.Body? {
        guard content.count <= maxInlineBodyBytes, let text = content.exactText, text.printableLines == text else {
            return nil
        }
        // It is written as JSON only if it would then be served with the very same bytes.
        if MediaType.isJSON(type), (try? JSON.parse(content))?.bytes == content { return .json(utf8: text.bytes) }
        return .text(utf8: text.bytes)
    }

    /// Copies all the files that a templated path can name into a new folder, in which they keep their paths.
    private mutating func addTemplatedFixtures(
        _ contents: [String: [UInt8]], template: String, folder: String, stem: String
    ) -> StubResponse.Body {
        let subfolder = "fixtures/\(Self.safeName(stem))-\(files.count)/"
        for (path, content) in contents.sorted(by: { $0.key < $1.key }) {
            files.append((path: folder + subfolder + path, content: content))
        }
        return .files(path: subfolder + template, contents: [:])
    }

    private mutating func addFixture(_ content: [UInt8], namedAfter path: String, in folder: String)
        -> StubResponse.Body
    {
        let file = Location(path, from: nil)
        let suffix = file.pathExtension.isEmpty ? "" : "." + Self.safeName(file.pathExtension)
        let name = Self.safeName(String(file.name.dropLast(suffix.count)))
        return addFixture(content, name: name, suffix: suffix, in: folder)
    }

    private mutating func addFixture(_ content: [UInt8], name: String, suffix: String, in folder: String)
        -> StubResponse.Body
    {
        let path = store(content, stem: "fixtures/" + name, suffix: suffix, in: folder, isFixture: true)
        return .file(path: path, content: [])
    }

    // MARK: Names

    /// Adds a file, with a number in its name if that is taken, and returns its path from `folder`. Fixtures with the
    /// same name and content are stored once.
    private mutating func store(_ content: [UInt8], stem: String, suffix: String, in folder: String, isFixture: Bool)
        -> String
    {
        // The order of rule files settles ties. `a~2.stubs.json` sorts after `a.stubs.json`, and `a-2` would not.
        let separator = isFixture ? "-" : "~"
        var path = stem + suffix
        var number = 1
        while let existing = contentByPath[(folder + path).lowercased()] {
            if isFixture, existing == content, files.contains(where: { $0.path == folder + path }) { return path }
            number += 1
            path = "\(stem)\(separator)\(number)\(suffix)"
        }

        contentByPath[(folder + path).lowercased()] = content
        files.append((path: folder + path, content: content))
        return path
    }

    /// A file name such as `get-users-1`, from the method and the path. The query may hold a secret, and is left out.
    static func name(for request: StubMatcher) -> String {
        let methodTest = request.methods.first ?? request.rawMethod
        let pathTest = request.paths.first ?? request.rawPath ?? request.target
        let method = methodTest?.operand.lowercased() ?? "any"
        let path = pathTest?.operand.cut(at: "?").before ?? ""
        return safeName(method + "-" + path)
    }

    /// Keeps ASCII letters, digits and underscores, with a hyphen for each run of anything else between them.
    private static func safeName(_ text: String) -> String {
        let words = text.utf8.split { !$0.isLetter && !$0.isDigit && $0 != UInt8(ascii: "_") }.map(\.lossyText)
        guard !words.isEmpty else { return "body" }
        return String(words.joined(separator: "-").prefix(maxNameLength))
    }
}
