import StubdCore

extension StubResponse {
    /// A replay may run on any port, so a recording has this template tag where a live answer has stubd's address.
    private static let ownOriginTag: String = "{{request.baseUrl}}"

    /// Rewrites what would send the client of a replay to the upstream.
    /// - Parameter rewritesBody: Whether the upstream's URLs in the body are rewritten too.
    /// - Returns: False if a URL had to stay, because the text around it cannot be a template.
    mutating func leadBackToReplay(of call: UpstreamCall, rewritesBody: Bool) -> Bool {
        guard let links = UpstreamLinks(for: call, ownOrigin: Self.ownOriginTag) else { return true }

        var rewritten = self
        rewritten.headers = links.rewritten(headers)
        if rewritesBody, let rewriter = BodyURLRewriter(links, for: self) {
            rewritten.changeContent(rewriter.rewritten(wholeBody:))
        }
        let changesBody = rewritten.body != body

        // In a template, every header is read as one.
        guard !headers.contains(where: \.value.holdsTemplateTag) else {
            let withoutURLs = links.withRewrittenCookies(headers)
            defer { headers = withoutURLs }
            return !changesBody && withoutURLs == rewritten.headers
        }

        let fillsBody = changesBody && Self.canBeTemplate(body.content, rewrittenTo: rewritten.body.content)
        if fillsBody {
            self = rewritten
        } else {
            headers = links.rewritten(headers)
        }
        if fillsBody || headers.contains(where: \.value.holdsTemplateTag) {
            templating = Templating()
            templating?.fillsBody = fillsBody
        }
        return fillsBody == changesBody
    }

    /// The text must be UTF-8 and hold no tag of its own. A brace or a backslash before a tag would change its meaning.
    private static func canBeTemplate(_ original: [UInt8], rewrittenTo rewritten: [UInt8]) -> Bool {
        guard original.exactText?.holdsTemplateTag == false else { return false }
        return ["{", "\\"].allSatisfy { rewritten[...].firstIndex(ofBytes: ($0 + ownOriginTag).bytes) == nil }
    }

    /// Changes the bytes of the body, or those of each of its pieces. A digest that no longer fits is removed.
    mutating func changeContent(_ change: ([UInt8]) -> [UInt8]) {
        guard case .pieces(let pieces, let interval) = body else {
            self = replacingBody(with: change(body.content))
            return
        }

        let changedPieces = pieces.map { StubPiece.data(change($0.content), after: $0.delay) }
        if changedPieces != pieces { removeDigests() }
        body = .pieces(changedPieces, interval: interval)
    }
}
