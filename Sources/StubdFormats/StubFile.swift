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
