import StubdCore
import StubdEngine
import StubdFormats

/// A rule of the stubs, and where it stands.
struct CheckedRule {
    let id: String
    let rule: StubRule
    let file: String
    let line: Int
    let format: StubFile.Format

    static func all(in setup: Setup) -> [CheckedRule] {
        setup.files.flatMap { file in
            zip(file.identifiedRules, file.rules).map { identified, located in
                CheckedRule(
                    id: identified.id, rule: located.rule, file: file.source, line: located.line, format: file.format)
            }
        }
    }

    /// The method and the path. The query and the headers may hold a credential, and are left out.
    var name: String {
        let method = methods.isEmpty ? "" : methods.joined(separator: "|") + " "
        return (method + (address?.path ?? rule.request.paths.first?.operand ?? StubMatcher.anyPath)).excerpt()
    }

    /// The methods that it names exactly.
    var methods: [String] {
        let conditions = rule.request.methods + [rule.request.rawMethod].compactMap { $0 }
        return conditions.filter { $0.test == .equals }.map(\.operand)
    }

    /// The host that it names exactly, if any.
    var host: String? {
        let text = [rule.request.hosts.first, rule.request.url].lazy.compactMap { $0 }.first { $0.test == .equals }?
            .operand
        guard let text, !text.contains("*") else { return nil }

        let authority = Authority(URLParts(text).authority ?? text)
        return authority.isLoopback ? nil : authority.name
    }

    /// The path, which may have wildcards, and any query that is written along with it. Nil for a regex or no path.
    var address: (path: String, query: String?)? {
        let request = rule.request
        if let path = request.paths.first(where: { $0.test == .equals }) { return (path.operand, nil) }

        let condition = [request.target, request.rawPath, request.url].lazy.compactMap { $0 }.first {
            $0.test == .equals
        }
        guard let condition else { return nil }
        let (path, query) = URLParts(condition.operand).target.cut(at: "?")
        return (path.literalPath, query)
    }

    /// The responses that stand for what the service answers. The others stage a failure.
    func ordinaryAnswers(context: WorkContext) throws(Unchecked) -> [StubAnswer] {
        let ordinary = rule.responses.filter {
            $0.failure == nil && $0.status < 500 && ![408, 429].contains($0.status)
        }
        guard !ordinary.isEmpty else { throw Unchecked("it stages a failure") }
        for response in ordinary {
            if case .webSocket = response.body { throw Unchecked("it opens a WebSocket") }
            if case .grpc = response.body { throw Unchecked("it answers a gRPC call") }
        }
        guard ordinary.allSatisfy({ $0.templating?.status == nil }) else { throw Unchecked("its status is a template") }
        return ordinary.map { StubAnswer($0, of: self, context: context) }
    }
}
