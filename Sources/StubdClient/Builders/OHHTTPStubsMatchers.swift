import Foundation

// The matchers of OHHTTPStubs, under its names and with its meanings. Join them with `&&`, `||` and `!`.

/// The method is GET.
public func isMethodGET() -> StubMatcher { .method("GET") }
/// The method is POST.
public func isMethodPOST() -> StubMatcher { .method("POST") }
/// The method is PUT.
public func isMethodPUT() -> StubMatcher { .method("PUT") }
/// The method is PATCH.
public func isMethodPATCH() -> StubMatcher { .method("PATCH") }
/// The method is DELETE.
public func isMethodDELETE() -> StubMatcher { .method("DELETE") }
/// The method is HEAD.
public func isMethodHEAD() -> StubMatcher { .method("HEAD") }

/// The scheme is this, such as `https`.
public func isScheme(_ scheme: String) -> StubMatcher { .scheme(.equals(scheme)) }

/// The host is this, such as `api.example.test`.
public func isHost(_ host: String) -> StubMatcher { .host(.equals(host)) }

/// The whole URL is this, with its query as written.
public func isAbsoluteURLString(_ url: String) -> StubMatcher {
    let parts: URLParts = URLParts(url.cut(at: "#").before)
    return .host(.equals("\(parts.scheme ?? "")://\(parts.authority ?? url)")) && .target(.equals(parts.target))
}

/// The decoded path is this, with or without a final slash, which `URL.path` drops. `*` and braces stand for themselves.
public func isPath(_ path: String) -> StubMatcher {
    let literal: String = PercentEncoding.encode(path.utf8) { $0 < 0x80 && !"*{}?#%".utf8.contains($0) }
    return path.hasSuffix("/") ? .path(.equals(literal)) : .path(.equals(literal), .equals(literal + "/"))
}

/// The path starts with this.
public func pathStartsWith(_ prefix: String) -> StubMatcher { .path(.prefix(prefix)) }

/// The path ends with this, but for a final slash.
public func pathEndsWith(_ suffix: String) -> StubMatcher { .path(.suffix(suffix), .suffix(suffix + "/")) }

/// The path's extension is this, such as `png`.
public func isExtension(_ pathExtension: String) -> StubMatcher { pathEndsWith("." + pathExtension) }

/// The pattern is found somewhere in the path. It is run by PCRE2, and a bad one is an error when its rule is added.
public func pathMatches(_ pattern: String, options: NSRegularExpression.Options = []) -> StubMatcher {
    let flags: String =
        (options.contains(.caseInsensitive) ? "i" : "") + (options.contains(.allowCommentsAndWhitespace) ? "x" : "")
    let body: String =
        options.contains(.ignoreMetacharacters) ? NSRegularExpression.escapedPattern(for: pattern) : pattern
    // The line break ends a comment, which would otherwise swallow the closing bracket.
    return .path(.regex(".*?(?\(flags):\(body)\(flags.contains("x") ? "\n" : "")).*"))
}

/// The expression is found somewhere in the path.
public func pathMatches(_ expression: NSRegularExpression) -> StubMatcher {
    pathMatches(expression.pattern, options: expression.options)
}

/// The query has these items, and maybe more. Nil stands for a name with no value.
public func containsQueryParams(_ items: [String: String?]) -> StubMatcher {
    items.sorted { $0.key < $1.key }.reduce(.any) { $0 && .query($1.key, .equals($1.value ?? "")) }
}

/// The request has this header.
public func hasHeaderNamed(_ name: String) -> StubMatcher { .header(name, .present) }

/// The request has this header with this value.
public func hasHeaderNamed(_ name: String, value: String) -> StubMatcher { .header(name, .equals(value)) }

/// The body is these bytes.
public func hasBody(_ body: Data) -> StubMatcher { .body(.bytes(body)) }

/// The body is this JSON object, in any key order.
public func hasJsonBody(_ object: [AnyHashable: Any]) -> StubMatcher { .json(jsonText(of: object)) }

/// The body is a URL-encoded form with just these fields.
public func hasFormBody(_ fields: [String: String?]) -> StubMatcher { hasFormBody(fields.map(URLQueryItem.init)) }

/// The body is a URL-encoded form with just these fields.
public func hasFormBody(_ fields: URLQueryItem...) -> StubMatcher { hasFormBody(fields) }

/// The body is a URL-encoded form with just these fields.
public func hasFormBody(_ fields: [URLQueryItem]) -> StubMatcher {
    let noOtherField: StubText = fields.isEmpty ? .absent : .regex("[^&]+(?:&[^&]+){\(fields.count - 1)}")
    return Dictionary(grouping: fields, by: \.name).sorted { $0.key < $1.key }
        .reduce(.header("Content-Type", .prefix("application/x-www-form-urlencoded")) && .body(noOtherField)) {
            $0 && .form($1.key, $1.value.map { .equals($0.value ?? "") })
        }
}
