extension StubMatcher {
    /// The method is one of these. A HEAD request can also fall back to a rule for GET.
    public static func method(_ first: StubText, _ others: StubText...) -> StubMatcher {
        StubMatcher { $0.methods = [first] + others }
    }

    /// The scheme is one of these.
    public static func scheme(_ first: StubText, _ others: StubText...) -> StubMatcher {
        StubMatcher { $0.schemes = [first] + others }
    }

    /// The host is one of these. A string can name a port, or start with `*.`.
    public static func host(_ first: StubText, _ others: StubText...) -> StubMatcher {
        StubMatcher { $0.hosts = [first] + others }
    }

    /// The path is one of these. A string can hold `{name}`, `*` and `**`.
    ///
    /// ```swift
    /// let receipt = StubMatcher.path("/receipts/{id}", .prefix("/archive/"))
    /// ```
    public static func path(_ first: StubText, _ others: StubText...) -> StubMatcher {
        StubMatcher { $0.paths = [first] + others }
    }

    /// The path and query together, as they were sent, meet the condition.
    public static func target(_ condition: StubText) -> StubMatcher { StubMatcher { $0.target = condition } }

    /// The method as it was sent meets the condition, so HEAD does not fall back to GET.
    public static func rawMethod(_ condition: StubText) -> StubMatcher { StubMatcher { $0.rawMethod = condition } }

    /// The path as it was sent, with nothing decoded, meets the condition.
    public static func rawPath(_ condition: StubText) -> StubMatcher { StubMatcher { $0.rawPath = condition } }

    /// The whole URL meets the condition. A request that states no scheme is tried as http and as https.
    public static func url(_ condition: StubText) -> StubMatcher { StubMatcher { $0.url = condition } }

    /// The part of the path that `{name}` matched meets the condition.
    ///
    /// ```swift
    /// let numbered: StubMatcher = "GET /receipts/{id}" && .pathParameter("id", .regex("[0-9]+"))
    /// ```
    public static func pathParameter(_ name: String, _ value: StubText) -> StubMatcher {
        named(.pathParameters, name, .any(value))
    }

    /// A value of this query item meets the condition.
    ///
    /// ```swift
    /// let secondPage: StubMatcher = "GET /receipts" && .query("page", "2")
    /// ```
    public static func query(_ name: String, _ value: StubText) -> StubMatcher { named(.query, name, .any(value)) }

    /// This query item has exactly these values, in any order.
    public static func query(_ name: String, _ values: [StubText]) -> StubMatcher {
        named(.query, name, .exactly(values))
    }

    /// A value of this header meets the condition.
    ///
    /// ```swift
    /// let signedIn = StubMatcher.header("Authorization", .prefix("Bearer "))
    /// ```
    public static func header(_ name: String, _ value: StubText) -> StubMatcher { named(.headers, name, .any(value)) }

    /// This header has exactly these values, in any order.
    public static func header(_ name: String, _ values: [StubText]) -> StubMatcher {
        named(.headers, name, .exactly(values))
    }

    /// A value of this cookie meets the condition.
    public static func cookie(_ name: String, _ value: StubText) -> StubMatcher { named(.cookies, name, .any(value)) }

    /// This cookie has exactly these values, in any order.
    public static func cookie(_ name: String, _ values: [StubText]) -> StubMatcher {
        named(.cookies, name, .exactly(values))
    }

    /// A value of this field of a URL-encoded form meets the condition.
    public static func form(_ name: String, _ value: StubText) -> StubMatcher { named(.form, name, .any(value)) }

    /// This field of a URL-encoded form has exactly these values, in any order.
    public static func form(_ name: String, _ values: [StubText]) -> StubMatcher {
        named(.form, name, .exactly(values))
    }

    /// The content of a part of a multipart body meets the condition. The name `*` stands for any part.
    ///
    /// ```swift
    /// let annsUpload: StubMatcher = "POST /upload" && .multipart("user", "ann")
    /// ```
    public static func multipart(_ name: String, _ content: StubText) -> StubMatcher {
        multipart(name, content: content)
    }

