#if os(Linux) || os(macOS)
import StubdCore

/// A `StubMatcher`, ready to run.
struct RequestPattern: Sendable {
    let hosts: [HostPattern]
    let paths: [PathPattern]
    /// Everything but the hosts and paths above, cheapest first.
    let others: [Condition]

    init(_ matcher: StubMatcher) throws(StubError) {
        hosts = try matcher.hosts.map(HostPattern.init)
        paths = try matcher.paths.map(PathPattern.init)
        var others: [Condition] = []
        if !matcher.methods.isEmpty { others.append(.method(try matcher.methods.map(TextTest.init))) }
        if !matcher.schemes.isEmpty { others.append(.scheme(try matcher.schemes.map(TextTest.init))) }
        if let target = matcher.target { others.append(.target(try TextTest(target))) }
        for named in matcher.named {
            switch named.values {
            case .any(let text): others.append(.anyValue(named.place, named.name, try TextTest(text)))
            case .exactly(let texts): others.append(.allValues(named.place, named.name, try texts.map(TextTest.init)))
            }
        }
        if let body = matcher.body { others.append(.body(try TextTest(body))) }
        for case (let text?, let allowsExtras) in [(matcher.json, false), (matcher.jsonContains, true)] {
            guard let json = try? JSON.parse(text.bytes) else {
                throw StubError(.invalidInput, "\(text.quoted) is not JSON")
            }
            others.append(.json(json, JSONComparison(allowsExtras: allowsExtras)))
        }
        if !matcher.anyOf.isEmpty { others.append(.anyOf(try matcher.anyOf.map(RequestPattern.init))) }
        others += try matcher.allOf.map(RequestPattern.init).flatMap(\.conditions)
        others += try matcher.noneOf.map(RequestPattern.init).map(Condition.not)
        self.others = others
    }

    var conditions: [Condition] {
        (hosts.isEmpty ? [] : [.host(hosts)]) + (paths.isEmpty ? [] : [.path(paths)]) + others
    }

    /// Paths of which a matching request must fit one, also where the rule names them only in `target` or `anyOf`.
    var pathShapes: [[PathPattern.Segment]] {
        guard paths.isEmpty else { return paths.map(\.segments) }
        for condition in others {
            switch condition {
            case .target(let test) where test.source.test == .equals:
                return [
                    PathPattern.split(test.source.operand.cut(at: "?").before).map {
                        .literal(PercentEncoding.decode($0))
                    }
                ]
            case .anyOf(let patterns): return patterns.flatMap(\.pathShapes)
            default: continue
            }
        }
        return [[.anyDepth]]
    }

    /// Matches by the request's own method, even after a HEAD has fallen back to GET.
    func matchesAsSent(_ view: RequestView) -> Bool {
        let fallback: [UInt8] = view.method
        defer { view.method = fallback }
        view.method = view.request.method.bytes
        return matches(view, borrowing: view.borrowsHosts)
    }

    func matches(_ view: RequestView, borrowing: Bool) -> Bool {
        conditions.allSatisfy { $0.holds(for: view, borrowing: borrowing) }
    }
}
#endif
