import Dispatch
import StubdCore

/// The body of an upstream's answer, on its way to the client. One thread appends to it while another takes from it.
///
/// The writer blocks while the client is behind, so memory does not grow with the size of the body.
package final class LiveBody: Sendable {
    /// What the reader gets.
    package enum Step {
        case bytes(ArraySlice<UInt8>)
        /// There is nothing to send yet.
        case pending
        case ended
        /// The upstream broke off, so the client must not take the body for complete.
        case broken
    }

    private struct State {
        var buffer: ArraySlice<UInt8> = []
        var takenCount: Int = 0
        /// Nil until the end.
        var isComplete: Bool?
        var isCancelled: Bool = false
        var isWriterWaiting: Bool = false
    }

    private static let mostBufferedBytes: Int = 256 << 10

    /// Nil if the size is not known in advance.
    package let length: Int?
    private let state: Locked<State> = Locked(State())
    private let room: DispatchSemaphore = DispatchSemaphore(value: 0)
    private let onChange: @Sendable () -> Void

    /// - Parameter onChange: Called when the reader may get something new.
    package init(length: Int?, onChange: @escaping @Sendable () -> Void) {
        self.length = length
        self.onChange = onChange
    }

    package func append(_ piece: [UInt8]) {
        let mustWait = state.withLock { state in
            guard !state.isCancelled else { return false }
            state.buffer += piece
            state.isWriterWaiting = state.buffer.count > Self.mostBufferedBytes
            return state.isWriterWaiting
        }
        onChange()
        if mustWait { room.wait() }
    }

    package func end(isComplete: Bool) {
        state.withLock { $0.isComplete = isComplete }
        onChange()
    }

    /// Drops the rest of the body, and frees the writer. Call it when the client has left.
    package func cancel() {
        state.withLock { state in
            state.isCancelled = true
            state.buffer = []
            wakeWriter(&state)
        }
    }

    package func take(atMost limit: Int) -> Step {
        state.withLock { state in
            // The last byte waits for `end`. A client that has the whole answer then finds it in the journal and in a
            // recording.
            let holdsLastByte = state.isComplete != true && state.takenCount + state.buffer.count == length
            let count = min(limit, state.buffer.count - (holdsLastByte ? 1 : 0))
            guard count > 0 else {
                guard let isComplete = state.isComplete else { return .pending }
                return isComplete ? .ended : .broken
            }

            let piece = state.buffer.prefix(count)
            state.buffer = state.buffer.dropFirst(count)
            state.takenCount += count
            if state.buffer.count <= Self.mostBufferedBytes / 2 { wakeWriter(&state) }
            return .bytes(piece)
        }
    }

    private func wakeWriter(_ state: inout State) {
        guard state.isWriterWaiting else { return }
        state.isWriterWaiting = false
        room.signal()
    }
}
