import StubdCore
import StubdEngine

/// Picks the secrets of an exchange whose values are worth looking for everywhere else.
extension SecretFinder {
    typealias NamedValue = (name: String, value: [UInt8])

    func memorableSecrets(in request: HTTPRequest, and answer: StubResponse, context: WorkContext) -> [NamedValue] {
        var found = secrets(inBody: request.target.bytes)
        found += secrets(inBody: request.unpackedBody(context: context), type: request.headers["Content-Type"])
        found += secrets(inBody: answer.body.content, type: answer.headers["Content-Type"])

        let inText = found.filter { !names.looksLikeWords($0.value, named: $0.name) }.flatMap(Self.values(of:))
        let inHeaders = (Array(request.headers) + Array(answer.headers)).flatMap(memorableSecrets(inHeader:_:))
        return inText + inHeaders
    }

    /// What looks like an escape may be a part of the secret, so both readings count.
    private static func values(of secret: FoundSecret) -> [NamedValue] {
        [(name: secret.name, value: secret.value), (name: secret.name, value: Array(secret.spelling))]
    }

    private func secrets(inBody body: [UInt8], type: String?) -> [FoundSecret] {
        let inFields = MediaType.essence(type).hasPrefix("multipart/") ? secrets(inMultipart: body[...]) : []
        guard let charset = BodyCharset(ofSearchable: body, type: type) else { return inFields }
        return inFields + secrets(inBody: charset.decode(body))
    }

    private func memorableSecrets(inHeader name: String, _ value: String) -> [NamedValue] {
        var found = secrets(inHeader: name, value.bytes)
        if name.lowercased().hasSuffix("cookie") {
            // Cookies also hold settings such as a time zone. A remembered value would be redacted from bodies too.
            found = found.filter(Self.isSessionCookie)
        }

        var values = found.flatMap(Self.values(of:))
        if name.lowercased().hasSuffix("authorization"), !names.keeps(name) {
            values += Self.credentials(inAuthorization: value).map { (name: name, value: $0.bytes) }
        }
        return values
    }

    /// What follows the scheme. In `Basic` that is Base64 of `user:password`, so the password counts too.
    /// See https://www.rfc-editor.org/rfc/rfc7617#section-2.
    private static func credentials(inAuthorization value: String) -> [String] {
        guard let credential = value.cut(at: " ").after?.trimmed else { return [] }
        guard let password = Base64.decode(credential)?.exactText?.cut(at: ":").after else { return [credential] }
        return [credential, password]
    }

    /// Whether a cookie is named like a session's, or has a value that looks generated.
    private static func isSessionCookie(_ cookie: FoundSecret) -> Bool {
        let name = cookie.name.lowercased()
        if ["sess", "sid", "token", "auth", "jwt"].contains(where: { name.contains($0) }) { return true }
        return cookie.value.count >= 8 && cookie.value.contains(where: \.isDigit)
    }
}
