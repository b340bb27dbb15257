import StubdCore

// Gives the parts of Swagger 2 (https://spec.openapis.org/oas/v2.0) the form that they have in OpenAPI 3.
extension OpenAPIFile {
    /// A Server Object for `host` and `basePath`.
    var swaggerServer: JSON {
        let origin = document.root["host"]?.string.map { "https://" + $0 } ?? ""
        let basePath = document.root["basePath"]?.string ?? ""
        return .object(["url": .string(origin + (basePath.hasPrefix("/") ? basePath : "/" + basePath))])
    }

    /// A response has one schema for all the types that its operation produces, and an example for any of them.
    func swaggerMediaTypes(of response: JSON, in operation: OpenAPIOperation) -> [JSON.Member] {
        let examples = response["examples"]?.members ?? []
        let produced = (operation.json["produces"] ?? document.root["produces"])?.itemsOrSelf.compactMap(\.string) ?? []
        let typesOfSchema = response["schema"] == nil ? [] : (produced.isEmpty ? [MediaType.json] : produced)

        var seen: Set<String> = []
        return (typesOfSchema + examples.map(\.key)).filter { seen.insert($0).inserted }.map { type in
            let example = examples.first { MediaType.essence($0.key) == MediaType.essence(type) }?.value
            return JSON.Member(type, .object(["schema": response["schema"], "example": example]))
        }
    }
}
