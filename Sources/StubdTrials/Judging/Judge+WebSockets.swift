import StubdCore

/// Tells `recovered` from `swallowed` for a WebSocket. To reconnect is not enough: the messages must get through too.
///
/// Any later socket of the same path counts as the reconnection, since a client may resume with another query.
extension Judge {
    /// Corrects the verdict of a flow that met its failure and still succeeded.
    func judgeSocket(of handshake: StubJournalEntry, updating judgement: inout Judgement) {
        guard let clean = SocketTraffic(at: handshake, leastIn: evidence.row.observation) else { return }

        let traffic = SocketTraffic(at: handshake, in: history.entries)
        let hasReconnected = traffic.soundSockets >= clean.soundSockets && laterRequests.contains { entry in
            entry.webSocket != nil && entry.isToSameEndpoint(as: handshake)
        }
        // A client whose handshake failed, and that opened no other socket, has had no message at all.
        guard hasReconnected || failed.webSocket != nil else { return }

        switch traffic.loss(against: clean) {
        case .nothing:
            judgement.outcome = .recovered
        case .unclear:
            judgement.outcome = .recovered
            judgement.doubt = judgement.doubt ?? Judgement.Finding(
                cause: "messages \(handshake.shortLabel)",
                message: "fewer messages got through on \(handshake.shortLabel) than in the clean run, and stubd cannot "
                    + "tell whether the flow needed them. Put what it waits for under the rule's \"replies\", "
                    + "or accept this verdict")
        case .certain:
            guard hasReconnected else { return }
            judgement.adviceOnPossibleRetry = "it reconnected, but did not exchange the messages of the clean run"
        }
    }
}

extension Trial {
    /// Whether a failure of an open WebSocket came too late to matter, so that no client could have noticed it.
    ///
    /// That is so if the client left before the end of `onOpen`, or if it needed nothing that follows `onOpen`.
    func wasSpared(bySocketFailureOf row: PlannedRow) -> Bool {
        guard let handshake = row.entry, hasReturned, checkProblem == nil, journal.misses == 0 else { return false }
        guard row.observation.cleanRun.flatMap(outputDifference) == nil else { return false }
        guard let clean = SocketTraffic(at: handshake, leastIn: row.observation) else { return false }

        let failed = journal.entries.filter { $0.isForced(inSecondRound: row.isSecondRound) }
        if failed.allSatisfy({ $0.webSocket?.ender != .failure }) { return true }

        let traffic = SocketTraffic(at: handshake, in: journal.entries)
        return failed.count == 1 && traffic.soundSockets < clean.soundSockets && traffic.loss(against: clean) == .nothing
    }
}
