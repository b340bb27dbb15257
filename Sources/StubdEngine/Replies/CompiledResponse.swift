import StubdCore

/// One response of a rule, ready to make replies. A response is the rule's description, and a reply is what one request
/// gets. As much as possible is built in advance, and only templates, random delays and ranges are worked out for each
/// request.
final class CompiledResponse: Sendable {
    /// The largest answer that a failure is quick to rewrite.
    private static let largestQuickAnswer: Int = 64 << 10

    /// The reply with no template filled in and no random delay.
    let staticReply: Reply
    /// What the journal keeps of `staticReply`.
    let staticRuleAnswer: StubJournalEntry.RuleAnswer
    let hasTemplate: Bool
    /// When it answers a gRPC call. Nil if it waits for the end of the request.
    let answerPoint: StubGRPCAnswerPoint?
    private let servesRanges: Bool
    private let randomDelay: StubResponse.RandomDelay?
    /// Empty, or one template. A template is large and few responses have one, so in an array it takes no room in the rest.
    private let templates: [ResponseTemplate]

    init(_ response: StubResponse, paths: [StubText], context: WorkContext) throws(StubError) {
        var reply = Reply(response)
        // Such a reply is the same for every request, so a transport may cache it.
        if reply.isSimple, response.templating == nil, response.randomDelay == nil {
            reply.cacheKey = ReplyCacheKey()
        }

        let template = try ResponseTemplate(response, paths: paths, context: context)
        if case .webSocket(let socket) = response.body, !socket.replies.isEmpty {
            reply.webSocket?.replies = try MessageReplies(socket.replies, template: template, context: context)
        }

        staticReply = reply
        staticRuleAnswer = reply.ruleAnswer
        answerPoint = if case .grpc(let call) = response.body { call.answerPoint } else { nil }
        templates = template.map { [$0] } ?? []
        hasTemplate = !templates.isEmpty
        servesRanges = response.servesRanges
        randomDelay = response.randomDelay
    }

    /// Whether making its reply is quick, whatever failure the request meets.
    var isAlwaysQuick: Bool { !hasTemplate && staticRuleAnswer.size <= Self.largestQuickAnswer }

    /// The reply to one request. `now` and `random` are evaluated only for a response that needs them.
    func reply(to view: RequestView, now: () -> Int, random: @autoclosure () -> SeededRandom) throws(StubError) -> Reply
    {
        if !hasTemplate, randomDelay == nil {
            guard servesRanges, view.request.headers["Range"] != nil else { return staticReply }
            return staticReply.partialReply(for: view.request) ?? staticReply
        }

        var random = random()
        let extraDelay = randomDelay?.draw(from: &random) ?? .zero

        guard let template = templates.first else {
            var reply = staticReply
            reply.delay += extraDelay
            guard servesRanges else { return reply }
            return reply.partialReply(for: view.request) ?? reply
        }

        var reply = Reply(try template.render(for: view, now: now(), random: random))
        reply.delay += extraDelay
        reply.isSharedWithRule = false
        if let replies = staticReply.webSocket?.replies { reply.webSocket?.replies = replies }
        return reply
    }
}

extension StubResponse.RandomDelay {
    /// The limit of a log-normal delay that sets none of its own.
    private static let oneDay: Duration = .seconds(86_400)

    fileprivate func draw(from random: inout SeededRandom) -> Duration {
        switch self {
        case .uniform(let shortest, let longest):
            return shortest + (longest - shortest) * random.fraction()
        case .logNormal(let median, let sigma, let longest):
            let seconds = median.inSeconds * random.logNormalFactor(sigma: sigma)
            let limit = longest ?? Self.oneDay
            return .seconds(min(seconds, limit.inSeconds))
        }
    }
}
