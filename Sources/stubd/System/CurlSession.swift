internal import CCurl
import Dispatch
import StubdCore

/// One of libcurl's multi handles, which runs a transfer in steps and keeps its connection open for the next one.
///
/// It is `@unchecked Sendable` because one transfer at a time has it. See https://curl.se/libcurl/c/libcurl-multi.html.
final class CurlSession: @unchecked Sendable {
    private static let mostIdleSessions: Int = 16
    /// How long a transfer with nothing to do waits before it asks again whether it is still wanted.
    private static let checkIntervalMilliseconds: Int32 = 50
    /// An open connection may take up one of the upstream's threads.
    private static let longestIdleTime: DispatchTimeInterval = .seconds(5)
    /// Oldest first.
    private static let idleSessions: Locked<[(session: CurlSession, expiry: DispatchTime)]> = Locked([])

    private let curl: stubd_curl
    private let handle: UnsafeMutableRawPointer

    private init?() {
        guard let curl = CurlLibrary.functions, let handle = curl.multi_init() else { return nil }
        self.curl = curl
        self.handle = handle
    }

    deinit { _ = curl.multi_cleanup(handle) }

    /// Runs a transfer to its end, and returns libcurl's code for that. Nil if it was not run to its end.
    static func run(_ transfer: UnsafeMutableRawPointer, while isWanted: () -> Bool) -> Int32? {
        guard let session = idleSessions.withLock({ $0.popLast()?.session }) ?? CurlSession() else { return nil }
        defer { keepForReuse(session) }
        return session.run(transfer, while: isWanted)
    }

    private static func keepForReuse(_ session: CurlSession) {
        let expiry = DispatchTime.now() + longestIdleTime
        idleSessions.withLock { idle in
            if idle.count < mostIdleSessions { idle.append((session, expiry)) }
        }
        DispatchQueue.global().asyncAfter(deadline: expiry) {
            idleSessions.withLock { idle in idle.removeAll { $0.expiry <= expiry } }
        }
    }

    private func run(_ transfer: UnsafeMutableRawPointer, while isWanted: () -> Bool) -> Int32? {
        guard curl.multi_add(handle, transfer) == 0 else { return nil }
        // This closes the connection of a transfer that has not ended.
        defer { _ = curl.multi_remove(handle, transfer) }

        var count: Int32 = 0
        while isWanted() {
            guard curl.multi_perform(handle, &count) == 0 else { return nil }
            if let ending = curl.multi_read(handle, &count) { return ending.pointee.result.code }
            guard curl.multi_wait(handle, nil, 0, Self.checkIntervalMilliseconds, &count) == 0 else { return nil }
        }
        return nil
    }
}
