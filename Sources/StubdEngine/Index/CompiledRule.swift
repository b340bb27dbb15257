import StubdCore

/// A rule that is ready to match and to answer, with its position among the other rules.
final class CompiledRule: Sendable {
    // Each answer reads these six. They come first, so that they lie next to each other in the processor's cache.
    let id: String
    let responses: [CompiledResponse]
    /// The rules that are added together at run time make one batch. Batches count from 1, and the files' rules have 0.
    let batch: Int
    /// Its position in file order, or in its batch.
    let order: Int
    let setsState: Bool
    let isAlwaysQuickToAnswer: Bool

    /// Whether it competes with the rules of the files as one of them. That is so for those, and for the mappings that
    /// WireMock's admin API adds. Any other added rule beats them all.
    let ranksWithFiles: Bool
    let source: StubRule
    let pattern: RequestPattern
    /// The segments of its path, if it has exactly one path and that path has no `**`. In the search for the rules
    /// nearest to an unmatched request, `MissReport` can dismiss most rules by these segments alone.
    let fixedLengthPath: [PathPattern.Segment]?

    init(
        _ rule: StubRule, id: String, batch: Int, order: Int, ranksWithFiles: Bool = false, context: WorkContext,
        cache: inout ResponseCache
    )
        throws(StubError)
    {
        guard !rule.responses.isEmpty else { throw StubError(.invalidInput, "the rule \(id) has no response") }

        self.id = id
        self.batch = batch
        self.order = order
        self.ranksWithFiles = ranksWithFiles || batch == 0
        source = rule
        pattern = try RequestPattern(rule, context: context)
        setsState = !rule.newState.isEmpty

        let paths = pattern.statedOrImpliedPaths
        if paths.count == 1, !paths[0].segments.contains(.anyDepth) {
            fixedLengthPath = paths[0].segments
        } else {
            fixedLengthPath = nil
        }

        responses = try cache.compileResponses(of: rule, context: context)
        isAlwaysQuickToAnswer = responses.allSatisfy(\.isAlwaysQuick)
    }

    var isFromFile: Bool { batch == 0 }

    /// Whether the rule asks for HEAD by name, as opposed to accepting any method.
    var namesHEAD: Bool {
        source.request.methods.contains(.equals("HEAD")) || source.request.rawMethod == .equals("HEAD")
    }

    /// One route for each pair of a host and a path that the rule names. They are ranked apart, because how specific
    /// a rule is depends on which of its hosts and paths the request matches.
    var routes: [Route] {
        let hosts: [HostPattern?] = pattern.hosts.isEmpty ? [nil] : pattern.hosts
        let paths: [PathPattern?] = pattern.paths.isEmpty ? [nil] : pattern.paths
        return hosts.flatMap { host in
            paths.map { path in Route(rule: self, host: host, path: path) }
        }
    }
}
