import Foundation
import StubdCore

/// Runs a call on a few threads of its own, so that a service which blocks its thread cannot stop the harness.
///
/// It does not use Dispatch's threads. Dispatch has only 255, and URLSession stops for good once all of them are held
/// by callers that wait for it.
@available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
final class CallExecutor: TaskExecutor {
    private struct State {
        var jobs: ArraySlice<UnownedJob> = []
        var threads: Int = 0
        var isAbandoned: @Sendable () -> Bool = { false }
        var row: CrashReport.Row?
    }

    private static let mostThreads: Int = 3
    /// The pause in seconds before each job of a call that has outlived its deadline.
    private static let pauseWhenAbandoned: TimeInterval = 0.1

    /// Executors are used again and never freed. The runtime does not retain one while it calls `enqueue`, and the
    /// job can end its task, and so drop the last reference, before that call has returned.
    private static let idle: Locked<[CallExecutor]> = Locked([])

    private static let threads: ThreadPool = ThreadPool { Thread.detachNewThread($0) }

    private let state: Locked<State> = Locked(State())

    /// Starts `call` in a task of its own.
    /// - Parameters:
    ///   - row: The row to name if the call traps.
    ///   - isAbandoned: Whether the harness has stopped waiting for the call.
    ///   - call: The work to do.
    static func start(
        row: CrashReport.Row?, isAbandoned: @escaping @Sendable () -> Bool, _ call: @escaping @Sendable () async -> Void
    ) {
        let executor = idle.withLock { $0.popLast() } ?? CallExecutor()
        executor.state.withLock { state in
            state.isAbandoned = isAbandoned
            state.row = row
        }
        Task(executorPreference: executor) {
            await call()
            idle.withLock { $0.append(executor) }
        }
    }

    func enqueue(_ job: UnownedJob) {
        let needsThread = state.withLock { state in
            state.jobs.append(job)
            guard state.threads < Self.mostThreads else { return false }
            state.threads += 1
            return true
        }
        guard needsThread else { return }
        Self.threads.start {
            #if canImport(ObjectiveC)
            autoreleasepool { self.runJobs() }
            #else
            self.runJobs()
            #endif
        }
    }

    private func runJobs() {
        while let job = takeNextJob() {
            // An abandoned call may retry for ever. The pause leaves the processor to others, and still lets it finish.
            let call = state.withLock { (isAbandoned: $0.isAbandoned, row: $0.row) }
            let isAbandoned = call.isAbandoned()
            if isAbandoned { Thread.sleep(forTimeInterval: Self.pauseWhenAbandoned) }

            // The row of an abandoned call has ended, and another row may have its place in the report.
            CrashReport.assignThread(to: isAbandoned ? nil : call.row)
            job.runSynchronously(on: asUnownedTaskExecutor())
        }
        CrashReport.assignThread(to: nil)
    }

    /// Nil if no job is left. The calling thread then goes back to its pool, so it is no longer counted.
    private func takeNextJob() -> UnownedJob? {
        state.withLock { state in
            if state.jobs.isEmpty { state.threads -= 1 }
            return state.jobs.popFirst()
        }
    }
}

/// Starts a task that does not depend on Swift's shared threads, which a test may be blocking while it waits for it.
///
/// Before macOS 15 and iOS 18 a task cannot choose its threads, and it is an ordinary task.
package func startOnOwnThreads(_ work: @escaping @Sendable () async -> Void) {
    if #available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *) {
        CallExecutor.start(row: nil, isAbandoned: { false }, work)
    } else {
        Task(operation: work)
    }
}
