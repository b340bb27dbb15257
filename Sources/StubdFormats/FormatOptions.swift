import StubdCore
import StubdEngine

/// The settings that decide how stub files are read.
package struct FormatOptions: Sendable {
    /// It returns a `Result`, because a stored function with typed throws needs the runtime of macOS 15.
    package typealias YAMLParser = @Sendable ([UInt8], WorkLimits) -> Result<JSON, JSONSyntaxError>

    /// Gives the regex engine, and the work limits that apply where the config sets none.
    package internal(set) var context: WorkContext
    /// Whether every WireMock response is a template, whatever the config says.
    var wireMockGlobalTemplating: Bool
    /// Nil outside the `stubd` command, which alone links a YAML library.
    let parseYAML: YAMLParser?
    /// An import reads even large fixtures into memory, and searches a HAR for credentials.
    let isForImport: Bool
    /// Whether WireMock's mappings are kept as they were written, for its admin API.
    var keepsMappings: Bool
    /// Seeds the values that are generated from OpenAPI schemas.
    var seed: Int = 0
    /// The config's `volatile` and `keep`, which say what the rules of a HAR leave out.
    var operationHints: OperationHints = OperationHints()
    var keptNames: [String] = []

    func replaySettings(matchesOnlyBody: Bool) -> ReplaySettings {
        ReplaySettings(
            hints: operationHints, secrets: SecretNames(keeping: keptNames), context: context, secretMark: nil,
            matchesOnlyBody: matchesOnlyBody)
    }

    package init(
        context: WorkContext, wireMockGlobalTemplating: Bool = false, parseYAML: YAMLParser? = nil,
        isForImport: Bool = false, keepsMappings: Bool = false
    ) {
        self.keepsMappings = keepsMappings
        self.context = context
        self.wireMockGlobalTemplating = wireMockGlobalTemplating
        self.parseYAML = parseYAML
        self.isForImport = isForImport
    }

    /// Parses another tool's file.
    func root(of reader: JSONReader, isYAML: Bool) -> JSON? {
        guard isYAML, let parseYAML else { return reader.root(as: .foreign) }
        return reader.root { (bytes) throws(JSONSyntaxError) in try parseYAML(bytes, context.limits).get() }
    }
}
