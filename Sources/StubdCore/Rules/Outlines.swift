// An outline is one short line for a list of rules. It is meant for people, and cannot be read back as a rule.
extension StubMatcher {
    /// The method, host and path, followed by any other conditions as JSON.
    package var outline: String {
        if self == .any { return summary }

        let method = Self.outline(of: methods + [rawMethod].compactMap { $0 })
        let host = Self.outline(of: hosts)
        let path = Self.outline(of: paths + [rawPath, target].compactMap { $0 })
        let parts = [method, host + path, outlineOfOtherConditions]
        return parts.filter { !$0.isEmpty }.joined(separator: " ").excerpt()
    }

    private var outlineOfOtherConditions: String {
        var others = self
        others.methods = []
        others.rawMethod = nil
        others.hosts = []
        others.paths = []
        others.rawPath = nil
        others.target = nil

        guard others != .any, let json = try? others.encoded() else { return "" }
        return json.text
    }

    /// Joins conditions as in `/receipts|(prefix /archive)`.
    static func outline(of conditions: [StubText]) -> String {
        let texts = conditions.map { condition in
            condition.test == .equals ? condition.operand : "(\(condition.test.rawValue) \(condition.operand))"
        }
        return texts.joined(separator: "|")
    }
}

extension StubResponse {
    /// The failure or else the status, followed by the fixture and the delay.
    package var outline: String {
        var parts = [failure?.name ?? String(status)]
        switch body {
        case .file(let path, _), .files(let path, _), .largeFile(let path, _, _): parts.append(path)
        case .webSocket: parts = ["WebSocket"] + [failure?.name].compactMap { $0 }
        case .grpc(let call): parts = ["gRPC", failure?.name ?? call.status.description]
        default: break
        }
        if delay > .zero {
            parts.append("after \(delay.text)")
        }
        return parts.joined(separator: " ").excerpt()
    }
}
