import Dispatch
import StubdCore

/// The threads that do what must not hold up the serving thread.
///
/// A sandbox uses at most one of them at a time, so a job never waits for a thread behind another sandbox's job. What
/// is bounded is heavy work, which takes memory and cores: see `withHeavyWorkPermit`.
final class WorkerPool: Sendable {
    /// How many sandboxes can do heavy work at once.
    private static let heavyWorkLimit: Int = 8

    private let heavyWorkPermits: DispatchSemaphore = DispatchSemaphore(value: heavyWorkLimit)

    func start(_ job: @escaping ThreadPool.Job) { ThreadPool.withLargeStacks.start(job) }

    /// Waits until fewer than `heavyWorkLimit` threads do heavy work, and then does `work`.
    func withHeavyWorkPermit<Value>(_ work: () -> Value) -> Value {
        heavyWorkPermits.wait()
        defer { heavyWorkPermits.signal() }
        return work()
    }
}
