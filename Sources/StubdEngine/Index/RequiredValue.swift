import StubdCore

/// An exact value that a request must have in order to match a rule. `ValueIndex` files the rule under one of these.
enum RequiredValue {
    /// A query item, a header, a cookie or a form field.
    case named(NamedCondition.Place, name: [UInt8], value: [UInt8])
    /// The content of a part of a multipart body.
    case part([UInt8])
    /// The name of a GraphQL operation, or the id of a persisted query.
    case graphQLName([UInt8])
    case graphQLVariable(JSONLeaf)
    /// The path with the query, or the whole URL.
    case address([UInt8])
    case body([UInt8])
    case jsonLeaf(JSONLeaf)
    case atJSONPath(JSONPath, spelling: String, value: [UInt8])

    /// Its key in the index. Two values may have the same key, which only adds candidates to a lookup.
    var key: Int {
        var hasher = Hasher()
        switch self {
        case .named(let place, let name, let value):
            hasher.combine(place)
            hasher.combine(place == .headers ? name.map(\.asciiLowercased) : name)
            hasher.combine(value[...].digest)
        case .part(let bytes), .graphQLName(let bytes), .address(let bytes), .body(let bytes):
            return bytes[...].digest
        case .jsonLeaf(let leaf), .graphQLVariable(let leaf):
            return leaf.hash
        case .atJSONPath(_, let spelling, let value):
            hasher.combine(spelling)
            hasher.combine(value[...].digest)
        }
        return hasher.finalize()
    }
}

extension Condition {
    /// The values that a request must have in order to meet this condition.
    var requiredValues: [RequiredValue] {
        switch self {
        case .anyValue(let place, let name, let condition):
            return Self.requiredValues(of: [condition], named: name, in: place)
        case .allValues(let place, let name, let conditions):
            return Self.requiredValues(of: conditions, named: name, in: place)
        case .parts(let pattern):
            return pattern.parts.compactMap { $0.content?.exactValue }.map(RequiredValue.part)
        case .graphQLOperation(let condition?), .graphQLID(let condition):
            guard let value = condition.exactValue else { return [] }
            return [.graphQLName(value)]
        case .graphQLVariables(let expected):
            return JSONComparison.subset.requiredLeaves(of: expected).map(RequiredValue.graphQLVariable)
        case .target(let condition), .url(let condition):
            guard let value = condition.exactValue else { return [] }
            return [.address(value)]
        case .body(let condition):
            return condition.requiredBodyValues
        case .json(let expected, let comparison):
            return comparison.requiredLeaves(of: expected).map(RequiredValue.jsonLeaf)
        case .exactMethod, .method, .rawMethod, .state, .scheme, .host, .path, .pathParameter, .rawPath, .onlyNames,
            .anyOf, .not, .graphQLOperation(nil):
            return []
        }
    }

    private static func requiredValues(
        of conditions: [TextCondition], named name: String, in place: NamedCondition.Place
    ) -> [RequiredValue] {
        conditions.compactMap(\.exactValue).map { .named(place, name: name.bytes, value: $0) }
    }
}
