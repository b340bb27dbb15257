#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

enum DescriptorLimit {
    /// How many files this process may have open. macOS starts with 256.
    static var current: Int {
        var limit: rlimit = rlimit()
        #if canImport(Glibc)
        let resource: Int32 = Int32(RLIMIT_NOFILE.rawValue)
        #else
        let resource: Int32 = RLIMIT_NOFILE
        #endif
        return getrlimit(resource, &limit) == 0 ? Int(clamping: limit.rlim_cur) : 256
    }
}
