import StubdCore
import StubdEngine

/// The request of a saved example.
struct PostmanRequest {
    /// The method, the host and the path, with a parameter for each variable in that.
    private(set) var endpoint: StubMatcher
    /// The values that the example gives its path's parameters and its query.
    private(set) var arguments: StubMatcher = .any
    private(set) var body: StubMatcher = .any

    /// - Parameter json: A request, or just its URL.
    init(_ json: JSON, variables: PostmanVariables, context: WorkContext) throws(Unsupported) {
        guard let url = json.string == nil ? json["url"] : json, let written = Self.text(ofURL: url) else {
            throw Unsupported(at: json, because: "its request has no URL")
        }
        let (address, query) = variables.filled(written).trimmed.cut(at: "#").before.cut(at: "?")

        endpoint = .method(.equals(json["method"]?.string?.uppercased() ?? "GET"))
        let (start, rest) = address.cut(at: "/")
        let withoutScheme = start.hasSuffix(":") && rest?.first == "/" ? String((rest ?? "").dropFirst()) : address
        let (host, path) = Self.withSlashAfterBaseURL(withoutScheme).cut(at: "/")
        let authority = Authority(host)
        if authority.isWellFormed, !authority.isLoopback, !authority.isIPAddress {
            endpoint.hosts = [.equals(authority.name)]
        }

        read(path: path ?? "", values: PostmanVariables().adding(url["variable"]), variables: variables)
        let items = NamedCondition.all(in: (query ?? "").bytes, place: .query)
        arguments.named += items.filter { $0.values.texts.allSatisfy { Self.isValue($0.operand) } }
        body = Self.matcher(ofBody: json["body"], variables: variables, context: context)
    }

    /// The parts of a URL count before its `raw` text, which also has the items that are turned off.
    private static func text(ofURL url: JSON) -> String? {
        guard url["host"] != nil || url["path"] != nil else { return url.string ?? url["raw"]?.string }

        let host = (url["host"]?.itemsOrSelf ?? []).map(\.stringOrText).joined(separator: ".")
        let path = (url["path"]?.itemsOrSelf ?? []).map { ($0["value"] ?? $0).stringOrText }.joined(separator: "/")
        let items = (url["query"]?.items ?? []).filter { $0["disabled"]?.bool != true && $0["key"]?.string != nil }
        let query = items.map { "\($0["key"]?.string ?? "")=\($0["value"]?.string ?? "")" }.joined(separator: "&")
        return "\(host)\(path.hasPrefix("/") ? "" : "/")\(path)?\(query)"
    }

    /// False for a variable with no value, and for a type such as `<string>`, which Postman writes from a spec.
    private static func isValue(_ text: String) -> Bool {
        let isType = text.hasPrefix("<") && text.hasSuffix(">") && !text.contains("/")
        return !text.isEmpty && !text.holdsTemplateTag && !isType
    }

    /// In `{{base}}pets`, the variable's unknown value ends in a slash.
    private static func withSlashAfterBaseURL(_ address: String) -> String {
        guard address.hasPrefix("{{"), let end = address.firstRange(of: "}}")?.upperBound,
            address[end...].first?.isLetter == true
        else { return address }
        return address[..<end] + "/" + address[end...]
    }

    private mutating func read(path: String, values: PostmanVariables, variables: PostmanVariables) {
        // A base URL that ends in a slash leaves an empty segment.
        let written = path.split(separator: "/").map(String.init) + (path.hasSuffix("/") ? [""] : [])

        var segments: [String] = []
        for (index, segment) in written.enumerated() {
            // Examples call the same parameter by different names, so it is named by its position.
            let name = "segment\(index + 1)"
            guard segment.hasPrefix(":"), segment.count > 1 else {
                segments.append(Self.pattern(ofSegment: segment, parameterName: name))
                continue
            }

            segments.append("{\(name)}")
            let value = variables.filled(values.filled("{{\(segment.dropFirst())}}"))
            if Self.isValue(value) { arguments = arguments && .pathParameter(name, .equals(value)) }
        }
        endpoint.paths = [.equals("/" + segments.joined(separator: "/"))]
    }

    /// One parameter stands for all from the first variable to the last, so `{{id}}.csv` keeps its `.csv`.
    private static func pattern(ofSegment segment: String, parameterName: String) -> String {
        guard let start = segment.firstRange(of: "{{")?.lowerBound,
            let end = segment[start...].ranges(of: "}}").last?.upperBound
        else { return segment.literalPath }
        return String(segment[..<start]).literalPath + "{\(parameterName)}" + String(segment[end...]).literalPath
    }

    private static func matcher(ofBody body: JSON?, variables: PostmanVariables, context: WorkContext) -> StubMatcher {
        guard let mode = body?["mode"]?.string, let content = body?[mode] else { return .any }

        let fields = (content.items ?? []).filter { $0["disabled"]?.bool != true }.compactMap {
            field -> (String, StubText)? in
            guard let name = field["key"]?.string, let value = field["value"]?.string.map(variables.filled),
                isValue(value)
            else { return nil }
            return (name, .equals(value))
        }
        switch mode {
        case "urlencoded":
            return fields.reduce(.any) { $0 && .form($1.0, $1.1) }
        case "formdata":
            return fields.reduce(.any) { $0 && .multipart($1.0, $1.1) }
        case "graphql":
            let call = JSON.object(["query": content["query"]])
            let operation = RequestPurpose.of(
                HTTPRequest(method: "POST", target: "/", body: call.bytes), context: context)
            let given = content["variables"]?.string.flatMap { try? context.parseJSON(variables.filled($0).bytes) }
            return .graphQL(
                operation.name?.cut(at: " ").after.map(StubText.equals),
                variables: given?.members == nil ? nil : given?.text)
        default:
            guard let text = content.string.map(variables.filled), isValue(text) else { return .any }
            // Postman allows comments in JSON, and does not send them.
            let json = try? JSON.parse(text.bytes, as: .foreign, depthLimit: context.limits.jsonDepth).json
            return json.flatMap { $0.childCount > 0 || $0.text == text.trimmed ? $0 : nil }.map {
                .json($0.withSortedKeys.text)
            } ?? .body(.equals(text))
        }
    }
}
