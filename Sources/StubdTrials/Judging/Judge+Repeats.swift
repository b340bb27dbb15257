import StubdCore

/// What can be wrong with the requests that a flow repeats.
extension Judge {
    private static let mostExtraTriesInASecond: Int = 20

    /// A write that may have taken effect more than once, and more often than in the clean run.
    /// It need not be the request that failed: a flow that starts over repeats those before it.
    var unsafeRepeat: Judgement.Finding? {
        let repeated = history.operations.first { operation in
            history.effects(of: operation) > max(1, reference.usage(of: operation).mostEffects)
        }
        guard let attempts = repeated.map(history.attempts(at:)) ?? identicalRetry, let first = attempts.first else {
            return nil
        }
        let operation = first.fingerprint.operation.map { " (\($0))" } ?? ""
        let request = "\(first.method) \(first.target)".excerpt() + operation
        return Judgement.Finding(
            cause: "repeat \(first.shortLabel)",
            message: "after repeating \(request), which may have taken effect" + Self.advice(onRepeating: attempts))
    }

    private static func advice(onRepeating attempts: [StubJournalEntry]) -> String {
        if attempts.contains(where: \.request.isGRPC) {
            return ". Every gRPC call is a POST, so safeToRepeat decides: mark the rule with it if the method only "
                + "reads or is idempotent. If not, do not retry, or send one idempotency key in the metadata"
        }

        let keys = Set(attempts.compactMap(\.fingerprint.idempotencyKey))
        return (keys.count > 1 ? ", with a new Idempotency-Key" : ", with no steady Idempotency-Key")
            + "; send one key on every attempt, or do not retry. If your key has another name, list it under "
            + "\"idempotencyKeys\" in the config. If the request only reads, mark its rule safeToRepeat"
    }

    /// A doubt: a write failed, and then the same rule got a different write, which the clean run did not make. That
    /// may be a retry in which a seemingly steady value changed, or an unrelated request.
    var unplacedWrite: Judgement.Finding? {
        guard failed.isWrite, history.mayHaveTakenEffect(failed) else { return nil }
        let other = newWritesAfterFailure.first { entry in
            entry.isToSameRule(as: failed) && history.operation(of: entry) != history.operation(of: failed)
        }
        return other.map { doubt(whether: $0, repeats: failed) }
    }

    /// A doubt: a write from before the failure came again with a number raised by one, such as `"attempt": 2`. A flow
    /// that starts over may do that.
    ///
    /// Any other difference is ignored, since a flow often logs the error to the same rule as its earlier events.
    var writeWithNextCount: Judgement.Finding? {
        let earlierWrites = history.entries.filter { entry in
            entry.number < failed.number && entry.isWrite && history.mayHaveTakenEffect(entry)
        }
        for later in newWritesAfterFailure {
            let repeated = earlierWrites.first { $0.isToSameRule(as: later) && hasNextCount(later, after: $0) }
            if let repeated { return doubt(whether: later, repeats: repeated) }
        }
        return nil
    }

    /// An operation that was tried far more often within one second than in the whole clean run.
    var storm: Judgement.Finding? {
        let failedOperation = history.operation(of: failed)
        for operation in history.operations {
            let earlierAttempts = history.attempts(at: operation).filter { $0.number < failed.number }
            let attempts =
                operation == failedOperation ? earlierAttempts + attemptsFromFailure : history.attempts(at: operation)
            let tries = Self.mostTriesInASecond(among: attempts)
            guard tries - reference.usage(of: operation).mostRequests > Self.mostExtraTriesInASecond else { continue }
            return Judgement.Finding(
                cause: "storm \(attempts[0].shortLabel)",
                message: "\(attempts[0].shortLabel) was tried \(tries) times within a second; "
                    + "pause between attempts, for longer each time, and bound their number")
        }
        return nil
    }

    /// The writes after the failure that the clean run did not make.
    private var newWritesAfterFailure: [StubJournalEntry] {
        history.entries.filter { entry in
            entry.number > failed.number && entry.isWrite && history.operation(of: entry)?.isKnown == false
        }
    }

    private func hasNextCount(_ later: StubJournalEntry, after earlier: StubJournalEntry) -> Bool {
        func isRaisedByOne(_ field: String) -> Bool {
            guard let before = earlier.fingerprint.fields[field].flatMap({ Int($0) }),
                let after = later.fingerprint.fields[field].flatMap({ Int($0) })
            else { return false }
            // The first comparison keeps `after - 1` from overflowing.
            return after > before && after - 1 == before
        }
        let fields = differingFields(between: earlier, and: later)
        return !fields.isEmpty && fields.allSatisfy(isRaisedByOne)
    }

    private func doubt(whether later: StubJournalEntry, repeats earlier: StubJournalEntry) -> Judgement.Finding {
        let differences = describeDifferences(between: earlier, and: later)
        return Judgement.Finding(
            cause: "write \(earlier.shortLabel)",
            message: "after \(failed.shortLabel) failed, \(later.shortLabel) came with \(differences), "
                + "and stubd cannot tell whether that is a retry. "
                + "If it is, list what differs under \"volatile\" in the config. "
                + "If not, give that request a rule of its own, or mark the rule safeToRepeat")
    }

    /// The failed write and a later one with exactly the same values, if the later one must be a retry.
    ///
    /// Counting can overlook such a retry. Suppose that the clean run makes two payments that differ only in a random
    /// id, and so are one operation. A flow that retries the first and then stops also makes two. But both have the
    /// same id, which shows the retry.
    private var identicalRetry: [StubJournalEntry]? {
        guard failed.isWrite, history.mayHaveTakenEffect(failed), let operation = history.operation(of: failed),
            case .known(let position) = operation, !reference.usage(of: operation).hasIdenticalRequests
        else { return nil }
        // The shared value must be more than a timestamp, since two requests can have the same time by chance.
        let clock = ClockValue()
        let volatileValues = reference.catalogue.patterns[position].volatile.compactMap {
            failed.fingerprint.fields[$0]
        }
        guard volatileValues.contains(where: { !clock.isClock($0) }) else { return nil }
        let key = failed.fingerprint.idempotencyKey
        let retry = attemptsAtFailed.first { entry in
            entry.number > failed.number && entry.hasSameValues(as: failed)
                && (key == nil || entry.fingerprint.idempotencyKey != key)
        }
        return retry.map { [failed, $0] }
    }

    /// Following a redirect is not a try.
    private static func mostTriesInASecond(among attempts: [StubJournalEntry]) -> Int {
        func followsRedirect(_ index: Int) -> Bool {
            index > 0 && (300..<400).contains(attempts[index - 1].status ?? 0)
        }
        let times = attempts.indices.filter { !followsRedirect($0) }.map { attempts[$0].time }

        var start = 0
        var most = 0
        for end in times.indices {
            while times[end] - times[start] > .seconds(1) { start += 1 }
            most = max(most, end - start + 1)
        }
        return most
    }
}
