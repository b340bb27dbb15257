import Dispatch
import StubdCore

extension ThreadPool {
    package static let withLargeStacks: ThreadPool = ThreadPool { try NativeThread($0).detach() }
}

/// Runs work that walks JSON recursively on a thread with a large stack, and waits for it.
///
/// A test calls the embedded server on a thread of Swift's pool, which has 512 KB of stack on Darwin. In a debug build,
/// comparing JSON that is about 100 levels deep uses that up.
func onLargeStack<Value: Sendable>(
    _ work: @escaping @Sendable () throws(StubError) -> Value
) throws(StubError) -> Value {
    let outcome = Locked<Result<Value, StubError>>(.failure(StubError(.unavailable, "the work did not run")))
    let finished = DispatchSemaphore(value: 0)
    ThreadPool.withLargeStacks.start {
        let result = Result(catching: work)
        outcome.withLock { $0 = result }
        finished.signal()
    }
    finished.wait()
    return try outcome.withLock { $0 }.get()
}
