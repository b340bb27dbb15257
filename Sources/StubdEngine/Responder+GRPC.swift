import StubdCore

/// gRPC calls that a rule answers before the client has ended its side.
extension Responder {
    /// The call with as much of its body as its rule waits for. Nil if no rule answers it early, or it is no gRPC call.
    ///
    /// The rest of the body is left out even if it has arrived. So the rule, the journal and the judge see the same
    /// request, however fast the client sends.
    package func partAnsweredEarly(of call: HTTPRequest) -> HTTPRequest? {
        guard call.isGRPC else { return nil }

        var part = call
        part.body = []
        if answerPoint(of: part) == .headers { return part }

        guard let end = GRPCFraming.endOfFirstMessage(in: call.body[...]) else { return nil }
        part.body = Array(call.body[..<end])
        return answerPoint(of: part) == nil ? nil : part
    }

    package func hasRule(for request: HTTPRequest) -> Bool { rules.selection(for: rules.view(of: request)).rule != nil }

    private func answerPoint(of call: HTTPRequest) -> StubGRPCAnswerPoint? {
        guard let rule = rules.selection(for: rules.view(of: call)).rule else { return nil }
        return rules.nextResponse(of: rule).answerPoint
    }
}
