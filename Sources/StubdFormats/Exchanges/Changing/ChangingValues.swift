import StubdCore
import StubdEngine

/// Finds the parts of a saved request's values that will differ when the client runs again.
struct ChangingValues {
    /// A part of a value that changes, and a regex for what may stand in its place.
    struct Span {
        let range: Range<Int>
        let regex: String
        /// Whether it may be a real argument after all, so that two requests can be told apart by it. That is so for an
        /// id. It is not for the time at which the request was sent.
        let mayMatter: Bool
    }

    private static let uuidRegex: String = "[0-9A-Fa-f-]{36}"
    private static let dateRegex: String = "[0-9]{4}[0-9 T:.Z+-]{11,}"
    private static let numberRegex: String = "[0-9.]{9,}"
    private static let randomRegex: String = "[0-9A-Za-z_-]{16,}"

    // These are in seconds.
    private static let minute: Double = 60
    private static let clockTolerance: Double = 5 * 60
    private static let quarterHour: Double = 15 * 60
    private static let largestZoneOffset: Double = 14 * 3600
    private static let month: Double = 31 * 86_400

    let settings: ReplaySettings
    let origins: TokenOrigins
    /// When the request was sent, in seconds since 1970. Nil if that was not saved.
    let sentAt: Double?

    /// Whether the value is no part of the operation, so that a request may have any other in its place, or none.
    func isIgnored(_ value: [UInt8], named name: String, inQuery: Bool = false) -> Bool {
        if settings.hints.isVolatile(name: name) { return true }
        if settings.secrets.keeps(name) { return false }
        if settings.hints.isIdempotencyKey(name: name) { return true }

        let valueName = ValueName(name)
        if inQuery, valueName.isCacheBuster(withValue: value) { return true }
        return valueName.isPerRequest(withValue: value) && !origins.isFromAnswer(value)
    }

    /// The ids and times in a value, in order.
    func spans(in value: ArraySlice<UInt8>, named name: String) -> [Span] {
        let tokens = Token.all(in: value)
        guard !tokens.isEmpty, !settings.secrets.keeps(name) else { return [] }

        let valueName = ValueName(name)
        let spans = tokens.compactMap { span(of: $0, named: valueName) }
        guard spans.isEmpty, !valueName.picksAnswer, Self.looksRandom(value), tokens.allSatisfy(isMadeByClient)
        else { return spans }

        return [Span(range: value.indices, regex: Self.randomRegex, mayMatter: true)]
    }

    /// The ids and times in a segment of a path. There they count only if the client has created a thing under them.
    func spans(inSegment segment: [UInt8]) -> [Span] {
        guard Token.all(in: segment[...]).contains(where: { origins.origin(of: $0) == .creation }) else { return [] }
        return spans(in: segment[...], named: "").map { Span(range: $0.range, regex: $0.regex, mayMatter: true) }
    }

    private func span(of token: Token, named name: ValueName) -> Span? {
        if token.kind == .uuid {
            guard isMadeByClient(token), !name.picksAnswer else { return nil }
            return Span(range: token.bytes.indices, regex: Self.uuidRegex, mayMatter: true)
        }

        guard let time = token.time else { return nil }
        let isFromAnswer = origins.origin(of: token) == .answer
        if isFromAnswer, name.picksAnswer { return nil }

        let regex = token.kind == .number ? Self.numberRegex : Self.dateRegex
        // An answer may have had the very same time by chance, so the present counts wherever it came from.
        if let distance = distanceFromPresent(of: time) {
            return Span(range: token.bytes.indices, regex: regex, mayMatter: distance > Self.minute)
        }

        guard !isFromAnswer, !name.picksAnswer, !name.isID else { return nil }
        guard name.isTimeStamp || isCountedFromPresent(time, in: token) else { return nil }
        return Span(range: token.bytes.indices, regex: regex, mayMatter: true)
    }

    private func isMadeByClient(_ token: Token) -> Bool {
        let origin = origins.origin(of: token)
        return origin != .answer && origin != .lookup
    }

    /// In seconds. Nil unless the time is about that at which the request was sent.
    private func distanceFromPresent(of time: Token.Time) -> Double? {
        guard let sentAt else { return nil }

        let distance = abs(time.seconds - sentAt)
        if distance <= Self.clockTolerance { return distance }
        // A local time is off by whole or half hours. One that is round was chosen, and not read from a clock.
        guard !time.hasZone, !Self.isRound(time), distance <= Self.largestZoneOffset else { return nil }
        let withoutZone = abs(distance.remainder(dividingBy: 2 * Self.quarterHour))
        return withoutZone <= Self.minute ? withoutZone : nil
    }

    /// Whether it looks like "now minus a day". A time that a person chose is usually round, or long ago.
    private func isCountedFromPresent(_ time: Token.Time, in token: Token) -> Bool {
        guard !Self.isRound(time) else { return false }
        if let sentAt { return abs(time.seconds - sentAt) <= Self.month }

        // Many other numbers have the ten digits of a time in seconds.
        return token.bytes.count > 10
    }

    private static func isRound(_ time: Token.Time) -> Bool { time.seconds.remainder(dividingBy: quarterHour) == 0 }

    /// Whether a whole value looks like random hex digits, a ULID or a nano id.
    private static func looksRandom(_ value: ArraySlice<UInt8>) -> Bool {
        guard value.allSatisfy({ $0.isLetter || $0.isDigit || "_-".utf8.contains($0) }) else { return false }
        guard value.contains(where: \.isLetter) else { return false }
        // Hex digits of other lengths are mostly hashes of content, or a database's ids.
        if value.allSatisfy({ $0.hexValue != nil }) { return [16, 32].contains(value.count) }

        // A prefix for the type, as in `price_1MoBy5…`, marks an id that a service has made.
        let prefix = value.prefix { $0.isLetter && $0 == $0.asciiLowercased }
        let hasTypePrefix = prefix.count >= 3 && value[prefix.endIndex...].first == UInt8(ascii: "_")
        let dashCount = value.count { "_-".utf8.contains($0) }
        guard !hasTypePrefix, (20...64).contains(value.count), dashCount <= value.count / 6 else { return false }

        // Words have long runs of small letters, and random text often changes between capitals, digits and those.
        let kinds = value.map { $0.isDigit ? 0 : ($0 == $0.asciiLowercased ? 1 : 2) }
        let changes = zip(kinds, kinds.dropFirst()).count { $0 != $1 }
        guard changes * 4 >= value.count else { return false }

        // A name in camel case changes as often, but seldom has digits or capitals in a row.
        let capitalPairs = zip(kinds, kinds.dropFirst()).count { $0 == 2 && $1 == 2 }
        return value.count(where: \.isDigit) >= 2 || (capitalPairs >= 2 && changes * 2 >= value.count)
    }
}
