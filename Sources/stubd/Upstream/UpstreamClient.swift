import Dispatch
import StubdCore
import StubdFormats
import StubdServer

/// Sends requests to the upstreams, which are the real services that answer the requests that no rule matches.
///
/// Each exchange blocks a thread. So only a limited number may wait for their answers to begin, and the rest wait their
/// turn. An answer that has begun gives up its place, since a stream may never end.
final class UpstreamClient: UpstreamTransport {
    private struct Places {
        var takenCount: Int = 0
        var queue: ArraySlice<ThreadPool.Job> = []
    }

    private static let placeCount: Int = 64

    private let settings: UpstreamSettings
    private let places: Locked<Places> = Locked(Places())
    private let exchanges: DispatchGroup = DispatchGroup()

    /// Returns nil if the config names no upstream.
    init?(_ setup: Setup, observer: UpstreamSettings.Observer? = nil, warn: @escaping @Sendable (String) -> Void)
        throws(StubError)
    {
        guard !setup.config.upstreams.isEmpty else { return nil }
        settings = try UpstreamSettings(setup, observer: observer, warn: warn)
    }

    func send(_ call: UpstreamCall, to receiver: any UpstreamReceiver) {
        // The time spent waiting for a place counts towards the timeout.
        let start = ContinuousClock.now
        exchanges.enter()
        takePlace { [self] in
            let exchange = UpstreamExchange(call, to: receiver, since: start, settings: settings, onAnswer: givePlace)
            exchange.run()
            exchanges.leave()
        }
    }

    /// Call it after the server has stopped, which cancels every exchange. The wait has no limit, because an exchange
    /// may still be recording a large answer, or the part of a stream that has come.
    func waitForExchanges() { exchanges.wait() }

    private func takePlace(for job: @escaping ThreadPool.Job) {
        let hasPlace = places.withLock { places in
            guard places.takenCount < Self.placeCount else {
                places.queue.append(job)
                return false
            }
            places.takenCount += 1
            return true
        }
        if hasPlace { ThreadPool.withLargeStacks.start(job) }
    }

    private func givePlace() {
        let next: ThreadPool.Job? = places.withLock { places in
            if let next = places.queue.popFirst() { return next }

            places.takenCount -= 1
            // An empty slice still holds the storage of the finished jobs, and this frees it.
            places.queue = []
            return nil
        }
        if let next { ThreadPool.withLargeStacks.start(next) }
    }
}
