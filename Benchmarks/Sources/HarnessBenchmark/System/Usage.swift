import CHeap
import Foundation

/// The open descriptors, and the bytes of heap in use. Resident memory would also count what malloc merely keeps.
struct Usage {
    let descriptors: Int
    let heap: Int

    init() async throws {
        // Sessions close their descriptors on their own queue, and give no sign when they have.
        // Dispatch's threads keep spare blocks until they end, which they do after 5 s with no work.
        try await Task.sleep(for: .seconds(12))
        descriptors = try FileManager.default.contentsOfDirectory(atPath: "/dev/fd").count
        heap = heap_bytes_in_use()
    }
}
