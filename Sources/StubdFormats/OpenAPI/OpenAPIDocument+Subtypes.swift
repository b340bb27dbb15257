import StubdCore

// A discriminator names the property whose value tells the subtypes of a schema apart.
// See https://spec.openapis.org/oas/v3.1.0#discriminator-object.
extension OpenAPIDocument {
    /// The subtypes of a schema that has a discriminator, each with its value of the property and a `$ref` to it.
    package func subtypes(of base: JSON) -> [(name: String, schema: JSON)] {
        let container = isSwagger ? "#/definitions/" : "#/components/schemas/"
        func reference(_ text: String, at offset: Int = 0) -> JSON {
            .object(["$ref": JSON(.string(text), offset: offset)])
        }

        let mapped = (base["discriminator"]?["mapping"]?.members ?? []).map { member in
            let target = member.value.string ?? ""
            let isName = !target.contains("/") && !target.hasSuffixOfFile
            return (
                name: member.key,
                schema: isName ? reference(container + target) : reference(target, at: member.value.offset)
            )
        }

        let named = (try? resolved(reference(String(container.dropLast()))))?.members ?? []
        let extending = named.filter { member in
            let parents = (try? resolved(member.value))?["allOf"]?.items ?? []
            return parents.contains { (try? resolved($0))?.offset == base.offset }
        }
        return mapped + extending.map { (name: $0.key, schema: reference(container + $0.key)) }
    }
}

extension JSON {
    /// Of a discriminator, the name of its property. In Swagger 2 a discriminator is just that name.
    package var discriminatingProperty: String? { string ?? self["propertyName"]?.string }
}

extension String {
    var hasSuffixOfFile: Bool { [".json", ".yaml", ".yml"].contains(where: hasSuffix) }
}
