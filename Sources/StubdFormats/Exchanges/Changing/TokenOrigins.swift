import StubdCore

/// Remembers where each id was first seen, in the order of the exchanges.
///
/// A replay gives out the recorded answers, so a client sends the same id again if it got that from an answer. Only an
/// id that the client made up is new on each run. Only hashes are kept, since a token may be a secret.
package final class TokenOrigins: Sendable {
    enum Origin {
        /// An answer gave it out.
        case answer
        /// A request that only reads had it, and its answer did too. So it names something that the service has.
        case lookup
        /// A request that creates something had it.
        case creation
        case otherRequest
    }

    private static let mostTokens: Int = 1 << 20
    private static let mostSearchedBytes: Int = 4 << 20
    private static let unsearchedTypes: [String] = ["image/", "audio/", "video/", "font/", "text/css", "javascript"]

    private let originByHash: Locked<[Int: Origin]> = Locked([:])

    package init() {}

    /// Call it for each exchange, before any secret is taken out.
    package func note(_ request: SavedRequest, answer: StubResponse) {
        let inAnswer = Set(Self.hashes(inAnswer: answer))
        let inPath = Self.hashes(in: request.path.bytes)
        let inContent = request.searchableValues.flatMap(Self.hashes)
        let inHeaders = request.headers.flatMap { Self.hashes(in: $0.value.bytes) }
        let inCookies = request.headers.cookies.map(Self.hash(ofCookie:))

        // The path of a PUT may name a new thing. That of any other request names one that exists.
        let isCreation = !request.isRead && ["POST", "PUT"].contains(request.method)
        let created = isCreation ? inContent + (request.method == "PUT" ? inPath : []) : []
        let lookedUp = request.isRead ? (inPath + inContent).filter(inAnswer.contains) : []

        note(lookedUp, as: .lookup)
        note(request.method == "PUT" ? [] : inPath, as: .otherRequest)
        note(created, as: .creation)
        note(inPath + inContent + inHeaders + inCookies, as: .otherRequest)
        note(Array(inAnswer), as: .answer)
    }

    func origin(of token: Token) -> Origin? { originByHash.withLock { $0[token.bytes.digest] } }

    /// Whether a value has tokens, all of which an answer gave out.
    func isFromAnswer(_ value: [UInt8]) -> Bool {
        let tokens = Token.all(in: value[...])
        return !tokens.isEmpty && tokens.allSatisfy { origin(of: $0) == .answer }
    }

    func isFromAnswer(cookie: PercentEncoding.Pair) -> Bool {
        originByHash.withLock { $0[Self.hash(ofCookie: cookie)] } == .answer
    }

    private func note(_ hashes: [Int], as origin: Origin) {
        originByHash.withLock { originByHash in
            for hash in hashes where originByHash[hash] == nil && originByHash.count < Self.mostTokens {
                originByHash[hash] = origin
            }
        }
    }

    private static func hashes(inAnswer answer: StubResponse) -> [Int] {
        let cookies = answer.headers.values(of: "Set-Cookie").map { StubHeaders.parseCookie($0.cut(at: ";").before) }
        let inHeaders = answer.headers.flatMap { hashes(in: $0.value.bytes) } + cookies.map(hash(ofCookie:))

        let type = MediaType.essence(answer.headers["Content-Type"])
        guard !unsearchedTypes.contains(where: type.contains) else { return inHeaders }
        return inHeaders + hashes(in: answer.body.content)
    }

    private static func hashes(in text: [UInt8]) -> [Int] {
        Token.all(in: text.prefix(mostSearchedBytes)).map(\.bytes.digest)
    }

    private static func hash(ofCookie cookie: PercentEncoding.Pair) -> Int {
        (cookie.name + "=".utf8 + cookie.value)[...].digest
    }
}
