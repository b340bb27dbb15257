import StubdCore

/// The rules that were read from one file.
package struct StubFile: Sendable {
    /// The tool that a file was written for. The raw value is its name in messages.
    package enum Format: String, Sendable {
        case own = "stubd"
        case wireMock = "WireMock"
        case mocktail = "Mocktail"
        case har = "HAR"
        case openAPI = "OpenAPI"
        case dvr = "DVR"
        case postman = "Postman"
        // These are recognised only so that they can be refused by name.
        case mockoon = "Mockoon"
        case pact = "Pact"
        case vcr = "VCR"
        case oldPostman = "Postman 1"
        case postmanEnvironment = "Postman environment"

        /// Why it is not served, and what to do. Nil for a format that is served.
        var refusal: String? {
            switch self {
            case .own, .wireMock, .mocktail, .har, .openAPI, .dvr, .postman: nil
            case .mockoon: "this is a Mockoon environment, which stubd does not read; export it from Mockoon as OpenAPI"
            case .pact:
                "this is a Pact file, which stubd does not read; serve it with pact-stub-server, and run your tests "
                    + "through `stubd record` in front of that"
            case .vcr:
                "this is a VCR cassette, which stubd does not read; record its requests again with `stubd record`"
            case .postmanEnvironment:
                "this is a Postman environment, which stubd does not read; put the values that it needs in the collection"
            case .oldPostman:
                "this is a Postman collection of version 1, which stubd does not read; export it as version 2.1"
            }
        }
    }

    /// The suffix of stubd's own rule files.
    package static let ownSuffix: String = ".stubs.json"

    package let format: Format
    /// Its path as messages show it.
    package let source: String
    /// The path that `stubd import` writes it to, without the suffix.
    package let stem: String
    package var rules: [(rule: StubRule, line: Int)] = []
    /// How many of its stubs are not served. A file that cannot be read at all counts as one.
    package var leftOut: Int = 0
    /// Warnings about credentials in the file. They only matter to someone who is about to share the rules.
    package var credentials: [Diagnostic] = []
    /// The places in saved requests, such as `?since`, that its rules do not ask for.
    package var leftOutLocations: Set<String> = []

    /// For WireMock's admin API, the mapping of each rule. They are only kept if that API is served.
    package var mappings: [JSON] = []
    /// The folder in which a WireMock mapping finds its `bodyFileName`.
    var bodyFolder: Location?

    var hadErrors: Bool = false
    /// The text that a reload decodes again if the file becomes broken, so that its fixtures stay up to date. To save
    /// memory, it is kept only for a file in stubd's own format that names a fixture and had no error.
    var lastGoodText: [UInt8]?

    package var ruleCount: Int { rules.count }

    /// The rules with their ids, such as `a.stubs.json:3`. A second rule on that line is `a.stubs.json:3#2`.
    package var identifiedRules: [(id: String, rule: StubRule)] {
        var countByLine: [Int: Int] = [:]
        return rules.map { rule, line in
            let ordinal = countByLine[line, default: 0] + 1
            countByLine[line] = ordinal
            let suffix = ordinal > 1 ? "#\(ordinal)" : ""
            return (id: "\(source):\(line)\(suffix)", rule: rule)
        }
    }
}
