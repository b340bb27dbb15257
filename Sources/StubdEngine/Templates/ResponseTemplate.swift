import StubdCore

/// A response whose status, headers and body are filled in for each request.
struct ResponseTemplate: Sendable {
    private static let validStatuses: ClosedRange<Int> = 200...999

    private let source: StubResponse
    private let templating: StubResponse.Templating
    private let pathParameters: PathParameters
    /// The values that the rule gives its templates.
    private let parameters: JSON?
    private let context: WorkContext
    /// Each text of the response that has a template tag, in order, with its compiled form. If the name of the body's
    /// file is itself a template, the file's content is not here, and is compiled for each request that chooses the
    /// file.
    private var templates: [(text: [UInt8], template: Template)] = []

    // MARK: Compiling

    /// Nil for a response that does not ask for templating.
    init?(_ response: StubResponse, paths: [StubText], context: WorkContext) throws(StubError) {
        guard let templating = response.templating else { return nil }

        source = response
        self.context = context
        self.templating = templating
        pathParameters = try PathParameters(of: paths, context: context)
        parameters = try templating.parameters.map(JSON.init(ofRule:))

        for header in response.headers {
            try compile(header.value.bytes)
        }
        if let status = templating.status {
            try compile(status.bytes)
        }
        if case .files(let path, _) = response.body {
            try compile(path.bytes)
        }
        if templating.fillsBody {
            try compile(body: response.body)
        }
    }

    /// The mistakes in a response's templates, each reported once.
    static func findings(in response: StubResponse, paths: [StubText], context: WorkContext) -> [SyntaxChecks.Finding] {
        let compiled: ResponseTemplate?
        do {
            compiled = try ResponseTemplate(response, paths: paths, context: context)
        } catch {
            return [(message: "bad template: \(error)", isWarning: false)]
        }
        guard let compiled else { return [] }

        let parameterNames = paths.flatMap(\.parameterNames)
        var seenMessages: Set<String> = []
        return compiled.templates
            .flatMap { $0.template.unknownNames(pathParameters: parameterNames) }
            .filter { seenMessages.insert($0.message).inserted }
            .map { (message: "in the template, \($0.message)", isWarning: $0.isWarning) }
    }

    private mutating func compile(body: StubResponse.Body) throws(StubError) {
        switch body {
        case .json(let text):
            let isValidJSON = (try? context.parseJSON(text)) != nil
            try compile(text, isInlineJSON: isValidJSON)
        case .text, .file:
            try compile(body.content)
        case .pieces(let pieces, _):
            for piece in pieces {
                try compile(piece.content)
            }
        case .events(let events, _):
            for event in events {
                for case let text? in [event.data, event.name, event.id] {
                    try compile(text.bytes)
                }
            }
        case .webSocket(let socket):
            for message in socket.onOpen + socket.replies.flatMap(\.messages) {
                if case .text(let text) = message.content { try compile(body: .text(utf8: text)) }
                if case .json(let text) = message.content { try compile(body: .json(utf8: text)) }
            }
        case .empty, .bytes, .files, .largeFile, .grpc, .unavailable:
            break
        }
    }

    /// Adds a text to `templates` if it has a template tag.
    private mutating func compile(_ text: [UInt8], isInlineJSON: Bool = false) throws(StubError) {
        guard let source = text.exactText, source.holdsTemplateTag else { return }
        let template = try Template(source, isInlineJSON: isInlineJSON, context: context)
        templates.append((text, template))
    }

    private func template(for text: [UInt8]) throws(StubError) -> Template {
        if let compiled = templates.first(where: { $0.text == text }) {
            return compiled.template
        }
        guard let source = text.exactText, source.holdsTemplateTag else { return Template(plain: text) }
        return try Template(source, context: context)
    }

    // MARK: Rendering

    /// The response for one request.
    /// - Parameter now: The milliseconds since 1970.
    func render(for view: RequestView, now: Int, random: SeededRandom) throws(StubError) -> StubResponse {
        let run = makeRun(for: view, now: now, random: random)

        var response = source
        response.headers = try renderHeaders(in: run)
        if let status = templating.status {
            response.status = try render(status: status, in: run)
        }
        if case .files(let path, let contents) = source.body {
            response.body = try chooseFixture(at: path, among: contents, in: run)
        }

        response.headers = response.completedHeaders
        if templating.fillsBody {
            response.body = try render(body: response.body, contentType: response.headers["Content-Type"], in: run)
        }
        return response
    }

    /// The messages of one of a WebSocket's replies. `view` has the client's message as its body.
    func render(_ messages: [StubMessage], for view: RequestView, now: Int, random: SeededRandom) throws(StubError)
        -> [StubMessage]
    {
        guard templating.fillsBody else { return messages }
        return try render(messages, in: makeRun(for: view, now: now, random: random))
    }

