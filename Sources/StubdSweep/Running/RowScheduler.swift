/// Limits the rows in flight, so that a large suite neither runs out of descriptors nor slows its own rows
/// into timeouts. Rows that only wait have a wider lane than rows that need the processor.
package actor RowScheduler {
    package enum Lane: CaseIterable, Sendable {
        case quick
        case waiting
        /// Nothing else runs beside such a row.
        case alone
    }

    /// A quick row that takes longer is waiting for something, such as a back-off, and moves to the other lane.
    private static let quickTime: Duration = .milliseconds(500)

    private let widths: [Lane: Int]
    private var running: [Int: Lane] = [:]
    private var queues: [Lane: ArraySlice<CheckedContinuation<Int, Never>>] = [:]
    private var lastTicket: Int = 0

    package init(quickRows: Int, waitingRows: Int) {
        widths = [.quick: quickRows, .waiting: waitingRows, .alone: 1]
    }

    package nonisolated func run<Value: Sendable>(in lane: Lane, _ row: @Sendable () async throws -> Value) async throws
        -> Value
    {
        let ticket: Int = await enter(lane)
        let mover: Task<Void, any Error> = Task {
            try await Task.sleep(for: Self.quickTime)
            await moveToWaitingLane(ticket)
        }
        let result: Result<Value, any Error>
        do { result = .success(try await row()) } catch { result = .failure(error) }
        mover.cancel()
        await leave(ticket)
        return try result.get()
    }

    private func enter(_ lane: Lane) async -> Int {
        await withCheckedContinuation { continuation in
            queues[lane, default: []].append(continuation)
            admit()
        }
    }

    private func leave(_ ticket: Int) {
        running[ticket] = nil
        admit()
    }

    private func moveToWaitingLane(_ ticket: Int) {
        guard running[ticket] == .quick, hasRoom(.waiting) else { return }
        running[ticket] = .waiting
        admit()
    }

    private func hasRoom(_ lane: Lane) -> Bool { running.values.count { $0 == lane } < widths[lane] ?? 0 }

    private func admit() {
        guard hasRoom(.alone) else { return }
        // A row that must be alone stops the others from starting, or it could wait for ever.
        let lanes: [Lane] = queues[.alone]?.isEmpty == false ? (running.isEmpty ? [.alone] : []) : [.quick, .waiting]
        for lane in lanes {
            while hasRoom(lane), let next = queues[lane]?.popFirst() {
                lastTicket += 1
                running[lastTicket] = lane
                next.resume(returning: lastTicket)
            }
        }
    }
}
