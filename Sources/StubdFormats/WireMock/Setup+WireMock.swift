import StubdCore

// Translates what WireMock's admin API is sent. Whatever a file would have left out is an error here.
extension Setup {
    /// The rules of one mapping or of `{"mappings": […]}`, each with its mapping.
    package func rules(ofMappings body: [UInt8]) throws(StubError) -> [(rule: StubRule, mapping: JSON)] {
        try translate(body) { file, root in
            file.translate(root, keepsMappings: true)
            return zip(file.translation.rules, file.translation.mappings).map { (rule: $0.rule, mapping: $1) }
        }
    }

    package func matcher(ofRequestPattern body: [UInt8]) throws(StubError) -> StubMatcher {
        try translate(body) { file, root in
            file.translation.attempt("pattern") { () throws(Unsupported) in try file.matcher(root) } ?? .any
        }
    }

    /// A matcher for a body that meets a test such as `{"matchesJsonPath": "$.tag"}`.
    package func matcher(ofValuePattern body: [UInt8]) throws(StubError) -> StubMatcher {
        try translate(body) { file, root in
            file.translation.attempt("pattern") { () throws(Unsupported) in .body(try file.condition(root)) } ?? .any
        }
    }

    private func translate<Value>(_ body: [UInt8], _ read: (WireMockFile, JSON) -> Value) throws(StubError) -> Value {
        let translation = Translation(body, source: "body", context: rules.context)
        let bodyFolder =
            files.lazy.compactMap(\.bodyFolder).first ?? Location("__files", from: config.stubs.first ?? base)
        let file = WireMockFile(
            translation: translation, loader: makeLoader(), bodyFolder: bodyFolder,
            usesGlobalTemplating: configuredOptions.wireMockGlobalTemplating)

        let value = translation.reader.root(as: .foreign).map { read(file, $0) }
        guard let value, !translation.reader.hasErrors, translation.leftOut == 0 else {
            throw StubError(translation.reader.diagnostics)
        }
        return value
    }
}
