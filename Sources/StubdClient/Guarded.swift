import Foundation

/// A value behind a lock. The standard library's `Mutex` needs macOS 15 and iOS 18.
///
/// Unchecked because every access holds the lock.
package final class Guarded<Value>: @unchecked Sendable {
    private let lock: NSLock = NSLock()
    private var value: Value

    package init(_ value: Value) { self.value = value }

    package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        lock.lock()
        defer { lock.unlock() }
        return try body(&value)
    }
}
