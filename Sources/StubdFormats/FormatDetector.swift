import StubdCore

/// Detects which other tool a file was written for, from its name, its folder and its content.
struct FormatDetector {
    /// Nil if the file looks like no other tool's.
    private(set) var format: StubFile.Format?
    /// Whether the file is to be read with the YAML parser. Only an OpenAPI document can be.
    private(set) var isYAML: Bool = false
    /// Whether the content has the shape of one of stubd's own rule files.
    private(set) var holdsRules: Bool = false
    private let depthLimit: Int

    /// - Parameter isBesideOwnRules: Whether stubd's own rule files were found too. A folder named `mappings` may then
    ///   just hold their fixtures, so it counts as WireMock's only if there is a `__files` folder next to it.
    init(_ file: Location, content: [UInt8], isBesideOwnRules: Bool, depthLimit: Int) {
        self.depthLimit = depthLimit
        switch file.pathExtension {
        case "tail": format = .mocktail
        case "har": format = .har
        case "yaml", "yml":
            isYAML = Self.namesOpenAPIVersion(content) || inspect(json: content) == .openAPI
            format = isYAML ? .openAPI : (Self.looksLikeCassette(yaml: content) ? .vcr : nil)
        default:
            if let detected = inspect(json: content) {
                format = detected
            } else if !holdsRules, Self.isInWireMockFolder(file, isBesideOwnRules: isBesideOwnRules) {
                format = .wireMock
            } else if Self.namesOpenAPIVersion(content) {
                format = .openAPI
                isYAML = true
            }
        }
    }

    private static func isInWireMockFolder(_ file: Location, isBesideOwnRules: Bool) -> Bool {
        guard let wireMockRoot = file.nearest(named: "mappings")?.parent else { return false }
        return !isBesideOwnRules || Location("__files", from: wireMockRoot).kind == .folder
    }

    /// Whether it is YAML by its name, and does not start as JSON does.
    static func isOtherYAML(_ file: Location, content: [UInt8]) -> Bool {
        guard ["yaml", "yml"].contains(file.pathExtension) else { return false }
        return content.droppingUTF8Mark.first { !$0.isBlank }.map { !"{[/".utf8.contains($0) } ?? false
    }

    /// Whether some line starts like `openapi: 3` or `swagger: "2`.
    private static func namesOpenAPIVersion(_ yaml: [UInt8]) -> Bool {
        func isQuote(_ byte: UInt8) -> Bool { "'\"".utf8.contains(byte) }

        var rest = yaml.droppingUTF8Mark
        while let line = rest.popLine() {
            guard let colon = line.prefix(12).firstIndex(of: UInt8(ascii: ":")) else { continue }
            let key = line[..<colon].filter { !isQuote($0) }.lossyText
            guard key == "openapi" || key == "swagger" else { continue }
            // A no-break space is passed over too, so that the parser gets to name it.
            let startOfValue = line[(colon + 1)...].first { !$0.isBlank && !isQuote($0) && $0.isASCIIByte }
            if startOfValue?.isDigit == true { return true }
        }
        return false
    }

    /// Ruby's VCR has a list under `http_interactions`, and those for Python and Go have one under `interactions`.
    /// PHP's has just the list.
    private static func looksLikeCassette(yaml: [UInt8]) -> Bool {
        let lines = yaml.prefix(1000).split(whereSeparator: \.isLineEnd).map(\.trimmingBlanks.lossyText)
        let hasList = lines.contains("http_interactions:") || lines.contains("interactions:") || lines.first == "-"
        return hasList && lines.contains { $0.hasSuffix("request:") }
    }

    private static func savedExchangesFormat(of root: JSON) -> StubFile.Format? {
        let collection = root["collection"] ?? root
        if collection["info"]?["schema"]?.string?.contains("postman.com") == true
            || collection["info"]?["_postman_id"] != nil
        {
            return .postman
        }
        if root["requests"]?.items != nil, root["order"]?.items != nil { return .oldPostman }
        if root["_postman_variable_scope"] != nil { return .postmanEnvironment }
        if root["source"]?.string?.hasPrefix("mockoon:") == true { return .mockoon }
        if root["lastMigration"] != nil, root["routes"]?.items != nil { return .mockoon }
        if root["consumer"]?["name"] != nil, root["provider"]?["name"] != nil,
            root["interactions"] ?? root["messages"] != nil
        {
            return .pact
        }
        if root["http_interactions"]?.items != nil { return .vcr }
        // Elixir's ExVCR writes a bare list.
        if root.items?.first?["response"]?["status_code"] != nil { return .vcr }

        guard let interaction = root["interactions"]?.items?.first, let request = interaction["request"] else {
            return nil
        }
        if request["uri"] != nil { return .vcr }
        return request["url"] != nil && interaction["response"] != nil ? .dvr : nil
    }

    /// Sets `holdsRules`, and returns the other tool's format that the content has.
    private mutating func inspect(json content: [UInt8]) -> StubFile.Format? {
        guard let root = try? JSON.parse(content, as: .foreign, depthLimit: depthLimit).json else {
            return inspect(brokenJSON: content)
        }
        holdsRules = Self.looksLikeOwnRules(root)

        let hasVersion = root["openapi"] != nil || root["swagger"] != nil
        if hasVersion, root["info"] != nil || root["paths"] != nil { return .openAPI }
        if root["log"]?["entries"]?.items?.first?["request"] != nil { return .har }
        if let format = Self.savedExchangesFormat(of: root) { return format }
        let mappings = root["mappings"]?.items ?? [root]
        return mappings.contains(where: WireMockFile.looksLikeMapping) ? .wireMock : nil
    }

    private static func looksLikeOwnRules(_ root: JSON) -> Bool {
        let candidates = root["rules"]?.items ?? root.items ?? [root]
        return candidates.contains { rule in
            guard let request = rule["request"], rule["response"] != nil || rule["responses"] != nil else {
                return false
            }
            // A WireMock mapping has a "request" object too, so outside "rules" only the short form, "GET /path", counts.
            return root["rules"] != nil || request.string?.contains("/") == true
        }
    }

    /// Recognises a file that does not parse by the keys near its start, so that its syntax error is reported and the
    /// file is not silently skipped.
    private mutating func inspect(brokenJSON content: [UInt8]) -> StubFile.Format? {
        // Blanks and quotes are dropped, and so is all that is not ASCII, such as curly quotes.
        let start: [UInt8] = content.prefix(8000).filter { !$0.isBlank && $0 < 0x80 && !"\"'".utf8.contains($0) }
        func has(_ text: String) -> Bool { start.firstRange(of: text.utf8) != nil }

        // The file must start with an object or a comment.
        guard let firstByte = start.first, "{/".utf8.contains(firstByte) else { return nil }
        holdsRules = has("rules:[{") && has("request:")

        if ["openapi:3", "swagger:2"].contains(where: { has("{" + $0) || has("," + $0) }) { return .openAPI }
        if has("info:{") && (has("_postman_id:") || has("schema.getpostman.com")) { return .postman }
        if has("interactions:[{") && has("recorded_at:") && !has("http_interactions") { return .dvr }
        if has("{log:{") && (has("{version:") || has("entries:[")) { return .har }
        if has("{mappings:[{") { return .wireMock }
        let isMapping = has("request:{") && ["url:/", "urlPath", "urlPattern:"].contains(where: has)
        return isMapping && !holdsRules ? .wireMock : nil
    }
}
