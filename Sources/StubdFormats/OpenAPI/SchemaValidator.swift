import StubdCore
import StubdEngine

/// Tells whether a value fits a JSON schema. The generator uses it to choose among candidate values, and to warn if
/// the value that is served does not fit. See https://json-schema.org/draft/2020-12/json-schema-validation.
package final class SchemaValidator {
    package typealias Problem = OpenAPIDocument.Problem

    private static let maxDepth: Int = 96

    private let document: OpenAPIDocument
    /// Keys that are known to be write-only. One part of an `allOf` may require a key that another part describes.
    var writeOnlyKeys: Set<String> = []
    private var steps: Int = 0
    private var depth: Int = 0
    /// The `$ref`s that are being checked against the current value. Meeting one again adds nothing, and would loop.
    private var openReferences: Set<String> = []

    package init(document: OpenAPIDocument) { self.document = document }

    /// It allows for the rounding errors of a factor such as 0.01.
    static func isMultiple(_ number: Double, of factor: Double) -> Bool {
        let quotient = number / factor
        return abs(quotient - quotient.rounded()) < 1e-6
    }

    /// The schemas that apply to the value of one key of an object.
    package func schemas(ofKey key: String, in schema: JSON) -> [JSON] {
        var schemas: [JSON] = []
        if let property = schema["properties"]?[key] { schemas.append(property) }
        for member in schema["patternProperties"]?.members ?? [] {
            if document.context.schemaPattern(member.key, isFoundIn: key) { schemas.append(member.value) }
        }
        if schemas.isEmpty, let additional = schema["additionalProperties"] { schemas.append(additional) }
        return schemas
    }

    /// Counts one step against `limits.schemaSteps`. It also throws if the checks have nested too deeply.
    package func spendStep(at schema: JSON) throws(Problem) {
        steps += 1
        let limit = document.context.limits.schemaSteps
        if steps > limit || depth > Self.maxDepth {
            throw Problem(
                json: schema, message: "this schema grows past limits.schemaSteps (\(limit)), and has no example",
                isInvalid: false)
        }
    }

    package func isWriteOnly(_ schema: JSON) throws(Problem) -> Bool {
        try SchemaSet([schema], from: document).isWriteOnly
    }

    func fits(_ value: JSON, _ schema: JSON) throws(Problem) -> Bool {
        // The schema `true` allows everything, and `false` nothing.
        guard schema.members != nil else { return schema.bool != false }
        try spendStep(at: schema)
        depth += 1
        defer { depth -= 1 }

        if value.isNull, (schema["nullable"] ?? schema["x-nullable"])?.bool == true { return true }
        if let (reference, target) = try document.target(of: schema), openReferences.insert(reference).inserted {
            defer { openReferences.remove(reference) }
            guard try fits(value, target) else { return false }
        }

        guard fitsOwnKeywords(value, schema) else { return false }
        guard try fitsSubschemas(value, schema) else { return false }

        // A child may meet the same `$ref` as its parent, as in a tree. That is not a loop, so it is checked again.
        let outerReferences = openReferences
        openReferences = []
        defer { openReferences = outerReferences }
        guard try membersFit(value, schema) else { return false }
        return try itemsFit(value, schema)
    }

    // MARK: Keywords that have schemas in them

    /// Checks the keywords that apply other schemas to the same value.
    private func fitsSubschemas(_ value: JSON, _ schema: JSON) throws(Problem) -> Bool {
        func countFitting(_ subschemas: [JSON]) throws(Problem) -> Int {
            var count = 0
            for subschema in subschemas where try fits(value, subschema) { count += 1 }
            return count
        }

        if let all = schema["allOf"]?.items, try countFitting(all) != all.count { return false }
        if let any = schema["anyOf"]?.items, try countFitting(any) == 0 { return false }
        if let alternatives = schema["oneOf"]?.items {
            let count = try countFitting(alternatives)
            if count == 0 { return false }
            // A discriminator tells apart alternatives that look the same.
            if count > 1, schema["discriminator"] == nil { return false }
        }
        if let forbidden = schema["not"], try fits(value, forbidden) { return false }

        for dependency in schema["dependentSchemas"]?.members ?? [] where value[dependency.key] != nil {
            guard try fits(value, dependency.value) else { return false }
        }

        guard let condition = schema["if"] else { return true }
        let branchKey = try fits(value, condition) ? "then" : "else"
        guard let branch = schema[branchKey] else { return true }
        return try fits(value, branch)
    }

    /// True if the value is not an object.
    private func membersFit(_ value: JSON, _ schema: JSON) throws(Problem) -> Bool {
        guard let members = value.members else { return true }

        let requiredKeys = schema["required"]?.items?.compactMap(\.string) ?? []
        for key in requiredKeys where value[key] == nil && !writeOnlyKeys.contains(key) {
            guard let property = schema["properties"]?[key], try isWriteOnly(property) else { return false }
        }

        for member in members {
            for subschema in schemas(ofKey: member.key, in: schema) {
                guard try fits(member.value, subschema) else { return false }
            }
            if let keySchema = schema["propertyNames"], try !fits(.string(member.key), keySchema) { return false }

            let dependentKeys = schema["dependentRequired"]?[member.key]?.items ?? []
            if dependentKeys.contains(where: { value[$0.string ?? ""] == nil }) { return false }
        }
        return true
    }

    /// True if the value is not a list.
    private func itemsFit(_ value: JSON, _ schema: JSON) throws(Problem) -> Bool {
        guard let items = value.items else { return true }

        // Older drafts give the schemas of the first items as a list under "items".
        let prefixSchemas = schema["prefixItems"]?.items ?? schema["items"]?.items ?? []
        for (index, item) in items.enumerated() {
            let itemSchema = index < prefixSchemas.count ? prefixSchemas[index] : schema["items"]
            if let itemSchema, try !fits(item, itemSchema) { return false }
        }

        guard let wanted = schema["contains"] else { return true }
        var isFound = false
        for item in items where try fits(item, wanted) { isFound = true }
        return isFound
    }

    // MARK: Keywords that look only at the value

    package func fitsOwnKeywords(_ value: JSON, _ schema: JSON) -> Bool {
        if let types = schema["type"]?.itemsOrSelf {
            guard types.contains(where: { Self.has(value, type: $0.string ?? "null") }) else { return false }
        }
        if let allowed = schema["enum"]?.items, !allowed.contains(where: { isCase($0, equalTo: value) }) {
            return false
        }
        if let constant = schema["const"], !Self.areEqual(constant, value) { return false }

        if let number = value.double { return Self.fits(number: number, schema) }
        if let text = value.string {
            if let pattern = schema["pattern"]?.string, !document.context.schemaPattern(pattern, isFoundIn: text) {
                return false
            }
            return Self.isWithin(Double(text.unicodeScalars.count), schema["minLength"], schema["maxLength"])
        }
        if let items = value.items {
            if schema["uniqueItems"]?.bool == true, Set(items.map(\.text)).count < items.count { return false }
            return Self.isWithin(Double(items.count), schema["minItems"], schema["maxItems"])
        }
        if let members = value.members {
            return Self.isWithin(Double(members.count), schema["minProperties"], schema["maxProperties"])
        }
        return true
    }

    private static func fits(number: Double, _ schema: JSON) -> Bool {
        // In OpenAPI 3.0, exclusiveMinimum is a flag beside minimum. In 3.1 it is the bound itself.
        func exclusiveBound(_ key: String, flagging inclusiveKey: String) -> Double? {
            schema[key]?.bool == true ? schema[inclusiveKey]?.double : schema[key]?.double
        }

        if let low = exclusiveBound("exclusiveMinimum", flagging: "minimum"), number - low <= 0 { return false }
        if let high = exclusiveBound("exclusiveMaximum", flagging: "maximum"), number - high >= 0 { return false }
        if let factor = schema["multipleOf"]?.double, factor > 0, !isMultiple(number, of: factor) { return false }
        return isWithin(number, schema["minimum"], schema["maximum"])
    }

    private static func isWithin(_ measure: Double, _ minimum: JSON?, _ maximum: JSON?) -> Bool {
        if let low = minimum?.double, measure < low { return false }
        if let high = maximum?.double, measure > high { return false }
        return true
    }

    /// The cases of an `enum` of strings are often written without quotes, as in `[1.0, 2.0]`.
    package func isCase(_ enumCase: JSON, equalTo value: JSON) -> Bool {
        let isUnquoted = enumCase.double != nil || enumCase.bool != nil
        return Self.areEqual(enumCase, value)
            || (isUnquoted && value.string == document.files.reader.spelling(of: enumCase))
    }

    /// Numbers are compared by value, so that 1 equals 1.0.
    private static func areEqual(_ left: JSON, _ right: JSON) -> Bool {
        left.text == right.text || (left.double != nil && left.double == right.double)
    }

    /// An unknown type is treated as `string`.
    package static func has(_ value: JSON, type: String) -> Bool {
        switch type {
        case "object": value.members != nil
        case "array": value.items != nil
        case "integer", "int": value.double.map { $0 == $0.rounded() } ?? false
        case "number": value.double != nil
        case "boolean": value.bool != nil
        case "null": value.isNull
        default: value.string != nil
        }
    }
}