    /// One and the same part of a multipart body meets all of these conditions.
    ///
    /// ```swift
    /// let png = StubMatcher.multipart("avatar", fileName: .suffix(".png"), headers: ["Content-Type": "image/png"])
    /// ```
    public static func multipart(
        _ name: String, content: StubText? = nil, fileName: StubText? = nil, headers: [String: StubText] = [:]
    ) -> StubMatcher {
        let conditions = headers.sorted { $0.key < $1.key }.map { NamedCondition(.headers, $0.key, .any($0.value)) }
        let part = PartCondition.Part(content: content, fileName: fileName, headers: conditions)
        return StubMatcher { $0.parts = [PartCondition(name, part)] }
    }

    /// The request has no query items but those that the matcher asks for, and those with these names.
    ///
    /// ```swift
    /// // This does not match `/receipts?sort=date&page=2`.
    /// let firstPage: StubMatcher = "GET /receipts?sort=date" && .extraQuery([])
    /// ```
    public static func extraQuery(_ names: [StubText]) -> StubMatcher { StubMatcher { $0.extras[.query] = names } }

    /// A URL-encoded form has no fields but those that the matcher asks for, and those with these names.
    public static func extraForm(_ names: [StubText]) -> StubMatcher { StubMatcher { $0.extras[.form] = names } }

    /// A multipart body has no parts but those that the matcher asks for, and those with these names.
    public static func extraParts(_ names: [StubText]) -> StubMatcher { StubMatcher { $0.extras[.multipart] = names } }

    /// The body meets the condition.
    public static func body(_ condition: StubText) -> StubMatcher { StubMatcher { $0.body = condition } }

    /// The body is JSON with this value. White space and the order of keys do not matter.
    public static func json(_ text: String) -> StubMatcher { StubMatcher { $0.json = text } }

    /// The body is JSON that contains this JSON, and maybe more.
    ///
    /// ```swift
    /// // This also matches {"user": "ann", "remember": true}.
    /// let ann = StubMatcher.jsonContains(#"{"user": "ann"}"#)
    /// ```
    public static func jsonContains(_ text: String) -> StubMatcher { StubMatcher { $0.jsonContains = text } }

    /// The body is JSON in which the JSONPath finds something. If `value` is given, something found must meet it.
    ///
    /// ```swift
    /// let inEuros = StubMatcher.jsonPath("$.price.currency", "EUR")
    /// ```
    public static func jsonPath(_ path: String, _ value: StubText? = nil) -> StubMatcher {
        StubMatcher { $0.bodyTests = [.jsonPath(path, value)] }
    }

    /// The body is JSON like this, in which a placeholder such as `"${any-string}"` stands for a value.
    public static func jsonLike(_ text: String, ignoreOrder: Bool = false, ignoreExtras: Bool = false) -> StubMatcher {
        StubMatcher { $0.bodyTests = [.jsonLike(text, ignoreOrder: ignoreOrder, ignoreExtras: ignoreExtras)] }
    }

    /// The body is this XML document. See ``StubText/xml(_:ignoreOrder:ignoreNamespaces:placeholders:)``.
    public static func xml(
        _ text: String, ignoreOrder: Bool = false, ignoreNamespaces: Bool = false, placeholders: Bool = false
    ) -> StubMatcher {
        let test = StubText.xml(
            text, ignoreOrder: ignoreOrder, ignoreNamespaces: ignoreNamespaces, placeholders: placeholders)
        return StubMatcher { $0.bodyTests = [test] }
    }

    /// The body is XML in which the XPath finds something. If `value` is given, something found must meet it.
    ///
    /// ```swift
    /// let seventh: StubMatcher = "POST /soap" && .xPath("//order/@id", "7")
    /// ```
    public static func xPath(_ path: String, _ value: StubText? = nil, namespaces: [String: String] = [:])
        -> StubMatcher
    {
        StubMatcher { $0.bodyTests = [.xPath(path, value, namespaces: namespaces)] }
    }

    private static func named(_ place: NamedCondition.Place, _ name: String, _ values: NamedCondition.Values)
        -> StubMatcher
    {
        StubMatcher { $0.named = [NamedCondition(place, name, values)] }
    }
}
