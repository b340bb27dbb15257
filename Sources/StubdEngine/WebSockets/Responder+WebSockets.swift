import StubdCore

/// The open WebSockets of a sandbox: their replies, what tests send on them, and their logs in the journal.
extension Responder {
    struct OpenSocket: Sendable {
        let handshake: HTTPRequest
        let outbox: WebSocketOutbox
        let replies: MessageReplies?
        /// False once it is closing or has failed. It can then still be dropped.
        var isOpen: Bool = true
    }

    /// Turns a reply that has a WebSocket into the 101 that opens it.
    mutating func open(_ plan: WebSocketPlan, in reply: inout Reply, updating entry: inout StubJournalEntry) {
        let outbox = WebSocketOutbox(requestNumber: entry.number)
        outbox.post(plan.onOpen)
        sockets[entry.number] = OpenSocket(handshake: entry.request, outbox: outbox, replies: plan.replies)
        entry.extras.webSocket = StubSocketLog()

        reply.status = 101
        reply.headers = reply.headers.filling(from: plan.headers(accepting: entry.request))
        reply.headers["Content-Length"] = nil
        reply.headers["Transfer-Encoding"] = nil
        reply.webSocketOutbox = outbox
    }

    /// Sends on the open sockets that the command selects, and returns their number.
    package mutating func send(_ command: WebSocketCommand) throws(StubError) -> Int {
        let onlyDrops = command.messages.allSatisfy(\.isDrop)
        var selected = sockets.filter { onlyDrops || $0.value.isOpen }
        if let number = command.number { selected = selected.filter { $0.key == number } }
        if let request = command.request {
            let pattern = try RequestPattern(request, context: rules.context)
            selected = selected.filter { pattern.matchesAsSent(rules.view(of: $0.value.handshake)) }
        }
        guard !selected.isEmpty else {
            let openCount = sockets.values.count(where: \.isOpen)
            let found =
                openCount == 0 ? "no WebSocket is open" : "of \(counted(openCount, "open WebSocket")), none fits"
            throw StubError(.notFound, "\(found), so nothing was sent; wait for the client to connect first")
        }

        // A test that has ended a socket waits for the next one, and must not find this one again.
        let endsAtOnce = command.messages.contains(where: \.isLast) && command.messages.allSatisfy { $0.delay == .zero }
        for (number, socket) in selected {
            socket.outbox.post(command.messages)
            if endsAtOnce { sockets[number]?.isOpen = false }
        }
        return selected.count
    }

    /// Records what has happened on a socket, and posts the rule's reply to a message. After a reset, it does nothing.
    /// - Parameter time: How long after the sandbox's start it happened.
    package mutating func record(_ event: WebSocketEvent, on outbox: WebSocketOutbox, at time: Duration) {
        let number = outbox.requestNumber
        guard let socket = sockets[number], socket.outbox === outbox else { return }

        switch event {
        case .received(let bytes, let isText, let isLost):
            var message = StubJournalMessage(bytes, isText: isText, isFromClient: true)
            message.time = time
            message.isLost = isLost
            journal.append(message, toSocket: number, isReply: false)
            if !isLost { reply(to: bytes, on: socket) }
        case .sent(let bytes, let isText, let isReply):
            var message = StubJournalMessage(bytes, isText: isText, isFromClient: false)
            message.time = time
            journal.append(message, toSocket: number, isReply: isReply)
        case .pinged:
            journal.change(entry: number) { $0.changeSocketLog { $0.pingCount += 1 } }
        case .failed(let failure):
            sockets[number]?.isOpen = false
            journal.change(entry: number) { $0.record(failure) }
        case .closed(let ender, let code, let reason):
            sockets[number]?.isOpen = false
            journal.change(entry: number) { $0.recordClose(by: ender, code: code, reason: reason) }
        case .finished:
            sockets[number] = nil
            journal.change(entry: number) { $0.changeSocketLog { $0.isFinished = true } }
        }
    }

    private mutating func reply(to message: [UInt8], on socket: OpenSocket) {
        guard let replies = socket.replies else { return }

        var request = socket.handshake
        request.body = message
        let random = SeededRandom(rules.files.seed, journal.messageTotal)
        do {
            let messages = try replies.messages(answering: rules.view(of: request), now: clock(), random: random)
            socket.outbox.post(messages, isReply: true)
        } catch {
            // This counts as a miss, so that a test does not mistake the close for one of the service's.
            let reason = "cannot fill in the template of a reply"
            socket.outbox.post([.close(code: WebSocketCloseCode.internalError, reason: "stubd \(reason)")])
            guard var entry = journal[socket.outbox.requestNumber] else { return }
            entry.extras.miss = StubMiss(reason: "\(reason): \(error)", nearest: [])
            journal.replace(entry)
        }
    }
}

extension StubJournalEntry {
    fileprivate mutating func record(_ socketFailure: StubFailure) {
        if failure == nil { extras.failure = socketFailure }
        changeSocketLog { log in
            log.ender = log.ender ?? .failure
            if case .close(let code) = socketFailure.socketFault { log.closeCode = code }
        }
    }

    fileprivate mutating func recordClose(by ender: StubSocketLog.Ender, code: Int?, reason: String) {
        if ender == .client { clientLeft = true }
        changeSocketLog { log in
            guard log.ender == nil else { return }
            log.ender = ender
            log.closeCode = code
            log.closeReason = reason
        }
    }
}
