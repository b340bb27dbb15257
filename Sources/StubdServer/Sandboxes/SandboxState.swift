import StubdCore
import StubdEngine

/// The mutable state of one sandbox: its responder, its connections, and the journal searches that wait for a request.
///
/// `Sandbox` keeps all of it behind one lock, so that whoever sees a journal entry also finds its connection.
struct SandboxState {
    typealias SearchCompletion = @Sendable (Result<StubJournal, StubError>) -> Void

    /// A journal search that waits until enough requests match, or until its timeout.
    private struct Watcher {
        var search: JournalSearch
        let mayBeSlow: Bool
        let cancelTimer: @Sendable () -> Void
        let completion: SearchCompletion
    }

    /// Marks a connection as held: its reply is late, slow, broken or a WebSocket, or waits at a gate or an upstream.
    private struct Hold {
        /// The request's number in the journal. It is nil once the request is interrupted, or the client has left.
        var requestNumber: Int?
        /// Set if the request has opened a WebSocket.
        var outbox: WebSocketOutbox?
    }

    var responder: Responder
    /// True while a failure that closes the port is forced, and after the sandbox is closed.
    var isRefusing: Bool = false
    var lastUse: ContinuousClock.Instant = .now
    /// Keyed by connection id.
    var openConnections: [Int: Connection] = [:]
    /// The requests that are with an upstream, by connection id.
    var upstreamRelays: [Int: UpstreamRelay] = [:]
    /// Keyed by connection id.
    private var holds: [Int: Hold] = [:]
    private var watchers: [Int: Watcher] = [:]
    private var lastWatcherID: Int = 0
    private let start: ContinuousClock.Instant = .now

    init(responder: Responder) { self.responder = responder }

    var age: Duration { .now - start }

    /// The journal numbers of the requests whose replies have not been sent in full.
    var heldRequests: [Int] { holds.values.compactMap(\.requestNumber) }

    /// When the sandbox was last used. A held request or a waiting search keeps it in use.
    var idleSince: ContinuousClock.Instant { holds.isEmpty && watchers.isEmpty ? lastUse : .now }

    var hasWatchers: Bool { !watchers.isEmpty }

    // MARK: Requests

    /// Decides how to answer a request, and records it in the journal.
    ///
    /// To save a copy on each request, `entry` is set only if the log or a watcher needs it.
    mutating func answer(
        _ request: HTTPRequest, on connection: Connection, isLogged: Bool, entry: inout StubJournalEntry?
    ) -> Answer {
        lastUse = .now
        let needsEntry = isLogged || hasWatchers
        let answer = responder.answer(request, connection: connection.number, at: lastUse - start) {
            if needsEntry { entry = $0 }
        }
        track(answer, on: connection, entry: entry)
        return answer
    }

    /// Does the same as `answer`, if that is sure to be quick. Otherwise it returns nil and records nothing.
    mutating func answerIfQuick(
        _ request: HTTPRequest, on connection: Connection, isLogged: Bool, entry: inout StubJournalEntry?
    ) -> Answer? {
        if hasWatchers, watchers.values.contains(where: \.mayBeSlow) { return nil }

        lastUse = .now
        let needsEntry = isLogged || hasWatchers
        let answer = responder.answerIfQuick(request, connection: connection.number, at: lastUse - start) {
            if needsEntry { entry = $0 }
        }
        if let answer { track(answer, on: connection, entry: entry) }
        return answer
    }

    /// Marks the connection as held if the answer may wait, and shows the entry to the waiting searches.
    private mutating func track(_ answer: Answer, on connection: Connection, entry: StubJournalEntry?) {
        // The request has just been recorded, so its number is the journal's total.
        if answer.mayWait {
            holds[connection.id] = Hold(requestNumber: responder.journal.total, outbox: answer.webSocketOutbox)
        }
        if hasWatchers, let entry { notifyWatchers(of: entry) }
    }

