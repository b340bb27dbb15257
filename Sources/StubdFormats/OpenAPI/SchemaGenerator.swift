import StubdCore

/// Generates values that fit JSON schemas. The seed decides all that a schema leaves open.
///
/// A private method returns nil where a value would nest too deeply or for ever, as for a schema that requires itself.
/// Its caller then tries another alternative, leaves out an optional key or item, or returns nil too.
final class SchemaGenerator {
    typealias Problem = OpenAPIDocument.Problem

    private static let maxNesting: Int = 24
    /// Past this depth, or `maxStepsWithOptionalParts`, optional parts are left out. Schemas that refer to one another
    /// would otherwise multiply the size at each level.
    private static let maxDepthWithOptionalParts: Int = 5
    private static let maxStepsWithOptionalParts: Int = 2000
    /// An alternative of a `oneOf` or an `anyOf` is skipped if it makes a `SchemaSet` this large.
    private static let maxSchemasInSet: Int = 256
    /// How many keys may be invented to meet `minProperties`.
    private static let maxInventedKeys: Int = 1000
    /// How often, for each item of a list with `uniqueItems`, a duplicate is thrown away.
    private static let maxRetriesPerItem: Int = 20
    /// The generator does not plan for these keywords, but new random values or fewer optional keys may satisfy them.
    private static let keywordsMetByRetrying: [String] = [
        "not", "if", "oneOf", "dependentRequired", "dependentSchemas",
    ]
    private static let maxAttempts: Int = 6

    let document: OpenAPIDocument
    var random: SeededRandom
    private let validator: SchemaValidator
    private var steps: Int = 0
    /// The `SchemaSet.shape` of each value that is being generated, from the outermost inwards. A repeat is a cycle.
    private var openShapes: [Set<Int>] = []

    init(document: OpenAPIDocument, random: SeededRandom) {
        self.document = document
        self.random = random
        validator = SchemaValidator(document: document)
    }

    /// If it finds no value that fits, it still returns one, with `fits` false.
    func value(for schema: JSON) throws(Problem) -> (value: JSON, fits: Bool) {
        // An example of the whole value is served as it stands, without being checked.
        let resolved = try document.resolved(schema)
        if let example = schema["example"] ?? resolved["example"] ?? resolved["examples"]?.items?.first {
            let set = try SchemaSet([schema], from: document)
            return (try document.fitted(document.example(example), to: set, dropsWriteOnly: true), true)
        }
        let value = try value(forAll: [schema], named: "text") ?? .object([:])
        return (value, try validator.fits(value, schema))
    }

    /// - Parameter name: The key that the value stands under, with which a generated string starts.
    private func value(forAll schemas: [JSON], named name: String, usesExamples: Bool = true) throws(Problem) -> JSON? {
        var set = try SchemaSet(schemas, from: document)
        if set.choices.isEmpty, let base = set.schemas.first(where: { $0["discriminator"] != nil }) {
            try nameSubtype(in: &set, of: base)
        }
        return try value(for: set, named: name, usesExamples: usesExamples)
    }

    private func value(for set: SchemaSet, named name: String, usesExamples: Bool) throws(Problem) -> JSON? {
        steps += 1
        try validator.spendStep(at: set.schemas.first ?? .null)

        for given in givenValues(in: set, usesExamples: usesExamples) {
            let fitted = try document.fitted(given, to: set, dropsWriteOnly: true)
            if try fits(fitted, set) { return fitted }
        }
        if let choice = set.choices.first {
            return try value(choosingFrom: choice, in: set, named: name, usesExamples: usesExamples)
        }
        return try generatedValue(for: set, named: name)
    }

    private func fits(_ value: JSON, _ set: SchemaSet) throws(Problem) -> Bool {
        for schema in set.schemas where try !validator.fits(value, schema) { return false }
        return true
    }

    /// The values that the schemas spell out, in the order in which they are tried.
    private func givenValues(in set: SchemaSet, usesExamples: Bool) -> [JSON] {
        var values: [JSON] = []
        if usesExamples {
            // Code generators write `default: {}` beside a `$ref`, and do not mean that the object is empty.
            let defaults = set.all("default").filter { $0.members?.isEmpty != true || !set.has("properties") }
            let examples = set.all("example") + set.all("examples").flatMap { $0.items ?? [] } + defaults
            values += examples.filter { !$0.isNull }
        }
        values += set.all("const")

        // An enum is tried from a random case to its end, and then from its start.
        let cases = set.all("enum").first?.items?.filter { !$0.isNull } ?? []
        if !cases.isEmpty {
            let start = random.int(in: 0...cases.count - 1)
            values += cases[start...]
            values += cases
        }
        return values
    }

