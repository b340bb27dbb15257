import StubdCore

/// A request with its parts decoded for matching.
///
/// The path is decoded at the start. Every other part is decoded at most once, and only if a rule asks for it.
final class RequestView {
    /// Few paths have more segments than this, so reserving room for this many usually takes one allocation.
    private static let usualSegmentLimit: Int = 8
    /// A lookup that needs more matches of regexes than this counts as slow work.
    private static let mostQuickRegexMatches: Int = 32
    private static let mostKeptDigests: Int = 16

    let request: HTTPRequest
    let context: WorkContext
    /// Whether the request may match the rules of any host, because it is addressed to this machine and so does not say
    /// which service it is for.
    let matchesAnyHost: Bool
    /// The method that rules are compared with. It is changed to GET when a HEAD request falls back to the GET rules.
    var method: String
    /// The path's percent-decoded segments, one after another with nothing between them.
    let decodedPath: [UInt8]
    /// Where each segment ends in `decodedPath`. A trailing slash makes an empty last segment.
    private let segmentEnds: [Int]

    /// The values of the named states when the request arrived. Rules can require and set these states.
    let state: [String: String]
    /// The request's values by field, which tell whether it repeats another request. It is only set in a trial, which
    /// is one run of the code under test in a table or a sweep.
    var fingerprint: RequestFingerprint?

    /// The ids of the files' rules that do not count. Nil if all count, as they nearly always do.
    var hiddenRuleIDs: Set<String>?

    func hides(_ rule: CompiledRule) -> Bool { hiddenRuleIDs?.contains(rule.id) ?? false }

    /// False on a thread that all sandboxes share. A lookup there passes over whatever may be slow.
    var allowsSlowWork: Bool = true
    /// Whether a lookup has passed something over, so that its result must not be used.
    var hasSkippedSlowWork: Bool = false
    private var quickRegexMatchCount: Int = 0
    private var digests: [(value: [UInt8], hex: String)] = []

    init(_ request: consuming HTTPRequest, matchesAnyHost: Bool, state: [String: String] = [:], context: WorkContext) {
        self.context = context
        self.state = state
        self.matchesAnyHost = matchesAnyHost
        method = request.method

        var path = request.target.bytes
        segmentEnds = Self.decodePathInPlace(&path)
        decodedPath = path
        self.request = request
    }

    /// Matches a regex. Where slow work is not allowed, it gives up early and sets `hasSkippedSlowWork`.
    func match(_ pattern: Pattern, against value: [UInt8]) -> RegexOutcome {
        if allowsSlowWork { return pattern.match(value) }

        quickRegexMatchCount += 1
        if quickRegexMatchCount <= Self.mostQuickRegexMatches, let outcome = pattern.matchIfQuick(value) {
            return outcome
        }
        hasSkippedSlowWork = true
        return .gaveUp
    }

    // MARK: The path

    /// Decodes the path of a request target, and returns where each segment ends.
    ///
    /// Decoding never makes text longer, so the segments overwrite the start of the target, which saves an allocation.
    /// The bytes after the last segment are left over and have no meaning. A `%` without two hex digits stays as it is.
    private static func decodePathInPlace(_ target: inout [UInt8]) -> [Int] {
        var segmentEnds: [Int] = []
        segmentEnds.reserveCapacity(usualSegmentLimit)
        var readIndex = target.first == UInt8(ascii: "/") ? 1 : 0
        var writeIndex = 0

        while readIndex < target.count {
            var byte = target[readIndex]
            readIndex += 1
            if byte == UInt8(ascii: "?") { break }
            if byte == UInt8(ascii: "/") {
                segmentEnds.append(writeIndex)
                continue
            }

            if byte == UInt8(ascii: "%"), readIndex + 1 < target.count,
                let high = target[readIndex].hexValue,
                let low = target[readIndex + 1].hexValue
            {
                byte = high << 4 | low
                readIndex += 2
            }
            target[writeIndex] = byte
            writeIndex += 1
        }

        segmentEnds.append(writeIndex)
        return segmentEnds
    }

    var segmentCount: Int { segmentEnds.count }

    /// Where a segment is in `decodedPath`.
    func range(ofSegment index: Int) -> Range<Int> {
        let start = index == 0 ? 0 : segmentEnds[index - 1]
        return start..<segmentEnds[index]
    }

    /// One decoded segment. Unlike `segments`, this allocates nothing.
    func segment(_ index: Int) -> ArraySlice<UInt8> { decodedPath[range(ofSegment: index)] }

    private(set) lazy var segments: [[UInt8]] = segmentEnds.indices.map { Array(segment($0)) }

