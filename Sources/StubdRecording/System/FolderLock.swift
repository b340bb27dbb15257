#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// An advisory `flock` on a folder. It leaves no file behind, and the system releases it when the process ends.
enum FolderLock {
    /// Returns false if another process has the lock. A file system that has no locks never refuses.
    static func take(_ folder: String) -> Bool {
        // The descriptor holds the lock, so it stays open.
        let descriptor = open(folder, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0, flock(descriptor, LOCK_EX | LOCK_NB) != 0 else { return true }

        let isTaken = errno == EWOULDBLOCK
        close(descriptor)
        return !isTaken
    }
}
