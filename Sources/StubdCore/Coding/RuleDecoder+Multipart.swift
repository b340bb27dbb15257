extension RuleDecoder {
    private static let partKeys: [String] = ["content", "filename", "headers"]

    /// Reads the object under `multipart`, which describes a part or a list of parts for each name.
    func partConditions(_ json: JSON?) -> [PartCondition] {
        reader.members(json, "\"multipart\"").compactMap { member in
            let parts = nonEmptyList(member.value, member.key).compactMap { part($0, named: member.key) }
            guard let first = parts.first else { return nil }
            guard member.value.items != nil else { return PartCondition(member.key, first) }

            report(RuleChecks.finding(inListOfValues: parts.compactMap(\.content)), at: member.value)
            return PartCondition(member.key, exactly: parts)
        }
    }

    /// Reads a condition on the content, or an object such as `{"filename": "a.png"}`.
    private func part(_ json: JSON, named name: String) -> PartCondition.Part? {
        let describesPart = json.members?.contains { Self.partKeys.contains($0.key.lowercased()) } ?? false
        guard describesPart else { return condition(json, name).map { PartCondition.Part(content: $0) } }

        guard let fields = reader.fields(json, "a part", keys: Self.partKeys) else { return nil }
        return PartCondition.Part(
            content: fields["content"].flatMap { condition($0, "content") },
            fileName: fields["filename"].flatMap { condition($0, "filename") },
            headers: namedConditions(fields["headers"], in: .headers))
    }
}
