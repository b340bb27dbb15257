/// Deadlines in a binary heap, earliest first. Of two equal deadlines, that with the lower token comes first.
struct TimerQueue {
    /// A deadline, and the token of the action to run then.
    struct Timer {
        let deadline: ContinuousClock.Instant
        let token: UInt64

        func comesBefore(_ other: Timer) -> Bool { (deadline, token) < (other.deadline, other.token) }
    }

    private var heap: [Timer] = []

    var earliest: ContinuousClock.Instant? { heap.first?.deadline }
    var count: Int { heap.count }

    mutating func insert(_ timer: Timer) {
        heap.append(timer)
        siftUp(from: heap.count - 1)
    }

    /// Removes the earliest timer if it is due, and returns its token.
    mutating func removeFirst(dueBy now: ContinuousClock.Instant) -> UInt64? {
        guard let first = heap.first, first.deadline <= now else { return nil }
        heap.swapAt(0, heap.count - 1)
        heap.removeLast()
        siftDown(from: 0)
        return first.token
    }

    /// Removes every timer whose token is not live.
    mutating func keep(where isLive: (UInt64) -> Bool) {
        // An array that is sorted by deadline is a valid heap.
        heap = heap.filter { isLive($0.token) }.sorted { $0.comesBefore($1) }
    }

    private mutating func siftUp(from index: Int) {
        var child = index
        while child > 0 {
            let parent = (child - 1) / 2
            guard heap[child].comesBefore(heap[parent]) else { return }
            heap.swapAt(child, parent)
            child = parent
        }
    }

    private mutating func siftDown(from index: Int) {
        var parent = index
        while true {
            var earliest = parent
            for child in (2 * parent + 1)...(2 * parent + 2) where child < heap.count {
                if heap[child].comesBefore(heap[earliest]) { earliest = child }
            }
            if earliest == parent { return }
            heap.swapAt(parent, earliest)
            parent = earliest
        }
    }
}
