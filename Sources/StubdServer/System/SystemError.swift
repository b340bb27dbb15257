#if os(Linux) || os(macOS)
#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// A system call that failed.
struct SystemError: Error, CustomStringConvertible {
    static let noFreePort: SystemError = SystemError(code: EADDRINUSE)

    let code: Int32

    init(code: Int32 = errno) { self.code = code }

    var isAddressInUse: Bool { code == EADDRINUSE }
    var isPermissionDenied: Bool { code == EACCES }
    var isAddressUnavailable: Bool { code == EADDRNOTAVAIL || code == EAFNOSUPPORT }
    var isOutOfResources: Bool { [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(code) }

    var description: String {
        String(cString: strerror(code)) + (code == EMFILE ? "; raise the limit with `ulimit -n`" : "")
    }
}
#endif
