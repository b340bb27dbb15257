import StubdCore

/// One request to an upstream: it sends it, watches the time, and says what went wrong. `UpstreamAnswer` handles the
/// answer.
final class UpstreamExchange: CurlTransfer.Reader {
    private let call: UpstreamCall
    private let receiver: any UpstreamReceiver
    private let settings: UpstreamSettings
    private var onAnswer: (() -> Void)?
    /// Nil until the head has come.
    private var answer: UpstreamAnswer?
    /// Nil while there is no limit on the wait.
    private var deadline: ContinuousClock.Instant?
    /// Why the transfer must stop, if that is the upstream's fault.
    private var problem: StubError?

    /// - Parameter onAnswer: Called once, when the body begins to be passed on, or else at the end.
    init(
        _ call: UpstreamCall, to receiver: any UpstreamReceiver, since start: ContinuousClock.Instant,
        settings: UpstreamSettings, onAnswer: @escaping () -> Void
    ) {
        self.call = call
        self.receiver = receiver
        self.settings = settings
        self.onAnswer = onAnswer
        deadline = start + settings.limits.upstreamTimeout
    }

    /// Blocks until the exchange has ended.
    func run() {
        let outcome = transfer()
        onAnswer.take()?()
        receiver.finish(outcome)
    }

    private func transfer() -> UpstreamOutcome {
        let isLoop = call.request.headers.values(of: "Via").contains { $0.contains(settings.via) }
        guard !isLoop else { return .failed(error("leads back to this stubd; name the real service")) }

        let wantsPlainBody = call.needsWholeAnswer || settings.observer != nil || settings.rewritesURLs
        let headers = UpstreamHeaders.lines(of: call.request, via: settings.via, wantsPlainBody: wantsPlainBody)
        do {
            try CurlTransfer(reader: self).perform(call, headers: headers, caFile: settings.caFile)
        } catch {
            return outcome(after: error)
        }
        return answer?.finish() ?? .failed(error("gave no answer; check that it speaks HTTP"))
    }

    // MARK: Reading

    func wantsMore() -> Bool {
        if problem == nil, let deadline, ContinuousClock.now > deadline {
            let fault = answer?.isLive == true ? "fell silent for" : "did not answer within"
            problem = error(
                "\(fault) \(settings.limits.upstreamTimeout.text); raise --upstream-timeout", kind: .unreachable)
        }
        return problem == nil && !receiver.isCancelled
    }

    func read(head bytes: [UInt8]) {
        guard let (head, length) = UpstreamHeaders.answer(inHead: bytes, to: call.request) else {
            problem = error(
                "sent a head that cannot be passed on; it must be sound, and under \(StubHeaders.largestHead) bytes")
            return
        }

        answer = UpstreamAnswer(head: head, length: length, to: call, for: receiver, settings: settings)
        if answer?.isLive == true { onAnswer.take()?() }
        extendDeadline()
    }

    func read(body piece: [UInt8]) {
        if answer?.append(piece) == false {
            problem = error("sent more than \(settings.limits.bodyBytes) bytes; raise limits.bodyBytes")
        }
        extendDeadline()
    }

    /// Once a body is being passed on, the timeout limits each pause in it. Events may be any time apart.
    private func extendDeadline() {
        guard let answer, answer.isLive else { return }
        deadline = answer.isEventStream ? nil : .now + settings.limits.upstreamTimeout
    }

    // MARK: Errors

    private func outcome(after failure: CurlTransfer.Failure) -> UpstreamOutcome {
        switch failure {
        case .stopped:
            if let problem { return .failed(problem) }
            answer?.abandon()
            return .cancelled
        case .noLibrary:
            return .failed(error("cannot be reached without libcurl; install it"))
        case .unverified(let reason):
            return .failed(
                error("has a certificate that is not trusted (\(reason.excerpt())); name its CA with --upstream-ca"))
        case .other(let reason):
            let fault = answer == nil ? "gave no answer" : "broke off its answer"
            return .failed(error("\(fault) (\(reason.excerpt())); check that it is up"))
        }
    }

    private func error(_ problem: String, kind: StubError.Kind = .unexpectedAnswer) -> StubError {
        StubError(kind, "the upstream \(call.upstream.origin) \(problem)")
    }
}
