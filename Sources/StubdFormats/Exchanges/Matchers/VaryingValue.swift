import StubdCore

/// A part of a request that counts only once it has made answers differ. That is a header that an answer's `Vary` names,
/// one cookie if it names `Cookie` (https://www.rfc-editor.org/rfc/rfc9110#section-12.5.5), or the order of a query
/// item's values.
enum VaryingValue: Hashable {
    /// The name is in lower case.
    case header(String)
    case cookie(String)
    case queryOrder(String)

    /// A body is replayed unpacked, and a range is matched in its own way.
    private static let ignoredHeaders: Set<String> = ["*", "accept-encoding", "range"]
    /// A credential shorter than this may be a password, which its whole digest would give away to a patient guesser.
    private static let shortestRandomCredential: Int = 20
    private static let digitsForPassword: Int = 4
    private static let digitsForRandomCredential: Int = 16

    /// What the answers' `Vary` headers name, as far as these requests have it.
    static func all(namedIn answers: [StubResponse], for requests: [SavedRequest]) -> Set<VaryingValue> {
        let lists: [String] = answers.flatMap { $0.headers.values(of: "Vary") }
        let items: [Substring] = lists.flatMap { $0.split(separator: ",") }
        var names = Set(items.map { String($0).trimmed.lowercased() }.filter(\.isHTTPToken)).subtracting(ignoredHeaders)
        guard names.remove("cookie") != nil else { return Set(names.map(header)) }

        let cookieNames = requests.flatMap(\.headers.cookies).map(\.name.lossyText).filter { !isTracking($0) }
        return Set(names.map(header) + cookieNames.map(cookie))
    }

    /// The query items that have several values.
    static func orders(in request: SavedRequest) -> [VaryingValue] {
        let pairsByName = Dictionary(grouping: request.query, by: \.name.lossyText)
        return pairsByName.filter { $0.value.count > 1 }.keys.map(queryOrder)
    }

    /// The cookies of analytics and of CDNs, such as `_ga` and `__cf_bm`, change often and make no answer differ.
    private static func isTracking(_ name: String) -> Bool {
        name.hasPrefix("_") && !name.hasPrefix("__Host-") && !name.hasPrefix("__Secure-")
            && !SecretNames().contains(name)
    }

    /// Its name in messages.
    var location: String {
        switch self {
        case .header(let name): "header:\(name)"
        case .cookie(let name): "cookie:\(name)"
        case .queryOrder(let name): "?\(name)"
        }
    }

    func values(in request: SavedRequest) -> [[UInt8]] {
        switch self {
        case .header(let name): request.headers.values(of: name).map(\.bytes)
        case .cookie(let name): request.headers.cookies.filter { $0.name == name.bytes }.map(\.value)
        case .queryOrder(let name): request.query.filter { $0.name == name.bytes }.map(\.value)
        }
    }

    /// Asks for the values that the request has, and holds none that is a credential.
    func matcher(for request: SavedRequest, settings: ReplaySettings, origins: TokenOrigins) -> StubMatcher {
        let changing = ChangingValues(settings: settings, origins: origins, sentAt: request.sentAt)
        let values = values(in: request)

        switch self {
        case .header(let name):
            let isCredential = request.secretHeaders.contains(name) || settings.secrets.contains(name)
            return Self.matcher(.headers, name, values) { value in
                if Self.isSigned(value) || changing.isIgnored(value, named: name) { return .present }
                guard isCredential else { return .bytes(value) }
                return Self.condition(
                    forCredential: value, mark: origins.isFromAnswer(value) ? settings.secretMark : nil)
            }
        case .cookie(let name):
            return Self.matcher(.cookies, name, values) { value in
                guard !settings.secrets.keeps(name) else { return .bytes(value) }
                let isFromAnswer = origins.isFromAnswer(cookie: (name.bytes, value))
                return Self.condition(forCredential: value, mark: isFromAnswer ? settings.secretMark : nil)
            }
        case .queryOrder(let name):
            return Self.matcher(forOrderOf: values, named: name, changing: changing)
        }
    }

    private static func matcher(
        _ place: NamedCondition.Place, _ name: String, _ values: [[UInt8]], condition: ([UInt8]) -> StubText
    ) -> StubMatcher {
        let conditions = values.map(condition)
        let wanted: NamedCondition.Values =
            conditions.count > 1 ? .exactly(conditions) : .any(conditions.first ?? .absent)
        return StubMatcher { $0.named = [NamedCondition(place, name, wanted)] }
    }

    /// It asks for nothing if one of the values is a secret or changes on each run.
    private static func matcher(forOrderOf values: [[UInt8]], named name: String, changing: ChangingValues)
        -> StubMatcher
    {
        let isFixed = values.allSatisfy { value in
            let holdsSecret = changing.settings.secretMark.map(value.lossyText.contains) ?? false
            return !holdsSecret && !changing.isIgnored(value, named: name, inQuery: true)
                && changing.spans(in: value[...], named: name).isEmpty
        }
        // The target is as it was sent, so a byte that is no letter or digit may be escaped there.
        func regex(of bytes: [UInt8]) -> String {
            bytes.map { $0.isLetter || $0.isDigit ? [$0].lossyText : byteRegex($0) }.joined()
        }
        let items = values.map { regex(of: name.bytes) + "=?" + regex(of: $0) }.joined(separator: "&(?:.*&)?")
        guard values.count > 1, isFixed, items.utf8.count <= ValueMask.longestRegex else { return .any }
        return .target(.regex(".*[?&]" + items + "(?:&.*)?"))
    }

    private static func byteRegex(_ byte: UInt8) -> String {
        let escaped = "(?i:\(PercentEncoding.encode([byte]) { _ in false }))"
        guard byte.isPrintableASCII else { return escaped }
        return "(?:\(escaped)|\((byte == ASCII.space ? "+" : [byte].lossyText).regexEscaped))"
    }

    /// - Parameter mark: What the recorded answer that gave out this credential has in its place.
    private static func condition(forCredential value: [UInt8], mark: String?) -> StubText {
        // A replay's client sends the mark back.
        if let mark { return .contains(mark) }

        let mayBePassword =
            value.count < Self.shortestRandomCredential || value.lossyText.lowercased().hasPrefix("basic ")
        let digitCount = mayBePassword ? Self.digitsForPassword : Self.digitsForRandomCredential
        return .sha256(String(SHA256.hex(of: value).prefix(digitCount)))
    }

    /// AWS, OAuth 1 and Digest make a new `Authorization` for each request.
    private static func isSigned(_ value: [UInt8]) -> Bool {
        let text = value.map(\.asciiLowercased)[...]
        return ["signature=", "nonce="].contains { text.firstIndex(ofBytes: $0.bytes) != nil }
    }
}
