import StubdCore

/// A `PartCondition` that has been compiled for matching.
struct PartPattern: Sendable {
    /// What one and the same part must be like.
    struct Part: Sendable {
        let content: TextCondition?
        let fileName: TextCondition?
        let headers: [(name: String, conditions: [TextCondition])]

        init(_ source: PartCondition.Part, context: WorkContext) throws(StubError) {
            content = try source.content.map { (text) throws(StubError) in try TextCondition(text, context: context) }
            fileName = try source.fileName.map { (text) throws(StubError) in try TextCondition(text, context: context) }
            headers = try source.headers.map { (header) throws(StubError) in
                (header.name, try TextCondition.compile(header.values.texts, context: context))
            }
        }

        var conditions: [TextCondition] { [content, fileName].compactMap { $0 } + headers.flatMap(\.conditions) }

        /// - Parameter part: Nil if the body has no part of the name.
        func matches(_ part: MultipartPart?, of view: RequestView) -> Bool {
            guard let part else { return content?.matches(nil) == true && conditions.count == 1 }
            guard fileName?.matches(part.fileName?.bytes, of: view) != false else { return false }

            let hasHeaders = headers.allSatisfy { name, conditions in
                let values = part.headers.values(of: name).map(\.bytes)
                return conditions.allSatisfy { $0.matchesOne(of: values, in: view) }
            }
            guard hasHeaders, let content else { return hasHeaders }
            return content.matches(content.comparesBytes ? part.content : view.text(of: part), of: view)
        }
    }

    let name: String
    let parts: [Part]
    private let isExactList: Bool

    init(_ source: PartCondition, context: WorkContext) throws(StubError) {
        name = source.name
        parts = try source.parts.map { (part) throws(StubError) in try Part(part, context: context) }
        isExactList = source.isExactList
    }

    var cost: MatchingCost { parts.flatMap(\.conditions).highestCost(\.cost) }

    /// The request's parts that have the name.
    func candidates(in view: RequestView) -> [MultipartPart] {
        (view.parts ?? []).filter { name == PartCondition.anyName || $0.name?.utf8.elementsEqual(name.utf8) == true }
    }

    func matches(_ view: RequestView) -> Bool {
        let candidates = candidates(in: view)
        if isExactList {
            return candidates.count == parts.count && canPair(parts, with: candidates) { $0.matches($1, of: view) }
        }
        if candidates.isEmpty { return parts[0].matches(nil, of: view) }
        return candidates.contains { parts[0].matches($0, of: view) }
    }
}
