import StubdCore

/// A request header that an answer's `Vary` names, or one cookie if it names `Cookie`.
/// See https://www.rfc-editor.org/rfc/rfc9110#section-12.5.5.
enum VaryingValue: Hashable {
    /// The name is in lower case.
    case header(String)
    case cookie(String)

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
        }
    }

    func values(in request: SavedRequest) -> [[UInt8]] {
        switch self {
        case .header(let name): request.headers.values(of: name).map(\.bytes)
        case .cookie(let name): request.headers.cookies.filter { $0.name == name.bytes }.map(\.value)
        }
    }

    func isCredential(in request: SavedRequest, settings: ReplaySettings) -> Bool {
        switch self {
        case .header(let name): request.secretHeaders.contains(name) || settings.secrets.contains(name)
        case .cookie(let name): !settings.secrets.keeps(name)
        }
    }

    /// Asks for the values that the request has, and holds none that is a credential.
    func matcher(for request: SavedRequest, settings: ReplaySettings, origins: TokenOrigins) -> StubMatcher {
        let conditions = values(in: request).map {
            condition(for: $0, in: request, settings: settings, origins: origins)
        }
        let wanted: NamedCondition.Values =
            conditions.count > 1 ? .exactly(conditions) : .any(conditions.first ?? .absent)
        switch self {
        case .header(let name): return StubMatcher { $0.named = [NamedCondition(.headers, name, wanted)] }
        case .cookie(let name): return StubMatcher { $0.named = [NamedCondition(.cookies, name, wanted)] }
        }
    }

    private func condition(
        for value: [UInt8], in request: SavedRequest, settings: ReplaySettings, origins: TokenOrigins
    ) -> StubText {
        let isFromAnswer: Bool
        switch self {
        case .cookie(let name):
            isFromAnswer = origins.isFromAnswer(cookie: (name.bytes, value))
        case .header(let name):
            let changing = ChangingValues(settings: settings, origins: origins, sentAt: request.sentAt)
            if Self.isSigned(value) || changing.isIgnored(value, named: name) { return .present }
            isFromAnswer = origins.isFromAnswer(value)
        }
        guard isCredential(in: request, settings: settings) else { return .bytes(value) }

        // The recorded answer has the mark in place of this credential, and so a replay's client sends the mark.
        if isFromAnswer, let mark = settings.secretMark { return .contains(mark) }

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