    private func makeRun(for view: RequestView, now: Int, random: SeededRandom) -> TemplateRun {
        let jsonParser = TemplateJSONParser(
            context: context, bodyText: { view.bodyText }, bodyJSON: { try? view.json.get() })
        return TemplateRun(
            request: .request(view, parameters: pathParameters), parameters: parameters, now: now, random: random,
            context: context, jsonParser: jsonParser)
    }

    private func render(_ messages: [StubMessage], in run: TemplateRun) throws(StubError) -> [StubMessage] {
        try messages.map { (message) throws(StubError) in
            let body: StubResponse.Body
            switch message.content {
            case .text(let text): body = .text(utf8: text)
            case .json(let text): body = .json(utf8: text)
            case .binary, .ping, .close, .failure: return message
            }

            var rendered = message
            let content = try render(body: body, contentType: body.contentType, in: run).content
            // A client fails its socket on a text message that is not UTF-8.
            rendered.content = .text(utf8: content.lossyText.bytes)
            return rendered
        }
    }

    private func renderHeaders(in run: TemplateRun) throws(StubError) -> StubHeaders {
        var headers: StubHeaders = [:]
        for (name, value) in source.headers {
            let rendered = try render(value.bytes, in: run)
            // Without this encoding, a line break that came from the request would start a new header.
            headers.append(name, PercentEncoding.encode(rendered, keeping: \.fitsInHeader))
        }

        guard headers.byteCount <= StubHeaders.largestHead else {
            throw StubError(.invalidInput, "its headers take more than \(StubHeaders.largestHead) bytes; shorten them")
        }
        return headers
    }

    private func render(status: String, in run: TemplateRun) throws(StubError) -> Int {
        let text = try render(status.bytes, in: run).lossyText.trimmed
        guard let number = Int(text), Self.validStatuses.contains(number) else {
            throw StubError(.invalidInput, "its status comes to \(text.quoted), not a number from 200 to 999")
        }
        return number
    }

    private func chooseFixture(at path: String, among contents: [String: [UInt8]], in run: TemplateRun)
        throws(StubError) -> StubResponse.Body
    {
        let name = try render(path.bytes, in: run).lossyText
        guard let content = contents[name] else {
            throw StubError(.invalidInput, "it names the fixture \(name.quoted), which is not there; add it")
        }
        return .file(path: name, content: content)
    }

    private func render(body: StubResponse.Body, contentType: String?, in run: TemplateRun) throws(StubError)
        -> StubResponse.Body
    {
        func escaping(for text: [UInt8]) -> TemplateRun.Escaping {
            templating.escaping ?? Self.defaultEscaping(for: text, contentType: contentType)
        }

        switch body {
        case .json, .text, .file:
            return .bytes(try render(body.content, in: run, escaping: escaping(for: body.content)))

        case .pieces(let pieces, let interval):
            // The pieces are rendered as one text, since a JSON string may start in one piece and end in the next.
            let pieceTemplates = try pieces.map(\.content).map(template(for:))
            let texts = try run.render(inTurn: pieceTemplates, escaping: escaping(for: body.content))
            return .pieces(
                zip(texts, pieces).map { text, piece in .data(text, after: piece.delay) }, interval: interval)

        case .events(var events, let interval):
            for index in events.indices {
                for field in [\StubEvent.name, \.id, \.data] {
                    guard let text = events[index][keyPath: field]?.bytes else { continue }
                    events[index][keyPath: field] = try render(text, in: run, escaping: escaping(for: text)).lossyText
                }
            }
            return .events(events, interval: interval)

        case .webSocket(var socket):
            socket.onOpen = try render(socket.onOpen, in: run)
            return .webSocket(socket)

        case .empty, .bytes, .files, .largeFile, .grpc, .unavailable:
            return body
        }
    }

    private func render(_ text: [UInt8], in run: TemplateRun, escaping: TemplateRun.Escaping = .none) throws(StubError)
        -> [UInt8]
    {
        try run.render(template(for: text), escaping: escaping)
    }

    /// How values are escaped if the rule does not say: by the content type, or else by how the text starts.
    private static func defaultEscaping(for text: [UInt8], contentType: String?) -> TemplateRun.Escaping {
        let mediaType = MediaType.essence(contentType)
        if mediaType.hasSuffix("json") { return .json }
        if mediaType.hasSuffix("html") || mediaType.hasSuffix("xml") { return .html }

        let start = Array(text.lazy.filter { !$0.isBlank }.prefix(2)).lossyText
        let looksLikeJSON = ["{\"", "[\"", "[{"].contains(start)
        return looksLikeJSON ? .json : .none
    }
}