    // MARK: Alternatives

    /// Tries each alternative of the set's first `oneOf` or `anyOf`, with those of type null last.
    private func value(
        choosingFrom choice: SchemaSet.Choice, in set: SchemaSet, named name: String, usesExamples: Bool
    ) throws(Problem) -> JSON? {
        func isNullType(_ schema: JSON) -> Bool { schema["type"]?.string == "null" }

        var firstMisfit: JSON?
        for alternative in choice.alternatives.filter({ !isNullType($0) }) + choice.alternatives.filter(isNullType) {
            var chosen = set
            chosen.choices.removeFirst()
            try chosen.add(alternative, from: document)
            // The discriminator may also stand in a base that the alternatives extend.
            let discriminator = choice.discriminator ?? chosen.all("discriminator").first
            if let naming = Self.schema(naming: Self.name(of: alternative, in: discriminator), by: discriminator) {
                chosen.schemas.insert(naming, at: 0)
            }

            guard chosen.schemas.count < Self.maxSchemasInSet else { continue }
            guard let value = try value(for: chosen, named: name, usesExamples: usesExamples) else { continue }
            if try fits(value, set) { return value }
            if firstMisfit == nil { firstMisfit = value }
        }
        return firstMisfit ?? set.nullIfAllowed
    }

    /// A value of a schema with a discriminator must name its subtype, even where no `oneOf` lists the subtypes.
    private func nameSubtype(in set: inout SchemaSet, of base: JSON) throws(Problem) {
        let subtypes = document.subtypes(of: base)
        let offsets = Set(set.schemas.map(\.offset))
        let included = subtypes.filter {
            (try? document.resolved($0.schema)).map { offsets.contains($0.offset) } ?? false
        }

        // Where the base itself is asked for, its first subtype stands for it.
        var name = set.schemas.lazy.compactMap(\.componentName).first
        if let chosen = included.first(where: { $0.schema.componentName == name }) ?? included.first {
            name = chosen.name
        } else if let first = subtypes.first, name == nil || isReference(to: base, in: set) {
            name = first.name
            try set.add(first.schema, from: document)
        }
        if let naming = Self.schema(naming: name, by: base["discriminator"]) { set.schemas.insert(naming, at: 0) }
    }

    /// Whether the set's first `$ref` leads straight to the schema.
    private func isReference(to schema: JSON, in set: SchemaSet) -> Bool {
        set.schemas.first { $0["$ref"] != nil }.flatMap { try? document.resolved($0) }?.offset == schema.offset
    }

    /// The value by which a discriminator names one alternative of a `oneOf` or an `anyOf`.
    private static func name(of alternative: JSON, in discriminator: JSON?) -> String? {
        guard let component = alternative.componentName else { return nil }
        let mapped = discriminator?["mapping"]?.members?.first {
            JSON.object(["$ref": $0.value]).componentName == component
        }
        return mapped?.key ?? component
    }

    /// A schema that requires the discriminating property, and whose example puts the name there.
    private static func schema(naming name: String?, by discriminator: JSON?) -> JSON? {
        guard let property = discriminator?.discriminatingProperty, let name else { return nil }

        let properties = JSON(.object([JSON.Member(property, .object(["example": .string(name)]))]))
        return .object(["properties": properties, "required": .strings([property])])
    }

    // MARK: Values by type

    /// Generates a value for a set that has no choice left.
    private func generatedValue(for set: SchemaSet, named name: String) throws(Problem) -> JSON? {
        let shape = set.shape
        let isCycle = !shape.isEmpty && openShapes.contains(shape)
        guard openShapes.count < Self.maxNesting, !isCycle else { return set.nullIfAllowed }
        openShapes.append(shape)
        defer { openShapes.removeLast() }

        let needsRetries = Self.keywordsMetByRetrying.contains(where: set.has)
        var firstMisfit: JSON?
        for attempt in 0..<Self.maxAttempts {
            // Every second attempt leaves out the optional keys.
            guard let value = try draw(for: set, named: name, isSparse: attempt % 2 == 1) else {
                return set.nullIfAllowed
            }
            if !needsRetries { return value }
            if try fits(value, set) { return value }
            if firstMisfit == nil { firstMisfit = value }
        }
        return firstMisfit
    }

