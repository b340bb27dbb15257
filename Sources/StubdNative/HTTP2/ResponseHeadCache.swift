import StubdCore
import StubdEngine
import StubdHTTP1
import StubdServer

/// Makes the fields with which a reply starts in HTTP/2, and keeps those of rules' replies while their date holds.
///
/// It is `@unchecked Sendable` because only the thread of HTTP/2 uses it.
final class ResponseHeadCache: @unchecked Sendable {
    private var second: Int = 0
    private var date: String = ""
    /// An entry holds on to its key, so that the key's address is not reused for another.
    private var entries: [ObjectIdentifier: (key: ReplyCacheKey, fields: HTTP2Fields)] = [:]

    func fields(of reply: Reply, omitsBody: Bool = false) -> HTTP2Fields {
        let now = WallClock.seconds
        if now != second {
            second = now
            date = httpTime(seconds: now)
            entries = [:]
        }

        guard let key = reply.cacheKey, !omitsBody else { return makeFields(of: reply, omitsBody: omitsBody) }
        if let entry = entries[ObjectIdentifier(key)] { return entry.fields }

        let fields = makeFields(of: reply, omitsBody: omitsBody)
        entries[ObjectIdentifier(key)] = (key, fields)
        return fields
    }

    private func makeFields(of reply: Reply, omitsBody: Bool) -> HTTP2Fields {
        let framing = ResponseFraming(of: reply, options: SendOptions(omitsBody: omitsBody, closesConnection: false))
        var own = framing.headers.filling(from: ["Date": date])
        // What HTTP/1.1 would send in chunks states no length. A client that has a stated length in full may not wait
        // for the trailers.
        let isOpenEnded = own["Transfer-Encoding"] != nil || reply.isGRPC || !reply.trailers.isEmpty
        let statesLength = framing.isSizeKnown && !isOpenEnded && reply.status != 204
        own["Content-Length"] = statesLength ? String(framing.size) : nil
        for name in StubHeaders.namesForbiddenInHTTP2 { own[name] = nil }

        let status: StubHeaders = [":status": String(reply.status)]
        return HTTP2Fields(status.filling(from: own))
    }
}
