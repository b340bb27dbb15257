import StubdCore

/// The few frames of HTTP/2 that stubd writes without nghttp2: broken ones, and the portable transport's refusal.
///
/// See https://www.rfc-editor.org/rfc/rfc9113#section-4.1.
package enum HTTP2Frame {
    package enum Kind: UInt8 {
        case data = 0
        case headers = 1
        case settings = 4
        case goAway = 7
    }

    /// The error codes that stubd sends (RFC 9113, section 7).
    package enum ErrorCode: UInt32 {
        case noError = 0
        case internalError = 2
        case refusedStream = 7
        case enhanceYourCalm = 11
        case http11Required = 13
    }

    package static func bytes(_ kind: Kind, stream: Int32, payload: [UInt8]) -> [UInt8] {
        let noFlags: UInt8 = 0
        let length = [UInt8](bigEndian: payload.count, size: 3)
        return length + [kind.rawValue, noFlags] + [UInt8](bigEndian: Int(stream), size: 4) + payload
    }

    /// A server's preface, and then a GOAWAY that accepts no stream. Clients show its reason to their users.
    package static func refusal(because reason: String) -> [UInt8] {
        let lastStream = [UInt8](bigEndian: 0, size: 4)
        let code = [UInt8](bigEndian: Int(ErrorCode.http11Required.rawValue), size: 4)
        return bytes(.settings, stream: 0, payload: [])
            + bytes(.goAway, stream: 0, payload: lastStream + code + reason.utf8)
    }
}
