/// The checks for each part of a rule. Each function returns what is wrong with its part, or nil if nothing is.
///
/// A finding here is an error or a warning about a rule, and has nothing to do with the findings of a test report.
/// `RuleDecoder` reports the findings at their positions in a file. `RuleValidator` reports the errors for rules that
/// were made in Swift.
enum RuleChecks {
    typealias Finding = SyntaxChecks.Finding

    /// How deep matchers may nest in `anyOf`, `allOf` and `not`. The same limit applies to conditions on text.
    static let deepestNesting: Int = 32
    static let statuses: ClosedRange<Int> = 200...999
    /// The allowed spread of a log-normal delay.
    static let sigmas: ClosedRange<Double> = 0...10

    private static let commonMethods: [String] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]

    static func tooDeepMessage(for things: String) -> String {
        "\(things) nest more than \(deepestNesting) deep; flatten them"
    }

    // MARK: Requests

    static func finding(inMethod method: StubText) -> Finding? {
        guard method.test == .equals else { return nil }

        let name = method.operand.uppercased()
        if !name.isHTTPToken {
            return error("\(method.operand.quoted) is not a method; name one, or list several")
        }
        if ["ANY", "*"].contains(name) {
            return error("\(method.operand.quoted) is not a method; to match any, leave the method out")
        }
        if !commonMethods.contains(name), let meant = Spelling.closest(to: name, in: commonMethods) {
            return warning("unusual method \(name.quoted); did you mean \(meant.quoted)?")
        }
        return nil
    }

    static func finding(inScheme scheme: StubText) -> Finding? {
        guard scheme.test == .equals, !["http", "https"].contains(scheme.operand.lowercased()) else { return nil }
        if let httpScheme = ["ws": "http", "wss": "https"][scheme.operand.lowercased()] {
            return error("a rule matches a WebSocket's handshake, which is a GET; write \(httpScheme.quoted) here")
        }
        return error("unknown scheme \(scheme.operand.quoted); use \"http\" or \"https\"")
    }

    /// A host may have a scheme before it and a port after it, and may start with `*.`.
    static func finding(inHost host: StubText) -> Finding? {
        guard host.test == .equals else { return nil }

        let parts = URLParts(host.operand)
        if let scheme = parts.scheme, let finding = finding(inScheme: .equals(scheme)) { return finding }

        let wildcard = "*."
        let name = parts.authority ?? host.operand
        let nameWithoutWildcard = name.hasPrefix(wildcard) ? String(name.dropFirst(wildcard.count)) : name
        // Without a scheme, `target` is the whole text. A path is then still in the name, which is not well formed.
        let hasPath = parts.scheme != nil && parts.target != "/"
        if !hasPath, Authority(nameWithoutWildcard).isWellFormed { return nil }

        let examples = "\"api.example.test\", \"api.example.test:8443\" or \"*.example.test\""
        return error("\(host.operand.quoted) is not a host; write it as \(examples)")
    }

    static func finding(inPath path: StubText) -> Finding? {
        guard path.test == .equals else { return nil }

        let text = path.operand
        if text.utf8.first != UInt8(ascii: "/") {
            return error("\(text.quoted) is not a path; start it with \"/\", or give a whole URL")
        }
        if text.hasSuffix(" HTTP/1.1") {
            return error("the path \(text.quoted) ends in the protocol's version; remove it")
        }
        if text.contains("?") {
            return error("the path \(text.quoted) holds a query; move it to \"query\"")
        }
        if text.contains("#") {
            return error("the path \(text.quoted) holds \"#\", which clients never send; remove it, or write %23")
        }

        let segments = text.split(separator: "/")
        if !segments.allSatisfy(hasPairedBraces) {
            return error("the path \(text.quoted) has a stray brace; write {name}, or %7B and %7D for braces")
        }
        // Many routers write a parameter as `:id`, but a rule takes that literally.
        if let segment = segments.first(where: { $0.hasPrefix(":") && $0.count > 1 }) {
            let name = String(segment.dropFirst()).excerpt()
            return warning("\(String(segment).quoted) stands for itself; for any segment, write {\(name)}")
        }
        if text.hasPrefix("/_stubd/") {
            return warning("on the main port, the admin API takes every path under /_stubd/; use another")
        }
        return nil
    }

    static func finding(inURL url: StubText) -> Finding? {
        guard url.test == .equals, URLParts(url.operand).scheme == nil else { return nil }
        return error("\(url.operand.quoted) is not a whole URL; start it with its scheme, or use \"path\"")
    }

    static func finding(inPathParameter name: String, of paths: [StubText]) -> Finding? {
        if paths.contains(where: { $0.parameterNames.contains(name) }) { return nil }
        return error("the path has no {\(name.excerpt())}; add it there, or remove this")
    }

    /// Checks a list such as `"tag": ["a", "b"]`. Each item must match one of the request's values, so `absent` cannot.
    static func finding(inListOfValues values: [StubText]) -> Finding? {
        guard values.contains(.absent) else { return nil }
        return error("a list names the values that are there; write {\"absent\": true} alone")
    }

    static func finding(inDigest digest: String) -> Finding? {
        let fewestDigits = 4
        let isHex = digest.utf8.allSatisfy { $0.hexValue != nil }
        if isHex, (fewestDigits...SHA256.digitCount).contains(digest.utf8.count) { return nil }
        return error(
            "\(digest.quoted) is no SHA-256 digest; write \(fewestDigits) to \(SHA256.digitCount) of its hex digits")
    }

    static func finding(inRegex source: String, checks: SyntaxChecks) -> Finding? {
        guard let problem = checks.regex(source) else { return nil }
        return error("bad regex \(source.quoted): \(problem); fix it, or escape what is meant as text")
    }

    // MARK: Responses

    static func finding(inHeaderName name: String) -> Finding? {
        if name.isHTTPToken { return nil }
        return error("\(name.quoted) is not a header name; use letters, digits and \"-\"")
    }

    static func finding(inHeader name: String, value: String) -> Finding? {
        if !value.utf8.allSatisfy(\.fitsInHeader) {
            return error("a header cannot hold a line break or control character; use a list to repeat it")
        }
        if name.equalsIgnoringCase("Transfer-Encoding"), !value.equalsIgnoringCase("chunked") {
            return error("Transfer-Encoding can only be \"chunked\"; use Content-Encoding for \(value.quoted)")
        }
        return nil
    }

    static func finding(inSizeOf headers: StubHeaders) -> Finding? {
        guard headers.byteCount > StubHeaders.largestHead else { return nil }
        return error("the headers take \(headers.byteCount) bytes; shorten them to \(StubHeaders.largestHead)")
    }

    static func finding(inFailureOfResponse failure: StubFailure) -> Finding? {
        guard failure.closesPort || failure.badCertificate != nil else { return nil }
        let advice = failure.closesPort ? "force it on a sandbox, or use \"connection-drop\"" : "force it"
        return error("\(failure.name.quoted) comes before any request, so a response cannot have it; \(advice)")
    }

    static func finding(inGate gate: String) -> Finding? {
        guard gate.isEmpty else { return nil }
        return error("\"gate\" is empty; give it a name")
    }

    static func finding(inDribbleOf body: StubResponse.Body) -> Finding? {
        guard body.stream != nil else { return nil }
        return error("this body is in pieces already; remove \"dribble\", and use \"interval\"")
    }

    // MARK: Helpers

    /// Whether each `{` is closed before the next one opens, and each `}` closes one.
    private static func hasPairedBraces(_ segment: Substring) -> Bool {
        var isOpen = false
        for character in segment where character == "{" || character == "}" {
            let expected: Character = isOpen ? "}" : "{"
            guard character == expected else { return false }
            isOpen.toggle()
        }
        return !isOpen
    }

    static func error(_ message: String) -> Finding { (message: message, isWarning: false) }
    private static func warning(_ message: String) -> Finding { (message: message, isWarning: true) }
}
