import StubdCore

/// What got through on the WebSockets of one operation, in one run.
struct SocketTraffic {
    /// What a run lacks of the clean run's traffic. The text completes "it …".
    enum Loss: Equatable {
        case nothing
        /// A sound client could lack that too, as when it sends heartbeats on a timer.
        case unclear
        case certain(String)
    }

    /// The sockets that no forced failure hit.
    private(set) var soundSockets: Int
    private var sent: Int
    private var replies: Int
    private var received: Int
    /// How often a rule closed a socket, which is how a feed says that it is complete.
    private var closes: Int
    /// The client's messages. For the clean runs, it has only those that each of them had. It is nil if the journal has
    /// dropped some.
    private var messages: [ClientMessage]?
    /// How many different messages the client sent, apart from heartbeats.
    private var distinctCount: Int

    init(of handshakes: [StubJournalEntry]) {
        let logs = handshakes.compactMap(\.webSocket)
        soundSockets = handshakes.count { $0.webSocket != nil && !$0.isForced }
        sent = logs.reduce(0) { $0 + $1.sentCount }
        replies = logs.reduce(0) { $0 + $1.replyCount }
        received = logs.reduce(0) { $0 + $1.receivedCount - $1.lostCount }
        closes = logs.count { $0.ender == .server }

        let kept = logs.flatMap(\.keptMessages).filter { $0.isFromClient && !$0.isLost }.map(ClientMessage.init)
        messages = kept.count == received ? kept : nil
        distinctCount = Set(kept.filter { !$0.isHeartbeat }).count
    }

    /// What all of the observed runs had on the sockets of the row's request. Nil if there is no such run.
    init?(cleanFor row: PlannedRow) {
        let catalogue = row.observation.reference.catalogue
        guard let operation = row.entry.flatMap(catalogue.knownOperation) else { return nil }
        let runs = row.observation.runs.map { run in
            SocketTraffic(of: run.journal.entries.filter { catalogue.knownOperation(of: $0) == operation })
        }
        guard let first = runs.first else { return nil }

        self = first
        // A second run that took another way says nothing about this socket.
        for run in runs.dropFirst() where run.soundSockets > 0 {
            soundSockets = min(soundSockets, run.soundSockets)
            sent = min(sent, run.sent)
            replies = min(replies, run.replies)
            received = min(received, run.received)
            closes = min(closes, run.closes)
            distinctCount = min(distinctCount, run.distinctCount)
            messages = messages?.filter(Set(run.messages ?? []).contains)
        }
    }

    func loss(against clean: SocketTraffic) -> Loss {
        if replies == 0, clean.replies > 0 { return .certain("got none of the replies that the clean run got") }
        if closes < clean.closes {
            return .certain("never got the rule's close. If the flow does not wait for that, take it out of the rule")
        }

        let messageLoss = lossOfMessages(against: clean)
        // A rule that sends its feed in `onOpen` has served the client even if its "subscribe" was lost.
        let gotFeedAnyway = clean.sent > 0 && clean.replies == 0 && soundSockets < clean.soundSockets
        if messageLoss != .nothing { return gotFeedAnyway ? .unclear : messageLoss }
        return replies < clean.replies || received < clean.received ? .unclear : .nothing
    }

    private func lossOfMessages(against clean: SocketTraffic) -> Loss {
        guard let messages, let expected = clean.messages else { return .nothing }

        let own = Set(messages)
        let missing = expected.filter { !own.contains($0) }
        // A message that came with other digits may have a new sequence number, or may be another message.
        let newShapes = Set(own.subtracting(expected).map(\.withoutDigits))
        if let lost = missing.first(where: { !$0.isHeartbeat && !newShapes.contains($0.withoutDigits) }) {
            return .certain("did not get \(lost.content.prefix(1000).lossyText.quoted) through, as the clean run did")
        }
        if distinctCount < clean.distinctCount { return .certain("got fewer messages through than the clean run") }
        return missing.isEmpty ? .nothing : .unclear
    }
}
