import StubdCore
import StubdFormats

/// Finds where a stub's JSON is not what a schema describes.
struct SchemaDrift {
    typealias Problem = OpenAPIDocument.Problem
    private typealias Difference = DriftRow.Difference

    /// An alternative is not tried if it makes a `SchemaSet` this large, since alternatives may include one another.
    private static let mostSchemasInSet: Int = 256
    private static let mostListedFields: Int = 8

    private let document: OpenAPIDocument
    private let isTemplate: Bool

    /// - Parameter isTemplate: Whether a string with a tag in it stands for any string.
    init(document: OpenAPIDocument, isTemplate: Bool) {
        self.document = document
        self.isTemplate = isTemplate
    }

    /// Each difference is given once, however many items of a list have it.
    func differences(of value: JSON, from schema: JSON) throws(Problem) -> [DriftRow.Difference] {
        var seen: Set<[String?]> = []
        return try differences(of: value, from: [schema], at: "$").filter {
            seen.insert([$0.path, $0.message]).inserted
        }
    }

    private func differences(of value: JSON, from schemas: [JSON], at path: String) throws(Problem) -> [Difference] {
        let set = try SchemaSet(schemas, from: document).addingSubtype(of: value, from: document)
        if value.isNull, set.nullIfAllowed != nil { return [] }

        // Each value has a budget of its own, so that a long list does not use it up.
        return try differences(of: value, from: set, at: path, validator: SchemaValidator(document: document))
    }

    private func differences(of value: JSON, from set: SchemaSet, at path: String, validator: SchemaValidator)
        throws(Problem) -> [Difference]
    {
        try validator.spendStep(at: set.schemas.first ?? .null)
        if let wrongType = differenceOfType(of: value, from: set, at: path) { return [wrongType] }
        if !set.choices.isEmpty {
            return try differencesFromNearestAlternative(of: value, in: set, at: path, validator: validator)
        }

        if value.memberList != nil {
            return try differences(ofObject: value, from: set, at: path, validator: validator)
        }
        if let items = value.items { return try differences(ofItems: items, from: set, at: path) }
        return differences(ofScalar: value, from: set, at: path, validator: validator)
    }

    private func differenceOfType(of value: JSON, from set: SchemaSet, at path: String) -> Difference? {
        var typeLists = set.all("type").map { $0.itemsOrSelf.map { $0.string ?? "null" } }
        if typeLists.isEmpty, !set.all("properties").isEmpty { typeLists = [["object"]] }

        let unmet = typeLists.first { types in !types.contains { SchemaValidator.has(value, type: $0) } }
        guard let unmet else { return nil }
        return .drift(
            "the stub has \(value.typeName), and the spec says \(unmet.listed("or"))", at: path, offset: value.offset)
    }

    private func differencesFromNearestAlternative(
        of value: JSON, in set: SchemaSet, at path: String, validator: SchemaValidator
    ) throws(Problem) -> [Difference] {
        let choice = set.choices[0]
        var candidates: [[Difference]] = []
        for alternative in Self.alternatives(of: choice, for: value) {
            var chosen = set
            chosen.choices.removeFirst()
            try chosen.add(alternative, from: document)
            guard chosen.schemas.count < Self.mostSchemasInSet else { continue }

            let found = try differences(of: value, from: chosen, at: path, validator: validator)
            if found.allSatisfy(\.isNote) { return found }
            candidates.append(found)
        }

        // A value may have the fields of several alternatives of an `anyOf`.
        var together = set
        together.choices.removeFirst()
        for alternative in choice.alternatives { try together.add(alternative, from: document) }
        let describedPaths = Set(
            together.all("properties").flatMap { $0.members ?? [] }.map { path.appending(key: $0.key) })
        let isExclusive =
            choice.discriminator != nil || together.all("additionalProperties").contains { $0.bool == false }
        let withoutDescribed = candidates.map { found in
            found.filter {
                isExclusive || $0.message != Self.goneMessage || !describedPaths.contains($0.path ?? "")
            }
        }

        // An alternative of the right type says more than "this is no string".
        let ofRightType = withoutDescribed.filter { $0.first?.path != path || $0.first?.isNote == true }
        return ofRightType.nearest ?? withoutDescribed.nearest ?? []
    }

    /// The one that the value's discriminating property names, or else all.
    private static func alternatives(of choice: SchemaSet.Choice, for value: JSON) -> [JSON] {
        guard let property = choice.discriminator?.discriminatingProperty, let name = value[property]?.string else {
            return choice.alternatives
        }
        let target = choice.discriminator?["mapping"]?[name] ?? .string(name)
        let named = choice.alternatives.filter { $0.componentName == JSON.object(["$ref": target]).componentName }
        return named.isEmpty ? choice.alternatives : named
    }

