import StubdCore

extension StubResponse {
    /// A replay may run on any port, so a recording has this template tag where a live answer has stubd's address.
    private static let ownOriginTag: String = "{{request.baseUrl}}"

    /// The answer as a recording has it, with what keeps a client at the replay's address.
    ///
    /// Text that already holds `{{` would be read as a template, so its URLs are left as they are.
    /// - Parameter rewritesBody: Whether the upstream's URLs in the body are rewritten too.
    func leadingBackToReplay(of call: UpstreamCall, rewritesBody: Bool) -> StubResponse {
        guard let links = UpstreamLinks(for: call, ownOrigin: Self.ownOriginTag) else { return self }
        guard !headers.contains(where: \.value.holdsTemplateTag) else { return self }

        var response = self
        response.headers = links.rewritten(headers)

        var fillsBody = false
        if rewritesBody, let rewriter = BodyURLRewriter(links, for: self),
            body.content.exactText?.holdsTemplateTag == false
        {
            response.changeContent(rewriter.rewritten(wholeBody:))
            fillsBody = response.body != body
        }

        if fillsBody || response.headers.contains(where: \.value.holdsTemplateTag) {
            response.templating = Templating()
            response.templating?.fillsBody = fillsBody
        }
        return response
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
