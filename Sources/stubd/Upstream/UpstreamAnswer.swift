import StubdCore
import StubdEngine
import StubdRecording

/// An upstream's answer while its body comes in. It passes the body on, and keeps a copy for the journal and a recording.
final class UpstreamAnswer {
    /// Whether the body is passed on as it comes. Otherwise the receiver gets the whole answer at the end.
    let isLive: Bool
    /// The status and the headers, as the upstream sent them.
    private let head: StubResponse
    private let call: UpstreamCall
    private let receiver: any UpstreamReceiver
    private let settings: UpstreamSettings
    private let links: UpstreamLinks?
    private let start: ContinuousClock.Instant = .now
    private let copyLimit: Int
    private var rewriter: BodyURLRewriter?
    /// The body as the upstream sent it. Nil once it is past `copyLimit`.
    private var copy: [UInt8]? = []
    private var size: Int = 0
    /// Set while a stream is being recorded.
    private var streamCapture: StreamCapture?

    /// - Parameter length: The size of the body, if the upstream has stated it.
    init(
        head: StubResponse, length: Int?, to call: UpstreamCall, for receiver: any UpstreamReceiver,
        settings: UpstreamSettings
    ) {
        self.head = head
        self.call = call
        self.receiver = receiver
        self.settings = settings
        links = UpstreamLinks(for: call)

        let hasBody = call.request.method != "HEAD" && StubResponse.allowsBody(head.status) && length != 0
        let mustUnpack = settings.rewritesURLs && links != nil && head.contentEncoding != nil
        isLive = hasBody && !call.needsWholeAnswer && !mustUnpack
        if settings.observer != nil, hasBody, length == nil {
            streamCapture = StreamCapture(of: head)
        }
        let needsWholeCopy = !isLive || settings.observer != nil
        copyLimit = needsWholeCopy ? settings.limits.bodyBytes : Journal.largestKeptBody

        if isLive { beginPassingOn(length: length) }
    }

    var isEventStream: Bool { MediaType.essence(head.headers["Content-Type"]) == MediaType.events }

    private func beginPassingOn(length: Int?) {
        var sentHead = withOwnAddress(head)
        rewriter = bodyRewriter(for: head)
        if rewriter != nil { sentHead.removeDigests() }
        receiver.begin(sentHead, length: rewriter == nil ? length : nil)
    }

    /// Takes the next piece of the body. Returns false if the whole body is needed, and has become too large.
    func append(_ piece: [UInt8]) -> Bool {
        size += piece.count
        if size > copyLimit { copy = nil }
        copy? += piece

        streamCapture?.append(piece, at: .now - start)

        guard isLive else { return copy != nil }
        receiver.pass(rewriter?.rewrite(piece, isLast: false) ?? piece)
        return true
    }

    /// Call it if the client has left. What has come of a stream is still recorded, since it might never have ended.
    func abandon() {
        guard let observer = settings.observer else { return }
        guard let stream = streamCapture?.answer(withHead: head) else {
            return settings.warn(
                "the answer to \(call.requestName) is not recorded, since its client left before the end")
        }

        if streamCapture?.isFull == true {
            settings.warn("the answer to \(call.requestName) is recorded up to \(StreamCapture.mostBytes) bytes")
        }
        observer(call, .success(stream))
    }

    /// Call it when the whole body has come.
    func finish() -> UpstreamOutcome {
        let whole = copy.map { content in
            var whole = head
            if !content.isEmpty { whole.body = .bytes(content) }
            return whole.unpacked(context: settings.context, sizeLimit: copyLimit)
        }
        record(whole)
        if let whole { warnOfUpstreamURL(in: whole) }

        let sent = whole.map { withOwnAddress(withOwnURLs($0)) }
        if !isLive, let sent { return .answered(sent) }

        if let rest = rewriter?.rewrite([], isLast: true) { receiver.pass(rest) }
        return .passedOn(size: size, copy: sent)
    }

    // MARK: Recording

    /// A stream that was too large for its timing to be kept is recorded as any other body.
    private func record(_ whole: StubResponse?) {
        guard let observer = settings.observer else { return }

        streamCapture?.end(at: .now - start)
        let stream = streamCapture?.isFull == false ? streamCapture?.answer(withHead: head) : nil
        guard let answer = stream ?? whole else {
            let advice = "its body has more than \(copyLimit) bytes; raise limits.bodyBytes"
            return observer(call, .failure(StubError(.unexpectedAnswer, advice)))
        }
        observer(call, .success(answer))
    }

    // MARK: The upstream's address

    private func withOwnAddress(_ answer: StubResponse) -> StubResponse {
        var answer = answer
        answer.headers = links?.rewritten(answer.headers) ?? answer.headers
        return answer
    }

    private func withOwnURLs(_ answer: StubResponse) -> StubResponse {
        guard let rewriter = bodyRewriter(for: answer) else { return answer }
        return answer.replacingBody(with: rewriter.rewritten(wholeBody: answer.body.content))
    }

    private func bodyRewriter(for answer: StubResponse) -> BodyURLRewriter? {
        guard settings.rewritesURLs, let links else { return nil }
        return BodyURLRewriter(links, for: answer)
    }

    private func warnOfUpstreamURL(in answer: StubResponse) {
        guard !settings.rewritesURLs, !settings.hasWarnedOfURL.withLock({ $0 }) else { return }
        guard let links, let rewriter = BodyURLRewriter(links, for: answer) else { return }

        let content = answer.body.content
        guard rewriter.rewritten(wholeBody: content) != content else { return }
        settings.hasWarnedOfURL.withLock { $0 = true }
        settings.warn(
            "the answer to \(call.requestName) holds a URL of the upstream, so a client that follows it leaves stubd; "
                + "pass --rewrite-urls to keep it here")
    }
}
