import StubdCore

/// One method of one path of an OpenAPI document.
struct OpenAPIOperation {
    /// As the document spells it.
    let method: String
    /// A key of the document's `"paths"`.
    let path: String
    /// The Operation Object.
    let json: JSON
    /// Where its method stands in the text.
    let place: JSON
    let servers: [JSON]
    /// Its own and those of its path. Each may be a `$ref`.
    let parameters: [JSON]
    /// The members of its `"responses"`. Each value may be a `$ref`.
    let responses: [JSON.Member]

    var matcher: StubMatcher {
        StubMatcher.method(.equals(method.uppercased())) && OpenAPIAddress(path: path, servers: servers).matcher
    }
}

extension OpenAPIFile {
    private static let methods: [String] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"]

    /// Every operation that can be read. The others are reported, and counted as left out.
    func operations() -> [OpenAPIOperation] {
        let root = document.root
        guard let version = root["openapi"], version.stringOrText.hasPrefix("3.") else {
            let found = root["openapi"] ?? root["swagger"] ?? root
            translation.add("file", at: found) { () throws(Unsupported) in
                throw Unsupported(
                    at: found, because: "only OpenAPI 3 is supported, and this is version \(found.summary)")
            }
            return []
        }

        let paths = root["paths"]
        if paths == nil || paths?.members?.isEmpty == true {
            reader.reportWarning(at: root, "there are no paths, so nothing is served")
        }
        return reader.members(paths, "\"paths\"").filter { !Self.isExtension($0) }.flatMap(operations(of:))
    }

    private static func isExtension(_ member: JSON.Member) -> Bool { member.key.hasPrefix("x-") }

    private func operations(of path: JSON.Member) -> [OpenAPIOperation] {
        let pathItem = translation.attempt("path") { () throws(Unsupported) in try resolved(path.value) }
        guard let pathItem else { return [] }

        // A key that has responses is an operation even if its method is unknown, so that it gets a warning.
        let members = reader.members(pathItem, "a path").filter { member in
            Self.methods.contains(member.key.lowercased()) || member.value["responses"] != nil
        }
        return members.compactMap { member in
            translation.attempt("operation") { () throws(Unsupported) in
                try operation(member, path: path.key, in: pathItem)
            }
        }
    }

    private func operation(_ member: JSON.Member, path: String, in pathItem: JSON) throws(Unsupported)
        -> OpenAPIOperation?
    {
        guard Self.methods.contains(member.key.lowercased()) else {
            throw Unsupported("the method \(member.key.quoted)", at: member.value)
        }
        guard let json = try resolved(member.value) else { return nil }
        guard let responses = try resolved(json["responses"] ?? .object([:])) else { return nil }

        // The innermost list of servers that is not empty applies.
        let serverLists = [json, pathItem, document.root].compactMap { $0["servers"]?.items }
        return OpenAPIOperation(
            method: member.key, path: path, json: json, place: JSON(.null, offset: member.keyOffset),
            servers: serverLists.first { !$0.isEmpty } ?? [],
            parameters: [json, pathItem].flatMap { $0["parameters"]?.items ?? [] },
            responses: reader.members(responses, "\"responses\"").filter { !Self.isExtension($0) })
    }

    /// The Media Type Objects of a response, by their types.
    func mediaTypes(of response: JSON, in operation: OpenAPIOperation) -> [JSON.Member] {
        reader.members(response["content"], "\"content\"")
    }
}