    /// The decoded path for text conditions. A slash inside a segment stays `%2F`, so it never reads as a separator.
    private(set) lazy var pathText: [UInt8] = segments.flatMap { segment in
        "/".bytes + segment.flatMap { $0 == UInt8(ascii: "/") ? "%2F".bytes : [$0] }
    }

    // MARK: The URL

    /// The path and the query as they were sent, without a `?` that has nothing after it.
    private(set) lazy var target: [UInt8] = request.target.withoutEmptyQuery.bytes

    /// The request's URL. A plain HTTP request may stand in for an https one, so it has one URL for each scheme.
    private(set) lazy var urls: [[UInt8]] = {
        let schemes = request.isSchemeKnown ? [request.scheme] : ["http", "https"]
        return schemes.map { request.origin(scheme: $0).bytes + target }
    }()

    // MARK: The body

    /// The body, decompressed if it was sent compressed.
    private(set) lazy var body: [UInt8] = request.unpackedBody(context: context)

    /// The body in UTF-8, if it declares another charset. Otherwise it is the same as `body`.
    private(set) lazy var text: [UInt8] = inUTF8(body)

    /// Converts bytes from the charset that the body declares.
    func inUTF8(_ bytes: [UInt8]) -> [UInt8] { context.text(bytes, declaredBy: request.headers["Content-Type"]) }

    private(set) lazy var json: Result<JSON, JSONSyntaxError> = Result { () throws(JSONSyntaxError) in
        try context.parseJSON(text)
    }

    private(set) lazy var xml: XMLSource = XMLSource(text, context: context)

    private(set) lazy var graphQL: GraphQLCall? = GraphQLCall(in: self)

    private(set) lazy var jsonKeyTables: JSONKeyTables = JSONKeyTables()

    /// The body as templates read it.
    private(set) lazy var bodyText: String = text.lossyText

    /// Nil unless the body is multipart.
    private(set) lazy var parts: [MultipartPart]? = MultipartPart.all(
        in: body, contentType: request.headers["Content-Type"])

    /// A part's content in UTF-8, if the part declares another charset.
    func text(of part: MultipartPart) -> [UInt8] {
        context.text(part.content, declaredBy: part.headers["Content-Type"])
    }

    /// The SHA-256 digest of one of the request's values. Many rules may ask for that of one large upload.
    func sha256(of value: [UInt8]) -> String {
        if let known = digests.first(where: { $0.value == value }) { return known.hex }

        let hex = SHA256.hex(of: value)
        digests = [(value, hex)] + digests.prefix(Self.mostKeptDigests - 1)
        return hex
    }

    // MARK: Named values

    private(set) lazy var query: [PercentEncoding.Pair] = PercentEncoding.pairs(in: request.query.bytes)

    private(set) lazy var form: [PercentEncoding.Pair] = PercentEncoding.pairs(in: body).map {
        (inUTF8($0.name), inUTF8($0.value))
    }

    private(set) lazy var cookies: [PercentEncoding.Pair] = request.headers.cookies

    /// Every value that the request has for a name, in the order in which they were sent.
    func values(of name: String, in place: NamedCondition.Place) -> [[UInt8]] {
        // Only the name of a header is compared without case.
        if place == .headers { return request.headers.values(of: name).map(\.bytes) }
        return Self.values(of: name, among: pairs(in: place))
    }

    /// Every name and value that the request has in a place.
    func pairs(in place: NamedCondition.Place) -> [PercentEncoding.Pair] {
        switch place {
        case .headers: request.headers.map { (name: $0.name.bytes, value: $0.value.bytes) }
        case .query: query
        case .form: form
        case .cookies: cookies
        // Path parameters depend on the rule's path, so `Condition.pathParameter` looks them up by itself.
        case .pathParameters: []
        }
    }

    /// Every name that the request has in a place. A part with no name has an empty one.
    func names(in place: ExtrasPlace) -> [[UInt8]] {
        switch place {
        case .query: query.map(\.name)
        case .form: form.map(\.name)
        case .multipart: (parts ?? []).map { ($0.name ?? "").bytes }
        }
    }

    /// The values with `+` read as a plus instead of a space. A miss report uses them to spot a client that sent `+`
    /// where it needed `%2B`.
    func valuesKeepingPlus(of name: String, in place: NamedCondition.Place) -> [[UInt8]] {
        guard place == .query || place == .form else { return values(of: name, in: place) }

        let encoded = place == .query ? request.query.bytes : body
        return Self.values(of: name, among: PercentEncoding.pairs(in: encoded, plusIsSpace: false))
    }

    private static func values(of name: String, among pairs: [PercentEncoding.Pair]) -> [[UInt8]] {
        pairs.filter { $0.name.elementsEqual(name.utf8) }.map(\.value)
    }
}
