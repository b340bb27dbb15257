import StubdCore

/// One thread serves every sandbox, so it may only do work that is sure to be short. This decides what is.
extension Responder {
    /// The largest request body that is quick to parse and to search.
    private static let largestQuickRequest: Int = 16 << 10

    /// Does the same as `answer`, if that is sure to be quick. Otherwise it returns nil and changes nothing.
    ///
    /// A miss is never quick, because its report compares the request with every rule.
    package mutating func answerIfQuick(
        _ request: HTTPRequest, connection: Int, at time: Duration, _ inspectEntry: (StubJournalEntry) -> Void
    ) -> Answer? {
        guard Self.isQuickToRead(request) else { return nil }
        if injector != nil, injector?.mayBeSlow == true { return nil }

        let view = view(of: request)
        view.allowsSlowWork = false
        let selection = rules.selection(for: view)
        guard !view.hasSkippedSlowWork, let rule = selection.rule, isQuickToAnswer(with: rule) else { return nil }

        return answer(view, selection: selection, connection: connection, at: time, inspectEntry)
    }

    private static func isQuickToRead(_ request: HTTPRequest) -> Bool {
        // A gRPC call is looked up several times, to see whether a rule answers it early.
        if request.isGRPC { return false }
        if request.body.isEmpty { return true }
        // A small compressed body can unpack to a large one.
        return request.body.count <= largestQuickRequest && request.headers["Content-Encoding"] == nil
    }

    private func isQuickToAnswer(with rule: CompiledRule) -> Bool {
        if rule.isAlwaysQuickToAnswer { return true }

        let response = rules.nextResponse(of: rule)
        if response.isAlwaysQuick { return true }
        if response.hasTemplate { return false }
        return injector == nil && response.staticReply.failure == nil && response.staticReply.gate == nil
    }
}
