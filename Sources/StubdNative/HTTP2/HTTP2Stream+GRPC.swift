import StubdCore
import StubdEngine
import StubdServer

/// What a stream does for a gRPC call: it may be answered before its end, and it may have a deadline.
extension HTTP2Stream {
    struct Call {
        /// How much had arrived when the call's rule was last asked whether it answers already.
        var lastOffer: StubGRPCAnswerPoint?
        var deadline: EventLoop.Registration?
    }

    /// Asks when the headers have come, and again when the first message has.
    func offerEarlyAnswer(to exchange: Exchange) {
        let arrived: StubGRPCAnswerPoint = exchange.hasFirstMessage ? .firstMessage : .headers
        guard call?.lastOffer != arrived else { return }
        call?.lastOffer = arrived

        exchange.offerEarlyAnswer { [id] in
            self.loop.at(.now) {
                guard self.id == id, self.phase == .receiving else { return }
                self.phase = .received
                self.proceed()
                self.owner?.flush()
            }
        }
    }

    func startDeadline(of exchange: Exchange) {
        guard call?.deadline == nil, let timeout = GRPCFraming.timeout(in: exchange.headers) else { return }
        call?.deadline = loop.at(.now + timeout) { [id] in
            if self.id == id { self.endAtDeadline() }
        }
    }

    private func endAtDeadline() {
        // A failure that stalls stands for a server that does nothing at all, so the client must keep its own time.
        guard isAnswering, plannedEnding != .stall, let owner else { return }

        let hasSentHead = phase == .sending
        close(isCancelled: true)
        let message = "the deadline passed before the end of stubd's answer"
        if hasSentHead {
            body = HTTP2Body(trailers: GRPCFraming.trailers(for: .deadlineExceeded, message: message))
            owner.session?.resumeBody(of: id)
        } else {
            let reply = Reply(.grpc(status: .deadlineExceeded, statusMessage: message))
            owner.session?.respond(on: id, with: owner.server.headCache.fields(of: reply), hasBody: false)
        }
        owner.flush()
    }
}
