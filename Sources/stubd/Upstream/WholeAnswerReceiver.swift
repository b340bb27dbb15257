import StubdCore

/// Takes the answer to a call that stubd makes for itself, and not for a client.
final class WholeAnswerReceiver: UpstreamReceiver {
    private let result: Locked<Result<StubResponse, StubError>> = Locked(
        .failure(StubError(.unexpectedAnswer, "the upstream gave no whole answer")))

    /// Blocks until the answer is complete. The call must have `needsWholeAnswer`.
    static func fetch(_ call: UpstreamCall, settings: UpstreamSettings) -> Result<StubResponse, StubError> {
        let receiver = WholeAnswerReceiver()
        UpstreamExchange(call, to: receiver, since: .now, settings: settings, onAnswer: {}).run()
        return receiver.result.withLock { $0 }
    }

    var isCancelled: Bool { false }

    // Nothing is passed on of an answer that is needed whole.
    func begin(_ head: StubResponse, length: Int?) {}
    func pass(_ piece: [UInt8]) {}

    func finish(_ outcome: UpstreamOutcome) {
        switch outcome {
        case .answered(let answer): result.withLock { $0 = .success(answer) }
        case .failed(let error): result.withLock { $0 = .failure(error) }
        case .passedOn, .cancelled: break
        }
    }
}
