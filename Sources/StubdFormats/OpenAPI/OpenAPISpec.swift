import StubdCore
import StubdEngine

/// An OpenAPI document that is read for what it says, and not in order to serve it.
package struct OpenAPISpec {
    /// One method of one path.
    package struct Operation {
        /// Such as `GET /users/{id}`.
        package let name: String
        /// Matches its path under each server's base path, and also from the root. It names the servers' hosts.
        package let matcher: StubMatcher
        package let queryNames: Set<String>
        /// The schema of each media type, by the response's key, such as `200`, `4XX` or `default`.
        package let responses: [(key: String, content: [(type: String, schema: JSON?)])]
    }

    package let document: OpenAPIDocument
    package let operations: [Operation]
    package let warnings: [Diagnostic]

    /// It throws for any error in the document, since a part that cannot be read would look like a part that is gone.
    package init(_ file: Location, base: Location, options: FormatOptions) throws(StubError) {
        let loader = FileLoader(base: base, allowedFolders: nil)
        guard let content = loader.text(of: file) else { throw StubError(loader.diagnostics) }

        let detector = FormatDetector(
            file, content: content, isBesideOwnRules: false, depthLimit: options.context.limits.jsonDepth)
        guard detector.format == .openAPI else {
            let message = "this is not OpenAPI, since it has no \"openapi\" key; name the spec's main file"
            throw StubError([Diagnostic(source: loader.shown(file), message: message)])
        }

        let translation = Translation(content, source: loader.shown(file), context: options.context)
        let reader = translation.reader
        guard let root = options.root(of: reader, isYAML: detector.isYAML) else { throw StubError(reader.diagnostics) }

        // Its parts may lie anywhere under the working folder, or under its own if it is elsewhere.
        let folder = file.isInside(base) ? base : file.parent
        let files = SpecFiles(main: file, root: root, reader: reader, inside: folder, loader: loader, options: options)
        let openAPIFile = OpenAPIFile(root: root, files: files, translation: translation, seed: 0)
        document = openAPIFile.document
        operations = openAPIFile.operations().compactMap { operation in
            translation.attempt("operation") { () throws(Unsupported) in try openAPIFile.describe(operation) }
        }
        warnings = reader.diagnostics
        guard !reader.hasErrors, translation.leftOut == 0 else { throw StubError(reader.diagnostics) }
    }
}

extension OpenAPIFile {
    fileprivate func describe(_ operation: OpenAPIOperation) throws(Unsupported) -> OpenAPISpec.Operation {
        var matcher = operation.matcher
        matcher.named = []
        matcher.paths += OpenAPIAddress(path: operation.path, servers: []).matcher.paths

        var queryNames: Set<String> = []
        for item in operation.parameters {
            guard let parameter = try resolved(item), parameter["in"]?.string == "query" else { continue }
            queryNames.insert(parameter["name"]?.stringOrText ?? "")
        }

        var responses: [(key: String, content: [(type: String, schema: JSON?)])] = []
        for member in operation.responses {
            guard let response = try resolved(member.value) else { continue }
            let content = try mediaTypes(of: response, in: operation).map { (type: $0.key, schema: $0.value["schema"]) }
            responses.append((member.key, content))
        }
        return OpenAPISpec.Operation(
            name: "\(operation.method.uppercased()) \(operation.path)", matcher: matcher, queryNames: queryNames,
            responses: responses)
    }
}
