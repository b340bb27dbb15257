import StubdSweep

/// Calls a service, and stops waiting for it at a deadline.
///
/// A call that outlives its deadline is left, never cancelled. On Linux, cancelling can deadlock every URLSession
/// of the process, and it turns a loop around `try? await Task.sleep` into one that spins for ever.
///
/// Unchecked because a service that is not `Sendable` is called for one row at a time, while its owner waits.
struct ServiceCall: @unchecked Sendable {
    private let body: (Stub) async throws -> Any

    init(_ body: @escaping (Stub) async throws -> Any) { self.body = body }

    func run(with stub: Stub, deadline: Duration) async -> CallOutcome {
        let isAbandoned: Guarded<Bool> = Guarded(false)
        let timer: Deadline = Deadline(deadline)
        defer { timer.cancel() }
        return await withCheckedContinuation { continuation in
            let waiting: Guarded<CheckedContinuation<CallOutcome, Never>?> = Guarded(continuation)
            let finish: @Sendable (CallOutcome) -> Void = { outcome in
                waiting.withLock { $0.take() }?.resume(returning: outcome)
            }
            timer.start {
                isAbandoned.withLock { $0 = true }
                finish(.hung)
            }
            if #available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *) {
                Task(executorPreference: CallExecutor(isAbandoned: isAbandoned)) { finish(await outcome(with: stub)) }
            } else {
                Task { finish(await outcome(with: stub)) }
            }
        }
    }

    private func outcome(with stub: Stub) async -> CallOutcome {
        do {
            return (try await body(stub) as? any ResultOfCall)?.error.map(CallOutcome.threw) ?? .returned
        } catch {
            return .threw(error)
        }
    }
}

private protocol ResultOfCall {
    var error: (any Error)? { get }
}

extension Result: ResultOfCall {
    fileprivate var error: (any Error)? { if case .failure(let error) = self { error } else { nil } }
}
