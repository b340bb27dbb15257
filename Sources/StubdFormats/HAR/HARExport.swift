import StubdCore
import StubdEngine

/// Writes a journal as HAR 1.2 (http://www.softwareishard.com/blog/har-12-spec/).
///
/// What only stubd knows goes in keys that start with an underscore, which the format keeps for extensions.
package enum HARExport {
    /// Writes a body that had `size` bytes on the wire.
    private typealias WriteBody = (_ body: [UInt8], _ size: Int, _ headers: StubHeaders, _ isRequest: Bool) -> JSON

    /// How many bytes of bodies an export holds. The journal keeps a fixture once, but an export repeats it
    /// for each request. The newest entries keep their bodies.
    private static let maxBodyBytes: Int = 32 << 20
    /// The format's value for a size that is not known.
    private static let unknownSize: JSON = .int(-1)

    /// - Parameter start: When the journal's sandbox began, in milliseconds since 1970.
    package static func json(of entries: [StubJournalEntry], start: Int, context: WorkContext) -> JSON {
        var bytesLeft = maxBodyBytes
        let newestFirst: [JSON] = entries.reversed().map { entry in
            json(of: entry, start: start) { body, size, headers, isRequest in
                content(
                    body, size: size, headers: headers, isRequest: isRequest, bytesLeft: &bytesLeft, context: context)
            }
        }
        return .object([
            "log": .object([
                "version": .string("1.2"),
                "creator": .object(["name": .string("stubd"), "version": .string(stubdVersion)]),
                "entries": .array(newestFirst.reversed()),
            ])
        ])
    }

    private static func json(of entry: StubJournalEntry, start: Int, writeBody: WriteBody) -> JSON {
        let wait = JSON.int(entry.sentAnswer?.delay.inMilliseconds ?? 0)
        return .object([
            "startedDateTime": .string(isoTime(milliseconds: start + entry.time.inMilliseconds)),
            "time": wait,
            "request": request(of: entry, writeBody: writeBody),
            "response": response(of: entry, writeBody: writeBody),
            "cache": .object([:]),
            "timings": .object(["send": .int(0), "wait": wait, "receive": .int(0)]),
            "connection": .string(String(entry.connection)),
            "_rule": entry.rule.map(JSON.string),
            "_failure": entry.failure.map { .string($0.name) },
            "_miss": entry.miss.map { .string($0.reason) },
        ])
    }

    private static func request(of entry: StubJournalEntry, writeBody: WriteBody) -> JSON {
        let query = PercentEncoding.pairs(in: entry.request.query.bytes).map { ($0.name.lossyText, $0.value.lossyText) }
        let cookieTexts = entry.headers.values(of: "Cookie").flatMap { $0.split(separator: ";").map(String.init) }
        var postData: JSON?
        if entry.bodySize != 0 {
            postData = writeBody(entry.body, entry.bodySize, entry.headers, true)
        }

        return .object([
            "method": .string(entry.method),
            "url": .string(entry.request.origin() + entry.target),
            "httpVersion": .string(entry.isHTTP2 ? "HTTP/2.0" : "HTTP/1.1"),
            "cookies": cookies(cookieTexts),
            "headers": nameValueList(entry.headers.map { $0 }),
            "queryString": nameValueList(query),
            "postData": postData,
            "headersSize": unknownSize,
            "bodySize": .int(entry.bodySize),
        ])
    }

    private static func response(of entry: StubJournalEntry, writeBody: WriteBody) -> JSON {
        let headers: StubHeaders = entry.sentAnswer?.headers ?? [:]
        let answerWithBody = entry.method == "HEAD" ? nil : entry.sentAnswer
        let size = answerWithBody?.size ?? 0

        return .object([
            "status": .int(entry.status ?? 0),
            "statusText": .string(""),
            "httpVersion": .string(entry.isHTTP2 ? "HTTP/2.0" : "HTTP/1.1"),
            "cookies": cookies(headers.values(of: "Set-Cookie").map { $0.cut(at: ";").before }),
            "headers": nameValueList(headers.map { $0 }),
            "content": writeBody(answerWithBody?.body ?? [], size, headers, false),
            "redirectURL": .string(headers["Location"] ?? ""),
            "headersSize": unknownSize,
            "bodySize": .int(size),
        ])
    }

    /// A request's `postData` or a response's `content`, which the format has decompressed. It gives only the latter a
    /// size and an encoding.
    private static func content(
        _ sent: [UInt8], size sentSize: Int, headers: StubHeaders, isRequest: Bool, bytesLeft: inout Int,
        context: WorkContext
    ) -> JSON {
        let isWhole = sent.count == sentSize
        let unpacked = headers["Content-Encoding"].flatMap {
            context.unpack(sent, encoding: $0, sizeLimit: max(0, bytesLeft))
        }
        let body = unpacked ?? sent
        let size = isWhole ? body.count : sentSize
        let type = headers["Content-Type"]
        bytesLeft -= body.count

        var text: String?
        var encoding: String?
        var comment: String?
        if !isWhole || (bytesLeft < 0 && size > 0) {
            // A body that was not kept whole is left out, because a reader would treat its start as the whole body.
            text = isRequest ? "" : nil
            comment = "this body was too large to keep"
        } else if let exactText = body.exactText, isSameAsText(body, type: type) {
            text = exactText
        } else {
            text = Base64.encode(body)
            encoding = "base64"
        }

        let encodingKey = isRequest ? "_encoding" : "encoding"
        return .object([
            "size": isRequest ? nil : .int(size),
            "compression": isRequest || unpacked == nil ? nil : .int(size - sentSize),
            "mimeType": .string(type ?? ""),
            "text": text.map(JSON.string),
            encodingKey: encoding.map(JSON.string),
            "comment": comment.map(JSON.string),
        ])
    }

    /// A reader takes a saved text for decoded, and so would lose the bytes of one that declares another charset.
    private static func isSameAsText(_ body: [UInt8], type: String?) -> Bool {
        let charset = MediaType.parameter("charset", in: type ?? "")?.lowercased() ?? "utf-8"
        return charset == "utf-8" || body.allSatisfy { $0 > 0 && $0.isASCIIByte }
    }

    /// - Parameter texts: Each is `name=value`.
    private static func cookies(_ texts: [String]) -> JSON {
        let pairs = texts.map { $0.trimmed.cut(at: "=") }
        return nameValueList(pairs.map { ($0.before, $0.after ?? "") })
    }

    private static func nameValueList(_ pairs: [(String, String)]) -> JSON {
        .array(pairs.map { name, value in .object(["name": .string(name), "value": .string(value)]) })
    }
}
