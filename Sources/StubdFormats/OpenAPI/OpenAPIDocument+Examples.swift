import StubdCore

extension OpenAPIDocument {
    /// An example as a response would have it. An unquoted `10115` becomes a string where its schema asks for one.
    /// - Parameter dropsWriteOnly: Whether to leave out what only a request has. A schema's example is for both.
    func fitted(_ example: JSON, to set: SchemaSet, dropsWriteOnly: Bool) throws(Problem) -> JSON {
        func child(_ value: JSON, _ schemas: [JSON]) throws(Problem) -> JSON? {
            guard !schemas.isEmpty else { return value }
            let childSet = try SchemaSet(schemas, from: self)
            if dropsWriteOnly, childSet.isWriteOnly { return nil }
            return try fitted(value, to: childSet, dropsWriteOnly: dropsWriteOnly)
        }

        if let items = example.items {
            let schemas = set.all("items").filter { $0.members != nil }
            return .array(try items.map { (item) throws(Problem) in try child(item, schemas) ?? item })
        }
        if let members = example.members {
            var fittedMembers: [JSON.Member] = []
            for member in members {
                let listed = set.all("properties").compactMap { $0[member.key] }
                let schemas = listed.isEmpty ? set.all("additionalProperties").filter { $0.members != nil } : listed
                if let value = try child(member.value, schemas) { fittedMembers.append(JSON.Member(member.key, value)) }
            }
            return JSON(.object(fittedMembers))
        }

        let types = Set(set.all("type").flatMap(\.itemsOrSelf).map { $0.string ?? "null" })
        let isUnquoted = example.double != nil || example.bool != nil
        guard isUnquoted, types.subtracting(["null"]) == ["string"] else { return example }
        return .string(files.reader.spelling(of: example))
    }
}