    private func draw(for set: SchemaSet, named name: String, isSparse: Bool) throws(Problem) -> JSON? {
        switch set.type {
        case "object": try object(set, isSparse: isSparse)
        case "array": try array(set, named: name)
        case "integer", "int": number(set, isInteger: true)
        case "number": number(set, isInteger: false)
        case "boolean": .bool(random.int(in: 0...1) == 1)
        case "null": .null
        default: .string(try string(set, named: name))
        }
    }

    private var isOutermost: Bool { openShapes.count <= 1 }

    private var wantsOptionalParts: Bool {
        isOutermost || (openShapes.count < Self.maxDepthWithOptionalParts && steps < Self.maxStepsWithOptionalParts)
    }

    private func object(_ set: SchemaSet, isSparse: Bool) throws(Problem) -> JSON? {
        let requiredKeys = set.all("required").flatMap { $0.items ?? [] }.compactMap(\.string)
        let declaredKeys = set.all("properties").flatMap { $0.members ?? [] }.map(\.key)
        let patternKeys = set.all("patternProperties").flatMap { $0.members ?? [] }.compactMap {
            RegexSample.text(matching: $0.key, context: document.context, random: &random)
        }
        let describedKeys = Set(declaredKeys + patternKeys)

        // An object that only has a schema for its values is a dictionary, and gets at least one key.
        let isDictionary =
            declaredKeys.isEmpty && set.all("additionalProperties").contains { $0.members?.isEmpty == false }
        let minCount = set.lowerLimit("minProperties")
        let inventedCount = min(max(minCount, isDictionary ? 1 : 0), Self.maxInventedKeys)
        let inventedKeys = (0..<inventedCount).map { "key\($0 + 1)" }

        var members: [JSON.Member] = []
        var seen: Set<String> = []
        var roomForOptionalKeys = set.upperLimit("maxProperties") - Set(requiredKeys).count
        for key in declaredKeys + requiredKeys + patternKeys + inventedKeys where seen.insert(key).inserted {
            let isRequired = requiredKeys.contains(key)
            if !isRequired {
                let isWanted = (isDictionary || describedKeys.contains(key)) && !isSparse && wantsOptionalParts
                guard roomForOptionalKeys > 0, isWanted || members.count < minCount else { continue }
            }

            let schemas = set.schemas.flatMap { validator.schemas(ofKey: key, in: $0) }
            let isForbidden = schemas.contains { $0.bool == false }
            if isForbidden, !isRequired { continue }
            if try SchemaSet(schemas, from: document).isWriteOnly {
                validator.writeOnlyKeys.insert(key)
                continue
            }

            guard let value = try value(forAll: schemas, named: key) else {
                // Nil lets an enclosing value leave this object out. The outermost object has no enclosing value, so
                // it omits the required key instead.
                if isRequired, !isOutermost { return nil }
                continue
            }
            members.append(JSON.Member(key, value))
            if !isRequired { roomForOptionalKeys -= 1 }
        }
        return JSON(.object(members))
    }

    private func array(_ set: SchemaSet, named name: String) throws(Problem) -> JSON? {
        // Older drafts give the schemas of the first items as a list under "items".
        let prefixSchemas = (set.all("prefixItems") + set.all("items")).compactMap(\.items).first ?? []
        let restSchemas = set.all("items").filter { $0.items == nil }
        let forbidsMoreItems = restSchemas.contains { $0.bool == false }

        let minCount = max(set.lowerLimit("minItems"), set.has("contains") ? 1 : 0)
        let maxCount = forbidsMoreItems ? prefixSchemas.count : set.upperLimit("maxItems")
        let count = min(max(minCount, prefixSchemas.count, wantsOptionalParts ? 1 : 0), maxCount)
        let isUnique = set.all("uniqueItems").contains { $0.bool == true }

        var items: [JSON] = []
        var seen: Set<String> = []
        var retries = 0
        while items.count < count {
            let schemas = items.count < prefixSchemas.count ? [prefixSchemas[items.count]] : restSchemas
            let isRequired = items.count < minCount
            // After a duplicate, examples are not used, because they would give the same item again.
            let item = try value(forAll: schemas + set.all("contains"), named: name, usesExamples: retries == 0)
            // An optional item that is null ends the list, so a cycle of nullable schemas gives `[]`, not `[null]`.
            guard let item, isRequired || !item.isNull else { return isRequired ? nil : .array(items) }

            if isUnique, !seen.insert(item.text).inserted, retries < Self.maxRetriesPerItem * count {
                retries += 1
            } else {
                items.append(item)
            }
        }
        return .array(items)
    }
}
