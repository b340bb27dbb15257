import StubdCore

/// Tells `recovered` from `swallowed`, for a flow that met its failure and still succeeded.
extension Judge {
    /// Words in the name of a query item or a field that holds a credential.
    private static let credentialWords: [String] = ["token", "auth", "session", "key", "jwt", "sig"]

    /// Whether the flow retried the failed request, and in the end got as many answers to it as the clean run did.
    var hasRecovered: Bool {
        guard let operation = history.operation(of: failed) else { return false }
        if laterRequests.contains(where: { $0.gotAnswer && isRetryWithNewCredential($0) }) { return true }

        // If the clean run gets an error here too, such as a 503, a retry can do no better than that status.
        let cleanStatus = evidence.row.entry?.statusForClient
        let retries = laterRequests.filter { history.operation(of: $0) == operation && $0.miss == nil }
        guard retries.contains(where: { $0.gotAnswer || $0.statusForClient == cleanStatus }) else { return false }

        // Without these checks, a later request that the clean run made anyway would pass for the retry.
        let usage = reference.usage(of: operation)
        guard attemptsAtFailed.count(where: \.gotAnswer) >= usage.fewestAnswers else { return false }
        // If the clean run got no answer either, only an extra attempt shows that the flow retried.
        return usage.fewestAnswers > 0 || attemptsAtFailed.count > usage.mostRequests
    }

    /// A doubt: the flow left each retry of a gRPC stream before its end, which it did not do in the clean run.
    var abandonedStream: Judgement.Finding? {
        guard failed.request.isGRPC, evidence.row.entry?.grpcStatus != nil else { return nil }
        guard attemptsFromFailure.allSatisfy({ $0.isForced || $0.clientLeft }) else { return nil }
        return Judgement.Finding(
            cause: "left \(failed.shortLabel)",
            message: "it left its retry of \(failed.shortLabel) before the status came, and the clean run did not. "
                + "Give the retry as much time as the first attempt, or accept this verdict")
    }

    /// Advice to list values under `volatile`, if a later request looks like the retry but has other values.
    var adviceOnPossibleRetry: String? {
        let possibleRetry = laterRequests.first { entry in
            entry.gotAnswer && entry.isToSameEndpoint(as: failed) && history.operation(of: entry)?.isKnown == false
        }
        guard let possibleRetry, !differingFields(between: failed, and: possibleRetry).isEmpty else { return nil }
        return "a later \(possibleRetry.shortLabel) had \(describeDifferences(between: failed, and: possibleRetry)). "
            + "If that is the retry, list what differs under \"volatile\" in the config"
    }

    /// The requests after the failure that were not failed themselves.
    var laterRequests: [StubJournalEntry] {
        history.entries.filter { $0.number > failed.number && !$0.isForced && isOverSoundConnection($0) }
    }

    /// Whether `entry` repeats the failed request with a new credential, after a 401 or a 403.
    ///
    /// This needs its own check, since a new token in the query or the body makes the retry a different operation.
    private func isRetryWithNewCredential(_ entry: StubJournalEntry) -> Bool {
        guard entry.isToSameEndpoint(as: failed) else { return false }
        let operation = history.operation(of: entry)

        // If the clean run got a 401 here too, it shows what the retry looks like.
        if let cleanRetry = retryAfterClean401 {
            return operation == reference.catalogue.knownOperation(of: cleanRetry).map(Operation.known)
        }

        // An operation that the clean run had is a request in its own right, such as the next `pageToken`.
        guard [401, 403].contains(failed.statusForClient), operation?.isKnown == false else { return false }
        let fields = differingFields(between: failed, and: entry)
        return !fields.isEmpty && fields.allSatisfy { Self.credentialWords.contains(where: $0.lowercased().includes) }
    }

    /// The clean run's own retry of the row's request, if that request got a 401 there.
    private var retryAfterClean401: StubJournalEntry? {
        guard let refused = evidence.row.entry, refused.statusForClient == 401 else { return nil }
        return evidence.row.observation.entries.first { entry in
            entry.number > refused.number && entry.gotAnswer && entry.isToSameEndpoint(as: refused)
        }
    }

    /// False if the client accepted the bad certificate, or fell back to plain HTTP. Neither is a recovery.
    private func isOverSoundConnection(_ entry: StubJournalEntry) -> Bool {
        guard evidence.row.traits.failsHandshake else { return true }
        let acceptedBadCertificate = history.entries.contains {
            $0.method == "CONNECT" && $0.connection == entry.connection
        }
        return !acceptedBadCertificate && entry.request.isEncrypted == failed.request.isEncrypted
    }
}
