import StubdCore

extension PartPattern {
    private static let maxShownParts: Int = 4
    private static let maxShownContentBytes: Int = 200

    /// The line of a miss report, such as `multipart user: expected "ann", got "bob"`.
    func difference(from view: RequestView) -> String {
        let expected = parts.map(Self.expectation).listed("and")
        let label = "multipart \(name.excerpt()): expected \(expected)"
        guard view.parts != nil else { return "\(label), got a body that is not multipart" }

        let candidates = candidates(in: view)
        var shown = candidates.prefix(Self.maxShownParts).map(describe)
        if candidates.count > Self.maxShownParts { shown.append("more") }
        return "\(label), got \(shown.isEmpty ? "none" : shown.listed("and"))"
    }

    private static func expectation(of part: Part) -> String {
        var details = part.headers.flatMap { name, conditions in
            conditions.map { "\(name.excerpt()) \($0.expectation())" }
        }
        if let fileName = part.fileName { details.insert("filename \(fileName.expectation())", at: 0) }
        return describe(part.content?.expectation() ?? "a part", with: details)
    }

    /// Shows of a part's file name and headers only what the rule asks about.
    private func describe(_ part: MultipartPart) -> String {
        var details = Set(parts.flatMap(\.headers).map(\.name)).sorted().map { name in
            "\(name.excerpt()) \(part.headers[name]?.quoted ?? "none")"
        }
        if parts.contains(where: { $0.fileName != nil }) {
            details.insert("filename \(part.fileName?.quoted ?? "none")", at: 0)
        }

        let text = part.content.count <= Self.maxShownContentBytes ? part.content.exactText : nil
        return Self.describe(text?.quoted ?? counted(part.content.count, "byte"), with: details)
    }

    private static func describe(_ content: String, with details: [String]) -> String {
        details.isEmpty ? content : "\(content) (\(details.joined(separator: ", ")))"
    }
}
