import StubdCore

/// Tells `recovered` from `swallowed` for a WebSocket. To reconnect is not enough: the messages must get through too.
extension Judge {
    /// Corrects the verdict of a flow that met its failure and still succeeded.
    func judgeSocket(updating judgement: inout Judgement) {
        guard let clean = SocketTraffic(cleanFor: evidence.row) else { return }

        let attempts = failed.attemptsAtSocket(in: history.entries, catalogue: reference.catalogue)
        let traffic = SocketTraffic(of: attempts)
        let later = Set(laterRequests.map(\.number))
        let hasReconnected =
            traffic.soundSockets >= clean.soundSockets
            && attempts.contains { $0.webSocket != nil && later.contains($0.number) }
        // A client whose handshake failed, and that opened no other socket, has had no message at all.
        guard hasReconnected || failed.webSocket != nil else { return }

        switch traffic.loss(against: clean) {
        case .certain(let loss):
            judgement.remarkOnSwallowing = (hasReconnected ? "it reconnected, but " : "it ") + loss
        case .nothing where hasReconnected:
            judgement.outcome = .recovered
        case .nothing:
            markAsUndecided(&judgement, because: "it had the clean run's messages, and no socket that lasted")
        case .unclear:
            markAsUndecided(&judgement, because: "not all of the clean run's messages got through")
        }
    }

    private func markAsUndecided(_ judgement: inout Judgement, because observation: String) {
        // A doubt only shows on an outcome that passes.
        judgement.outcome = .recovered
        guard judgement.doubt == nil else { return }
        judgement.doubt = Judgement.Finding(
            cause: "messages \(evidence.row.name.request)",
            message: "on \(failed.shortLabel) \(observation), and stubd cannot tell whether the flow lost anything. "
                + "Put what it waits for under the rule's \"replies\", or accept this verdict")
    }
}

extension StubJournalEntry {
    /// This handshake, and those of the run that may be the same socket again.
    ///
    /// A client may resume with a new query or session id. But a socket that the clean run opened too is another one.
    fileprivate func attemptsAtSocket(in entries: [StubJournalEntry], catalogue: OperationCatalogue)
        -> [StubJournalEntry]
    {
        let own = catalogue.knownOperation(of: self)
        return entries.filter { other in
            if let operation = catalogue.knownOperation(of: other) { return operation == own }
            return other.isToSameEndpoint(as: self) || other.isToSameRule(as: self)
        }
    }
}

extension Trial {
    /// Whether a failure of an open WebSocket came too late to matter, so that no client could have noticed it.
    ///
    /// That is so if the client left before the end of `onOpen`, or if it needed nothing that follows `onOpen`.
    func wasSpared(bySocketFailureOf row: PlannedRow) -> Bool {
        guard hasReturned, checkProblem == nil, journal.misses == 0 else { return false }
        guard row.observation.cleanRun.flatMap(outputDifference) == nil else { return false }

        let failed = journal.entries.filter { $0.isForced(inSecondRound: row.isSecondRound) }
        if failed.allSatisfy({ $0.webSocket?.ender != .failure }) { return true }
        guard failed.count == 1, let clean = SocketTraffic(cleanFor: row) else { return false }

        let attempts = failed[0].attemptsAtSocket(in: journal.entries, catalogue: row.observation.reference.catalogue)
        let traffic = SocketTraffic(of: attempts)
        return traffic.soundSockets < clean.soundSockets && traffic.loss(against: clean) == .nothing
    }
}
