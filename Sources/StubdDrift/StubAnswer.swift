import StubdCore
import StubdEngine
import StubdFormats

/// A response of a rule, with its body parsed.
struct StubAnswer {
    let status: Int
    /// In lower case, and without parameters. It is empty if there is none.
    let mediaType: String
    let hasBody: Bool
    /// Nil unless the body is JSON.
    let json: JSON?
    let isTemplate: Bool
    /// Reads the fixture's lines. Nil for a body that stands in the rule.
    private let fixture: JSONReader?

    init(_ response: StubResponse, of rule: CheckedRule, context: WorkContext) {
        status = response.status
        mediaType = MediaType.essence(response.completedHeaders["Content-Type"])
        hasBody = response.body != .empty
        isTemplate = response.templating?.fillsBody == true

        var content = response.body.content
        var fixturePath: String?
        switch response.body {
        case .file(let path, _):
            fixturePath = path
        case .largeFile(let path, let location, _) where MediaType.isJSON(mediaType):
            fixturePath = path
            content = Location(location, from: nil).content ?? []
        default:
            break
        }

        // Text such as `7` or `true` is only meant as JSON if its type says so.
        let parsed = try? context.parseJSON(content)
        let isContainer = parsed?.memberList != nil || parsed?.itemList != nil
        json = isContainer || MediaType.isJSON(mediaType) ? parsed : nil
        fixture = fixturePath.map { JSONReader(content, source: Self.shown($0, of: rule)) }
    }

    /// Says why a body that should be JSON was not compared. Nil if there is nothing to say.
    var noteOnUnreadBody: DriftRow.Difference? {
        guard hasBody, json == nil, MediaType.isJSON(mediaType) else { return nil }
        return .note("the stub's body is \(isTemplate ? "a template" : "not JSON"), so it was not compared")
    }

    /// Adds the fixture and its line to each difference in the body.
    func located(_ differences: [DriftRow.Difference]) -> [DriftRow.Difference] {
        guard let fixture else { return differences }
        return differences.map { difference in
            var located = difference
            located.fixture = difference.offset.map { "\(fixture.source):\(fixture.line(at: $0))" }
            return located
        }
    }

    /// A rule file names its fixtures from its own folder.
    private static func shown(_ path: String, of rule: CheckedRule) -> String {
        guard rule.format == .own else { return path }
        return Location(path, from: Location(rule.file, from: .workingFolder).parent).shown(from: .workingFolder)
    }
}