    /// Carries out a gate command, and returns the entries of the requests that it released.
    mutating func operate(_ command: GateCommand) throws(StubError) -> [StubJournalEntry] {
        // An entry's connection number would not do, since the streams of one connection share it.
        var connectionIDs: [Int: Int] = [:]
        for (id, hold) in holds {
            if let number = hold.requestNumber { connectionIDs[number] = id }
        }

        var releasedEntries: [StubJournalEntry] = []
        for (reply, entry) in try responder.operate(command) {
            if let id = connectionIDs[entry.number] {
                holds[id]?.outbox = reply.webSocketOutbox
                openConnections[id]?.deliver(reply)
            }
            notifyWatchers(of: entry)
            releasedEntries.append(entry)
        }
        return releasedEntries
    }

    /// Records what has happened on a WebSocket, and posts the rule's replies.
    mutating func record(_ events: [WebSocketEvent], on outbox: WebSocketOutbox) {
        for event in events {
            responder.record(event, on: outbox, at: age)
            if hasWatchers, let entry = responder.journal[outbox.requestNumber] { notifyWatchers(of: entry) }
        }
    }

    // MARK: Connections

    /// Records in the journal that the client gave up on its held request, if it has one.
    mutating func recordClientLeft(_ connection: Connection) {
        guard let number = holds[connection.id]?.requestNumber else { return }
        holds[connection.id]?.requestNumber = nil
        if let entry = responder.recordClientLeft(number) { notifyWatchers(of: entry) }
    }

    mutating func endHold(of connection: Connection) {
        if let hold = holds.removeValue(forKey: connection.id) {
            lastUse = .now
            if let outbox = hold.outbox { record([.finished], on: outbox) }
        }
        upstreamRelays.removeValue(forKey: connection.id)?.cancel()
    }

    /// Makes every held request end with a TCP reset.
    mutating func interruptHeldConnections() {
        for outbox in holds.values.compactMap(\.outbox) {
            record([.closed(by: .server, code: nil, reason: ""), .finished], on: outbox)
        }
        for id in holds.keys { openConnections[id]?.interrupt() }
        holds = holds.mapValues { _ in Hold(requestNumber: nil) }
        responder.forgetHeldRequests()
    }

    func hangUpIdleConnections() {
        for (id, connection) in openConnections where holds[id] == nil { connection.hangUp() }
    }

    // MARK: Watchers

    /// Shows a new or changed entry to each waiting search, and completes those that it satisfies.
    mutating func notifyWatchers(of entry: StubJournalEntry) {
        lastUse = .now
        for id in watchers.keys {
            watchers[id]?.search.consider(entry, in: responder)
            if watchers[id]?.search.isSatisfied == true { finishWatcher(id) }
        }
    }

    /// Makes a search wait for further requests.
    ///
    /// `startTimer` must arrange for `finishWatcher` to be called with the given id at the timeout. It returns a
    /// function that cancels the timer.
    mutating func addWatcher(
        for search: JournalSearch, startTimer: (_ watcherID: Int) -> @Sendable () -> Void,
        completion: @escaping SearchCompletion
    ) {
        lastWatcherID += 1
        let cancelTimer = startTimer(lastWatcherID)
        watchers[lastWatcherID] = Watcher(
            search: search, mayBeSlow: search.mayBeSlow, cancelTimer: cancelTimer, completion: completion)
    }

    /// Completes a search with `error`, or else with what it has found so far.
    mutating func finishWatcher(_ id: Int, failing error: StubError? = nil) {
        guard let watcher = watchers.removeValue(forKey: id) else { return }
        watcher.cancelTimer()
        if let error {
            watcher.completion(.failure(error))
        } else {
            watcher.completion(.success(watcher.search.result(in: responder)))
        }
    }

    mutating func failWatchers(_ error: StubError) {
        for id in watchers.keys { finishWatcher(id, failing: error) }
    }
}
