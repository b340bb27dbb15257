import StubdCore

/// Schemas that one value must all fit, with their `$ref`s and `allOf`s flattened into a list.
package struct SchemaSet {
    /// A `oneOf` or an `anyOf`.
    package struct Choice {
        package let alternatives: [JSON]
        package let discriminator: JSON?
    }

    private static let keywordsWithChildren: [String] = [
        "properties", "additionalProperties", "patternProperties", "items", "prefixItems", "contains",
    ]
    /// The keywords that suggest each type, where no schema names one.
    private static let keywordsByType: KeyValuePairs<String, [String]> = [
        "object": ["properties", "additionalProperties", "required", "patternProperties"],
        "array": ["items", "prefixItems"],
        "number": ["minimum", "maximum", "multipleOf"],
    ]

    package var schemas: [JSON] = []
    /// The choices from which no alternative has been picked yet.
    package var choices: [Choice] = []
    private var followedReferences: Set<String> = []

    package init(_ schemas: [JSON], from document: OpenAPIDocument) throws(OpenAPIDocument.Problem) {
        for schema in schemas { try add(schema, from: document) }
    }

    /// A write-only property is never part of a response, even if it is required.
    package var isWriteOnly: Bool { all("writeOnly").contains { $0.bool == true } }

    /// Adds a schema, and all that it includes by `$ref` or `allOf`.
    package mutating func add(_ schema: JSON, from document: OpenAPIDocument) throws(OpenAPIDocument.Problem) {
        var pending = [schema]
        while let next = pending.popLast() {
            schemas.append(try Self.withOwnProperties(next, from: document))
            for keyword in ["oneOf", "anyOf"] {
                guard let alternatives = next[keyword]?.items else { continue }
                choices.append(Choice(alternatives: alternatives, discriminator: next["discriminator"]))
            }

            pending += (next["allOf"]?.items ?? []).reversed()
            if let (reference, target) = try document.target(of: next), followedReferences.insert(reference).inserted {
                pending.append(target)
            }
        }
    }

    /// Some documents keep a schema's `properties` in a file of their own.
    private static func withOwnProperties(_ schema: JSON, from document: OpenAPIDocument) throws(OpenAPIDocument
        .Problem) -> JSON
    {
        guard let properties = schema["properties"], properties["$ref"]?.string != nil else { return schema }

        let others = (schema.members ?? []).filter { $0.key != "properties" }
        return JSON(
            .object(others + [JSON.Member("properties", try document.resolved(properties))]), offset: schema.offset)
    }

    /// The value of a keyword in each schema that has it.
    package func all(_ keyword: String) -> [JSON] { schemas.compactMap { $0[keyword] } }

    func has(_ keyword: String) -> Bool { schemas.contains { $0[keyword] != nil } }

    func numbers(_ keyword: String) -> [Double] { all(keyword).compactMap(\.double) }

    /// The strictest value of a keyword such as `minItems`, or 0 if no schema has it.
    func lowerLimit(_ keyword: String) -> Int { counts(keyword).max() ?? 0 }

    /// The strictest value of a keyword such as `maxItems`, or `Int.max` if no schema has it.
    func upperLimit(_ keyword: String) -> Int { counts(keyword).min() ?? .max }

    /// The numbers are clamped, so that converting them cannot trap.
    private func counts(_ keyword: String) -> [Int] { numbers(keyword).map { Int(min(max($0, 0), 1e9)) } }

    /// Identifies a kind of object or list: the offsets in the document of the schemas that describe its children.
    ///
    /// A value with the same shape as an enclosing value is part of a cycle, such as a `Node` inside a `Node`. A `Cat`
    /// inside a `Dog` is not, even if both extend `Pet`, as long as either adds properties of its own.
    var shape: Set<Int> {
        let withChildren = schemas.filter { schema in Self.keywordsWithChildren.contains { schema[$0] != nil } }
        return Set(withChildren.map(\.offset))
    }

    /// JSON's null if some schema or alternative allows it, and nil if not.
    package var nullIfAllowed: JSON? {
        let candidates = schemas + choices.flatMap(\.alternatives)
        let types = candidates.compactMap { $0["type"] }.flatMap(\.itemsOrSelf)
        let isAllowed =
            (all("nullable") + all("x-nullable")).contains { $0.bool == true } || types.contains { $0.string == "null" }
        return isAllowed ? JSON.null : nil
    }

    /// The first type that every schema allows, with null last. Failing that, it is the type that other keywords
    /// suggest, or else `string`.
    var type: String {
        // In YAML, `type: [string, null]` has a null value in place of the name "null".
        let lists: [[String]] = all("type").map { $0.itemsOrSelf.map { $0.string ?? "null" } }
        let allowed: [String] = lists.joined().filter { type in
            lists.allSatisfy { $0.contains(type) || (type == "integer" && $0.contains("number")) }
        }
        if let type = allowed.first(where: { $0 != "null" }) ?? allowed.first { return type }

        for (type, keywords) in Self.keywordsByType where keywords.contains(where: has) { return type }
        return "string"
    }
}
