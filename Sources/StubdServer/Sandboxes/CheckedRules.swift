#if os(Linux) || os(macOS)
import StubdCore

/// The latest batches that Swift added, as they were read back. A suite adds the same one to each of its sandboxes.
final class CheckedRules: Sendable {
    private struct Batch {
        let given: [StubRule]
        let customFailures: [String]
        let checked: [StubRule]
    }

    private static let keptBatches: Int = 16
    /// Larger ones are not worth the memory that keeping them would take.
    private static let largestKept: Int = 1 << 20

    private let batches: Locked<[Batch]> = Locked([])

    func rules(for given: [StubRule], customFailures: [String], check: ([UInt8]) throws -> [StubRule]) throws
        -> [StubRule]
    {
        let known: Batch? = batches.withLock { $0 }.last { $0.customFailures == customFailures && $0.given == given }
        if let known { return known.checked }
        let body: [UInt8] = try StubRule.ruleFile(given).bytes
        let checked: [StubRule] = try check(body)
        // Swift takes different spellings of a letter for equal, so only ASCII is safe to look up.
        guard body.count <= Self.largestKept, body.allSatisfy({ $0 < 0x80 }) else { return checked }
        batches.withLock {
            $0 =
                $0.suffix(Self.keptBatches - 1) + [
                    Batch(given: given, customFailures: customFailures, checked: checked)
                ]
        }
        return checked
    }
}
#endif
