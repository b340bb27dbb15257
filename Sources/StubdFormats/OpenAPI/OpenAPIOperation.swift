import StubdCore

/// One method of one path of an OpenAPI document.
struct OpenAPIOperation {
    /// As the document spells it.
    let method: String
    /// A key of the document's `"paths"`.
    let path: String
    /// The Operation Object.
    let json: JSON
    /// Where it stands in the main file.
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
        let version = root["openapi"] ?? root["swagger"] ?? root
        guard version.stringOrText.hasPrefix(document.isSwagger ? "2" : "3.") else {
            translation.add("file", at: version) { () throws(Unsupported) in
                throw Unsupported(
                    at: version, because: "only OpenAPI 3 and Swagger 2 are supported, and this is \(version.summary)")
            }
            return []
        }

        let paths = root["paths"].map { json in
            translation.attempt("file") { () throws(Unsupported) in try resolved(json) } ?? .object(["x-unread": .null])
        }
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
                try operation(member, path: path, in: pathItem)
            }
        }
    }

    private func operation(_ member: JSON.Member, path: JSON.Member, in pathItem: JSON) throws(Unsupported)
        -> OpenAPIOperation?
    {
        guard Self.methods.contains(member.key.lowercased()) else {
            throw Unsupported("the method \(member.key.quoted)", at: member.value)
        }
        guard let json = try resolved(member.value) else { return nil }
        guard let responses = try resolved(json["responses"] ?? .object([:])) else { return nil }

        // The innermost list of servers that is not empty applies.
        var serverLists: [[JSON]] = []
        for owner in [json, pathItem, document.root] { serverLists.append(try resolvedItems(owner["servers"])) }
        if document.isSwagger { serverLists = [[swaggerServer]] }

        // A rule's id has a line of the main file.
        let places = [member.keyOffset, path.keyOffset, document.root["paths"]?.offset ?? 0].map {
            JSON(.null, offset: $0)
        }
        return OpenAPIOperation(
            method: member.key, path: path.key, json: json,
            place: places.first(where: document.files.isInMainFile) ?? .null,
            servers: serverLists.first { !$0.isEmpty } ?? [],
            parameters: [json, pathItem].flatMap { $0["parameters"]?.items ?? [] },
            responses: reader.members(responses, "\"responses\"").filter { !Self.isExtension($0) })
    }

    private func resolvedItems(_ list: JSON?) throws(Unsupported) -> [JSON] {
        guard let list, let items = try resolved(list)?.items else { return [] }
        return try items.map { (item) throws(Unsupported) in try resolved(item) ?? .null }
    }

    /// The members of an object, with a `$ref` followed in its place and in that of each value.
    func resolvedMembers(_ object: JSON?, _ name: String) throws(Unsupported) -> [JSON.Member] {
        guard let object, !object.isNull else { return [] }

        var members: [JSON.Member] = []
        for member in reader.members(try resolved(object), name) {
            guard let value = try resolved(member.value) else { continue }
            members.append(JSON.Member(member.key, value, keyOffset: member.keyOffset))
        }
        return members
    }

    /// The Media Type Objects of a response, by their types.
    func mediaTypes(of response: JSON, in operation: OpenAPIOperation) throws(Unsupported) -> [JSON.Member] {
        guard document.isSwagger else { return try resolvedMembers(response["content"], "\"content\"") }
        return swaggerMediaTypes(of: response, in: operation)
    }
}
