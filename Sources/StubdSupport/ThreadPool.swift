import Dispatch

/// Runs each job at once on a thread that has no other. Threads start when needed, and end when they have been idle.
///
/// Dispatch's threads will not do for jobs that may block, because there is a limit on their number.
package final class ThreadPool: Sendable {
    package typealias Job = @Sendable () -> Void

    private struct State {
        /// The threads that wait for a job, and have not been promised one.
        var idleCount: Int = 0
        /// Each of these has been promised to a waiting thread.
        var jobs: [Job] = []
    }

    private static let longestIdleTime: DispatchTimeInterval = .seconds(2)

    private let state: Locked<State> = Locked(State())
    private let jobSignal: DispatchSemaphore = DispatchSemaphore(value: 0)
    private let startThread: @Sendable (@escaping Job) throws -> Void

    /// - Parameter startThread: Runs its argument on a new thread.
    package init(startThread: @escaping @Sendable (@escaping Job) throws -> Void) { self.startThread = startThread }

    /// Starts a job on another thread. If the system has no thread to give, the caller does the job itself.
    package func start(_ job: @escaping Job) {
        let hasIdleThread = state.withLock { state in
            guard state.idleCount > 0 else { return false }
            state.idleCount -= 1
            state.jobs.append(job)
            return true
        }
        if hasIdleThread {
            jobSignal.signal()
            return
        }

        // The thread takes the job out of this box, so that it does not keep the job's values alive afterwards.
        let firstJob = Locked<Job?>(job)
        do {
            try startThread {
                firstJob.withLock { $0.take() }?()
                while let next = self.waitForJob() { next() }
            }
        } catch {
            job()
        }
    }

    /// Returns nil if no job comes in time. The thread must then end.
    private func waitForJob() -> Job? {
        state.withLock { $0.idleCount += 1 }

        if jobSignal.wait(timeout: .now() + Self.longestIdleTime) == .timedOut {
            let mayEnd = state.withLock { state in
                guard state.idleCount > 0 else { return false }
                state.idleCount -= 1
                return true
            }
            if mayEnd { return nil }
            // Every waiting thread has been promised a job, so the signal for this one is on its way.
            jobSignal.wait()
        }
        return state.withLock { $0.jobs.popLast() }
    }
}
