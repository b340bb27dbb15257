/// Which requests to return, and how long to wait for them.
package struct JournalQuery: Sendable {
    package static let longestWait: Duration = .seconds(3600)

    package var request: StubMatcher?
    /// Only requests with a higher number.
    package var after: Int
    /// Only requests that this gate holds now. They come with their whole bodies.
    package var heldAt: String?
    /// Only requests whose client gave up.
    package var clientLeft: Bool
    /// Whether each entry comes with the body of its rule's answer.
    package var withAnswers: Bool
    /// The answer comes as soon as this many match, or else after `timeout`.
    package var count: Int
    package var timeout: Duration

    package init(
        request: StubMatcher? = nil, after: Int = 0, heldAt: String? = nil, clientLeft: Bool = false,
        withAnswers: Bool = false, count: Int = 1,
        timeout: Duration = .zero
    ) {
        self.request = request
        self.after = after
        self.heldAt = heldAt
        self.clientLeft = clientLeft
        self.withAnswers = withAnswers
        self.count = count
        self.timeout = min(max(timeout, .zero), Self.longestWait)
    }

    package func encoded() throws(StubError) -> JSON {
        .object([
            "request": try request?.encoded(), "after": .int(after), "heldAt": heldAt.map(JSON.string),
            "clientLeft": .bool(clientLeft), "withAnswers": .bool(withAnswers), "count": .int(count),
            "timeout": .string(timeout.text),
        ])
    }
}

extension RuleDecoder {
    package func journalQuery(_ json: JSON) -> JournalQuery? {
        reader.fields(
            json, "the body", keys: ["request", "after", "heldAt", "clientLeft", "withAnswers", "count", "timeout"]
        ).map {
            fields in
            JournalQuery(
                request: fields["request"].flatMap { matcher($0) },
                after: reader.int(fields["after"], "\"after\"", in: 0 ... .max) ?? 0,
                heldAt: reader.string(fields["heldAt"], "\"heldAt\""),
                clientLeft: reader.bool(fields["clientLeft"], "\"clientLeft\"") ?? false,
                withAnswers: reader.bool(fields["withAnswers"], "\"withAnswers\"") ?? false,
                count: reader.int(fields["count"], "\"count\"", in: 1 ... .max) ?? 1,
                timeout: reader.duration(fields["timeout"], "\"timeout\"") ?? .zero)
        }
    }
}
