import StubdCore

/// Tells by its name whether a header, a query item, a form field or a JSON key holds a credential.
///
/// A name that the user added or keeps overrides the lists. For any other, `describingWords` and `harmlessEndings` win over
/// the lists that make a name secret.
package struct SecretNames: Sendable {
    /// A name is secret if any of its words ends in one of these, as in `X-Auth-Token-V2`, `newPassword2` and
    /// `csrftoken`.
    private static let secretWordEndings: [String] = [
        "authorization", "authentication", "cookie", "token", "secret", "password", "passwd", "pwd", "passphrase",
        "passcode", "credential", "signature", "jwt", "assertion", "otp",
    ]
    /// A name is secret if it has one of these, even across words, as in `api_key`.
    private static let secretPhrases: [String] = [
        "apikey", "accesskey", "privatekey", "authkey", "appkey", "subscriptionkey", "sessionid", "sessionkey",
        "codeverifier", "authcode",
    ]
    /// A name is secret if its last word is one of these.
    private static let secretLastWords: Set<String> = ["auth", "pin", "sig", "session", "sid", "bearer"]
    /// A name whose last word is one of these only describes a secret, as `token_type` and `passwordChangedAt` do.
    private static let describingWords: Set<String> = [
        "type", "at", "on", "in", "date", "time", "expires", "expiry", "expiration", "ttl", "length", "count", "limit",
        "url", "uri", "endpoint", "name", "policy", "method", "methods", "supported", "required", "status", "algorithm",
        "version",
    ]
    /// A name that ends in one of these only looks secret. Rules need `pageToken` to tell one page of results from the
    /// next, and browsers need `Access-Control-Allow-Credentials`.
    private static let harmlessEndings: [String] = [
        "pagetoken", "paginationtoken", "nexttoken", "continuationtoken", "skiptoken", "synctoken", "cursortoken",
        "allowcredentials",
    ]
    /// These names are ordinary words too, so they count only if the value looks generated: it has at least this many
    /// bytes, and a digit or a capital. A length of 1 means that any value counts.
    private static let minLengthByAmbiguousName: [String: Int] = [
        "key": 8, "code": 12, "access": 12, "refresh": 12, "pass": 1,
    ]
    /// A name with one of these last words often holds ordinary text, such as the title of a conference's session.
    private static let everydayLastWords: Set<String> = [
        "session", "sessions", "auth", "authentication", "authorization", "signature", "credential", "credentials",
        "pin",
    ]

    /// The names that the user added, in lower case and with letters only.
    private let addedNames: Set<String>
    /// The names that the user says are not secret, in the same form.
    private let keptNames: Set<String>

    package init(adding added: [String] = [], keeping kept: [String] = []) {
        addedNames = Set(added.map { Self.words(of: $0).joined() })
        keptNames = Set(kept.map { Self.words(of: $0).joined() }).subtracting(addedNames)
    }

    /// Whether the user wants the value of this name left as it is.
    package func keeps(_ name: String) -> Bool { keepsAny && keptNames.contains(Self.words(of: name).joined()) }

    var keepsAny: Bool { !keptNames.isEmpty }

    /// Whether a value is probably ordinary words, although its name is secret.
    package func looksLikeWords(_ value: some Collection<UInt8>, named name: String) -> Bool {
        let words = Self.words(of: name)
        guard Self.everydayLastWords.contains(words.last ?? ""), !addedNames.contains(words.joined()) else {
            return false
        }

        let parts = Array(value).split { $0.isASCIIByte && !$0.isLetter && !$0.isDigit }
        guard parts.allSatisfy(Self.looksLikeWord) else { return false }
        if value.contains(ASCII.space) { return true }

        // Random letters have fewer vowels than words do.
        let vowelCount = value.count { "aeiouy".utf8.contains($0.asciiLowercased) }
        return !value.contains(where: \.isDigit) && 10 * vowelCount >= 3 * value.count
    }

    /// A year or an abbreviation counts too.
    private static func looksLikeWord(_ text: ArraySlice<UInt8>) -> Bool {
        if text.count <= 4 { return true }
        return text.count <= 14 && text.dropFirst().allSatisfy { !$0.isDigit && $0 == $0.asciiLowercased }
    }

    /// Whether the name is secret whatever its value.
    package func contains(_ name: String) -> Bool {
        let words = Self.words(of: name)
        let joined = words.joined()
        guard let lastWord = words.last else { return false }
        if addedNames.contains(joined) { return true }
        if keptNames.contains(joined) { return false }

        if Self.describingWords.contains(lastWord) { return false }
        if Self.harmlessEndings.contains(where: joined.hasSuffix) { return false }

        if Self.secretLastWords.contains(lastWord) { return true }
        // This finds headers such as `X-Master-Key`.
        if words.first == "x", lastWord == "key" { return true }
        if Self.secretPhrases.contains(where: { joined.utf8.firstRange(of: $0.utf8) != nil }) { return true }
        return words.contains { word in
            let singular = word.last == "s" ? String(word.dropLast()) : word
            return Self.secretWordEndings.contains(where: singular.hasSuffix)
        }
    }

    /// Whether the name is secret when it has this value. The value matters only for an ambiguous name such as `key`.
    package func contains(_ name: String, withValue value: some Collection<UInt8>) -> Bool {
        guard let minLength = Self.minLengthByAmbiguousName[name] else { return contains(name) }
        if keeps(name) { return false }
        if addedNames.contains(name) || minLength == 1 { return true }
        return value.count >= minLength && value.contains { $0.isDigit || $0 != $0.asciiLowercased }
    }

    /// Whether the name is secret with at least some values.
    func mayContain(_ name: String) -> Bool { Self.minLengthByAmbiguousName[name] != nil || contains(name) }

    /// Whether a JSON string or number is secret.
    func isSecret(_ json: JSON, named name: String) -> Bool {
        // In JSON these keys usually name things, so they count only if the user added them.
        if ["key", "code", "pass"].contains(name) { return addedNames.contains(name) }
        if let text = json.string { return contains(name, withValue: text.utf8) }
        // A number such as `total_tokens` is a count.
        return contains(name) && !name.lowercased().contains("tokens")
    }

    /// Whether a key is secret because of the object that it is in. In an object named `credentials`, every key is.
    /// In one named `token`, only keys such as `id` and `value` are, since it also holds the token's type and user.
    func isSecret(key: String, inObjectNamed objectName: String) -> Bool {
        guard contains(objectName) else { return false }
        let words = Self.words(of: objectName)
        if ["id", "value", "key", "data"].contains(key) { return true }
        if addedNames.contains(words.joined()) { return true }
        return ["credentials", "secrets", "cookies", "passwords", "keys", "tokens"].contains(words.last)
    }

    /// Splits a name at punctuation, at digits, and where a capital follows a small letter. The words are in lower case.
    static func words(of name: String) -> [String] {
        func isWordByte(_ byte: UInt8) -> Bool { byte.isLetter || byte >= 0x80 }

        var words: [[UInt8]] = []
        var previous: UInt8 = 0
        for byte in name.utf8 {
            defer { previous = byte }
            guard isWordByte(byte) else { continue }

            let followsSmallLetter = previous.isLetter && previous == previous.asciiLowercased
            let isCapital = byte != byte.asciiLowercased
            if !isWordByte(previous) || (followsSmallLetter && isCapital) { words.append([]) }
            words[words.count - 1].append(byte.asciiLowercased)
        }
        return words.map(\.lossyText)
    }
}