    // MARK: Values by type

    private static let goneMessage: String = "the spec has no such field"

    private func differences(ofObject object: JSON, from set: SchemaSet, at path: String, validator: SchemaValidator)
        throws(Problem) -> [Difference]
    {
        let properties = set.all("properties").flatMap { $0.members ?? [] }
        let requiredKeys = Set(set.all("required").flatMap { $0.items ?? [] }.compactMap(\.string))
        let isOpen = set.all("unevaluatedProperties").contains { $0.bool != false }
        let conditional = try SchemaSet(set.all("then") + set.all("else"), from: document)
        let otherKeys = requiredKeys.union(conditional.all("properties").flatMap { $0.members ?? [] }.map(\.key))

        var found: [Difference] = []
        for member in object.members ?? [] {
            let keyPath = path.appending(key: member.key)
            let schemas = set.schemas.flatMap { validator.schemas(ofKey: member.key, in: $0) }
            let describing = schemas.filter { $0.bool != false }
            // An object for which the spec lists no field is free to have any.
            let isUnlisted = !properties.isEmpty && !isOpen && !otherKeys.contains(member.key)
            if describing.isEmpty, isUnlisted || !schemas.isEmpty {
                found.append(.drift(Self.goneMessage, at: keyPath, offset: member.keyOffset))
            } else {
                found += try differences(of: member.value, from: describing, at: keyPath)
            }
        }

        var writeOnlyKeys: [String] = []
        for property in properties where try validator.isWriteOnly(property.value) {
            writeOnlyKeys.append(property.key)
        }

        let missingKeys = requiredKeys.union(properties.map(\.key)).subtracting(writeOnlyKeys).filter {
            object[$0] == nil
        }
        found += missingKeys.intersection(requiredKeys).sorted().map { key in
            .drift(
                "the spec requires this field, and the stub lacks it", at: path.appending(key: key),
                offset: object.offset)
        }

        let optionalKeys = missingKeys.subtracting(requiredKeys).sorted()
        guard !optionalKeys.isEmpty else { return found }
        let listed =
            optionalKeys.prefix(Self.mostListedFields).map(\.quoted)
            + (optionalKeys.count > Self.mostListedFields ? ["more"] : [])
        return found + [.note("the spec also has \(listed.listed("and"))", at: path, offset: object.offset)]
    }

    private func differences(ofItems items: [JSON], from set: SchemaSet, at path: String) throws(Problem)
        -> [Difference]
    {
        // Older drafts give the schemas of the first items as a list under "items".
        let prefixSchemas = (set.all("prefixItems") + set.all("items")).compactMap(\.items).first ?? []
        let restSchemas = set.all("items").filter { $0.items == nil }

        var found: [Difference] = []
        for (index, item) in items.enumerated() {
            if index < prefixSchemas.count {
                found += try differences(of: item, from: [prefixSchemas[index]], at: "\(path)[\(index)]")
            } else {
                found += try differences(of: item, from: restSchemas, at: path + "[*]")
            }
        }
        return found
    }

    private func differences(ofScalar value: JSON, from set: SchemaSet, at path: String, validator: SchemaValidator)
        -> [Difference]
    {
        if isTemplate, value.string?.holdsTemplateTag == true { return [] }

        let caseLists = set.all("enum").compactMap(\.items) + set.all("const").map { [$0] }
        let isAmongCases = caseLists.allSatisfy { cases in cases.contains { validator.isCase($0, equalTo: value) } }
        if !isAmongCases, value.string != DriftRow.hiddenText {
            return [.drift("the stub has a value that is not among the spec's cases", at: path, offset: value.offset)]
        }

        // A made-up or redacted value often breaks a pattern or a bound, and does no harm by that.
        if set.schemas.allSatisfy({ validator.fitsOwnKeywords(value, $0) }) { return [] }
        return [.note("the stub's value is outside the spec's limits", at: path, offset: value.offset)]
    }
}

extension SchemaSet {
    /// A value of a schema with a discriminator also has the fields of the subtype that it names.
    fileprivate func addingSubtype(of value: JSON, from document: OpenAPIDocument) throws(OpenAPIDocument.Problem)
        -> SchemaSet
    {
        guard choices.isEmpty, let base = schemas.first(where: { $0["discriminator"] != nil }),
            let property = base["discriminator"]?.discriminatingProperty,
            let subtype = document.subtypes(of: base).first(where: { $0.name == value[property]?.string })
        else { return self }

        var set = self
        try set.add(subtype.schema, from: document)
        return set
    }
}
