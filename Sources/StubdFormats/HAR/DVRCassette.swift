import StubdCore
import StubdEngine

/// Gives a cassette of DVR (https://github.com/venmo/DVR) the form of a HAR, which has the same content.
enum DVRCassette {
    /// Each entry has the offset of its interaction, so that messages name the cassette's own lines.
    static func har(of cassette: JSON) -> JSON {
        let entries = cassette["interactions"]?.items?.map { JSON(entry(of: $0).value, offset: $0.offset) }
        return .object(["log": .object(["entries": entries.map(JSON.array)])])
    }

    private static func entry(of interaction: JSON) -> JSON {
        let request = interaction["request"]
        let response = interaction["response"]
        // The time is in seconds since 1970.
        let milliseconds = interaction["recorded_at"]?.double.flatMap { Int(exactly: ($0 * 1000).rounded()) }

        return .object([
            "startedDateTime": milliseconds.map { .string(isoTime(milliseconds: $0)) },
            "request": .object([
                "method": request?["method"] ?? .string("GET"), "url": request?["url"], "headers": headers(of: request),
                "postData": content(of: request),
            ]),
            "response": .object([
                "status": response?["status"], "headers": headers(of: response), "content": content(of: response),
            ]),
        ])
    }

    private static func headers(of message: JSON?) -> JSON {
        .array((message?["headers"]?.members ?? []).map { .object(["name": .string($0.key), "value": $0.value]) })
    }

    /// DVR saves a body by its `Content-Type`, spelt just so: JSON as a value, text as a string, and the rest in Base64.
    private static func content(of message: JSON?) -> JSON? {
        guard let body = message?["body"] else { return nil }

        let type = message?["headers"]?["Content-Type"]?.string ?? ""
        guard let text = body.string, !type.hasPrefix(MediaType.json) else {
            return .object(["text": .string(body.text)])
        }
        let isBase64 = !type.hasPrefix("text/") && Base64.decode(text) != nil
        return .object(["text": body, "encoding": isBase64 ? .string("base64") : nil])
    }
}
