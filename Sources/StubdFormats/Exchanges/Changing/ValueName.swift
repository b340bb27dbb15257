import StubdCore
import StubdEngine

/// What the name of a query item or a field says about its value.
struct ValueName {
    /// A client makes these up for each request. A name counts if it ends in one of them, as `oauth_nonce` does.
    private static let perRequestEndings: [String] = ["nonce", "signature", "hmac", "codechallenge"]
    /// The names for the id of one request. They count only with these prefixes, since `pull_request_id` is none.
    private static let requestIDNames: Set<String> = Set(
        ["", "x", "client", "xclient", "xmsclient", "amzn", "xamzn"].flatMap { prefix in
            ["requestid", "correlationid", "traceid", "spanid"].map { prefix + $0 }
        })
    /// The other parts of a signed URL or an OAuth 1 request, which change along with its signature.
    private static let signingNames: Set<String> = [
        "sig", "oauthtimestamp", "xamzdate", "xamzcredential", "xamzsecuritytoken", "xgoogdate", "xgoogcredential",
    ]
    private static let cacheBusters: Set<String> = [
        "cb", "bust", "cachebust", "cachebuster", "nocache", "rand", "random", "rnd",
    ]
    /// A value under a name with one of these words picks a page or a version, whatever it looks like.
    private static let pickingWords: Set<String> = [
        "cursor", "page", "after", "before", "offset", "marker", "next", "continuation", "hash", "checksum", "sha",
        "md", "etag", "version", "revision",
    ]
    /// An id under such a name says whose data is meant.
    private static let ownerWords: Set<String> = [
        "user", "account", "customer", "member", "owner", "tenant", "org", "organization",
    ]
    private static let idWords: Set<String> = ["id", "ids", "uuid", "guid"]
    /// These hold the id of a persisted GraphQL query.
    private static let documentNames: Set<String> = ["docid", "documentid", "queryid", "operationname"]
    /// The last words of names for the time at which something happened or ends. `st` and `se` are Azure's.
    private static let stampWords: Set<String> = ["timestamp", "ts", "t", "time", "now", "at", "expires", "st", "se"]
    /// A counter, such as the nonce of a blockchain's transaction, is shorter than this.
    private static let shortestGeneratedValue: Int = 6
    /// A shorter request id may be the number of a ticket.
    private static let shortestRequestID: Int = 12

    private let name: String
    private let joined: String
    private let words: [String]

    init(_ name: String) {
        self.name = name
        joined = OperationHints.normalized(name)
        words = SecretNames.words(of: name)
    }

    /// Whether its value picks a page, a version or somebody's data.
    var picksAnswer: Bool {
        let subject = words.last { !Self.idWords.contains($0) } ?? ""
        if Self.ownerWords.contains(subject) { return true }
        return Self.documentNames.contains(joined) || words.contains(where: Self.pickingWords.contains)
    }

    var isID: Bool { Self.idWords.contains(words.last ?? "") }

    var isTimeStamp: Bool { Self.stampWords.contains(words.last ?? "") }

    /// Whether it names a nonce, a signature or the id of one request.
    func isPerRequest(withValue value: [UInt8]) -> Bool {
        guard value.count >= Self.shortestGeneratedValue, !value.contains(ASCII.space) else { return false }
        if Self.requestIDNames.contains(joined) { return value.count >= Self.shortestRequestID }
        return Self.signingNames.contains(joined) || Self.perRequestEndings.contains(where: joined.hasSuffix)
    }

    /// A cache-buster is a query item whose only use is to make each URL new.
    func isCacheBuster(withValue value: [UInt8]) -> Bool {
        // Scripts often append `r=` and the result of `Math.random()`.
        if name == "r" { return value.starts(with: "0.".utf8) && value.count > 12 }
        return name == "_"
            || (Self.cacheBusters.contains(joined) && value.count > 2 && value.contains(where: \.isDigit))
    }
}
