import StubdCore

/// What got through on the WebSockets of one endpoint, in one run.
struct SocketTraffic {
    /// What a run lacks of the clean run's traffic.
    enum Loss {
        case nothing
        /// It has fewer messages, but a sound client could have that too, as when it sends heartbeats on a timer.
        case unclear
        case certain
    }

    /// The sockets that no forced failure hit.
    private(set) var soundSockets: Int
    private var sent: Int
    private var replies: Int
    private var received: Int
    private var distinctReceived: Int
    /// How often a rule closed a socket, which is how a feed says that it is complete.
    private var closes: Int

    init(at endpoint: StubJournalEntry, in entries: [StubJournalEntry]) {
        let handshakes = entries.filter { $0.isToSameEndpoint(as: endpoint) && $0.webSocket != nil }
        let logs = handshakes.compactMap(\.webSocket)
        soundSockets = handshakes.count { !$0.isForced }
        sent = logs.reduce(0) { $0 + $1.sentCount }
        replies = logs.reduce(0) { $0 + $1.replyCount }
        received = logs.reduce(0) { $0 + $1.receivedCount - $1.lostCount }
        distinctReceived = Set(logs.flatMap(\.keptMessages).filter { $0.isFromClient && !$0.isLost }.map(\.bytes)).count
        closes = logs.count { $0.ender == .server }
    }

    /// The least that the observed runs had. Nil if there is none.
    init?(at endpoint: StubJournalEntry, leastIn observation: Observation) {
        let runs = observation.runs.map { SocketTraffic(at: endpoint, in: $0.journal.entries) }
        guard let first = runs.first else { return nil }

        self = first
        for run in runs.dropFirst() {
            soundSockets = min(soundSockets, run.soundSockets)
            sent = min(sent, run.sent)
            replies = min(replies, run.replies)
            received = min(received, run.received)
            distinctReceived = min(distinctReceived, run.distinctReceived)
            closes = min(closes, run.closes)
        }
    }

    func loss(against clean: SocketTraffic) -> Loss {
        if closes < clean.closes || (replies == 0 && clean.replies > 0) { return .certain }

        if distinctReceived < clean.distinctReceived {
            // A rule that sends its feed in `onOpen` has served the client even if its "subscribe" was lost.
            let gotFeedAnyway = clean.sent > 0 && clean.replies == 0 && soundSockets < clean.soundSockets
            return gotFeedAnyway ? .unclear : .certain
        }
        return replies < clean.replies || received < clean.received ? .unclear : .nothing
    }
}
