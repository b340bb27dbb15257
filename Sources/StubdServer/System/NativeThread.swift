#if os(Linux) || os(macOS)
#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// A thread of our own, since tests can block every thread of the shared pools.
///
/// Unchecked because the handle is only read after it is made.
final class NativeThread: @unchecked Sendable {
    private final class Work {
        let run: @Sendable () -> Void
        init(_ run: @escaping @Sendable () -> Void) { self.run = run }
    }

    private let handle: pthread_t

    init(_ body: @escaping @Sendable () -> Void) throws(SystemError) {
        let work: Unmanaged<Work> = .passRetained(Work(body))
        #if os(Linux)
        var created: pthread_t = 0
        #else
        var created: pthread_t?
        #endif
        let code: Int32 = pthread_create(
            &created, nil,
            { (context: UnsafeMutableRawPointer?) in
                context.map { Unmanaged<Work>.fromOpaque($0).takeRetainedValue() }?.run()
                return nil
            }, work.toOpaque())
        guard code == 0, let handle = created as pthread_t? else {
            work.release()
            throw SystemError(code: code)
        }
        self.handle = handle
    }

    func join() { pthread_join(handle, nil) }
}
#endif
