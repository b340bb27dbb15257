#if os(Linux) || os(macOS)
import Dispatch
import StubdCore
import StubdServer

#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// One run of a command, in a process group of its own. Nothing that it starts outlives it.
final class ChildProcess: Sendable {
    enum Ending {
        case exited(Int32)
        case signalled(Int32)
        case timedOut
    }

    private static let keptOutput: Int = 8192
    /// The running children, or nil once the sweep is interrupted. It is held while one starts, so that no other
    /// inherits its pipe.
    private static let running: Locked<[pid_t: ChildProcess]?> = Locked([:])

    private let pid: pid_t
    /// An entry of its environment that no other run has.
    private let mark: String
    private let state: Locked<(isOver: Bool, timedOut: Bool)> = Locked((false, false))

    private init(pid: pid_t, mark: String) {
        self.pid = pid
        self.mark = mark
    }

    /// The file that a command's name stands for, as a shell would find it.
    static func executable(named name: String, searchPath: String) -> String? {
        let candidates: [String] =
            name.contains("/") ? [name] : searchPath.split(separator: ":").map { "\($0)/\(name)" }
        return candidates.first { path in
            var status: stat = stat()
            return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG && access(path, X_OK) == 0
        }
    }

    /// Runs a command with no input. The output is the start and end of what it wrote to both streams.
    static func run(_ executable: String, arguments: [String], environment: [String], mark: String, timeout: Duration)
        async throws
        -> (ending: Ending, output: String)
    {
        let (child, pipe): (ChildProcess, Int32) = try running.withLock { running in
            guard running != nil else { throw CancellationError() }
            let (pid, pipe): (pid_t, Int32) = try spawn(executable, arguments, environment + [mark])
            let child: ChildProcess = ChildProcess(pid: pid, mark: mark)
            running?[pid] = child
            return (child, pipe)
        }
        return await withCheckedContinuation { continuation in
            let output: Locked<String> = Locked("")
            let reading: DispatchGroup = DispatchGroup()
            DispatchQueue(label: "stubd.output").async(group: reading) {
                let text: String = child.readOutput(from: pipe)
                output.withLock { $0 = text }
            }
            DispatchQueue(label: "stubd.child").async {
                let ending: Ending = child.wait(timeout: timeout)
                reading.wait()
                continuation.resume(returning: (ending, output.withLock { $0 }))
            }
        }
    }

    /// Kills every run, and lets no new one start.
    static func killAll() {
        running.withLock { running in
            for child in (running.take() ?? [:]).values { child.killFamily() }
        }
    }

    private func wait(timeout: Duration) -> Ending {
        let timer: any DispatchSourceTimer = DispatchSource.makeTimerSource(
            queue: DispatchQueue(label: "stubd.timeout"))
        timer.setEventHandler { @Sendable in
            self.state.withLock { state in
                guard !state.isOver else { return }
                state.timedOut = true
                self.killFamily()
            }
        }
        timer.schedule(deadline: .now() + timeout.inSeconds)
        timer.activate()
        // The child is reaped only after its group is killed, so that its number cannot be another's by then.
        var info: siginfo_t = siginfo_t()
        while waitid(P_PID, id_t(pid), &info, WEXITED | WNOWAIT) < 0, errno == EINTR {}
        timer.cancel()
        let timedOut: Bool = state.withLock { state in
            killFamily()
            state.isOver = true
            return state.timedOut
        }
        Self.running.withLock { $0?[pid] = nil }
        var status: Int32 = 0
        waitpid(pid, &status, 0)
        return timedOut ? .timedOut : status & 0x7F == 0 ? .exited(status >> 8 & 0xFF) : .signalled(status & 0x7F)
    }

    private func killFamily() {
        kill(-pid, SIGKILL)
        kill(pid, SIGKILL)
        for stray in StrayProcesses.find(markedWith: mark) { kill(stray, SIGKILL) }
    }

    private func readOutput(from pipe: Int32) -> String {
        defer { close(pipe) }
        var (start, end, leftOut): ([UInt8], [UInt8], Int) = ([], [], 0)
        var buffer: [UInt8] = Array(repeating: 0, count: 65_536)
        var readsAfterTheEnd: Int = 0
        // A process that got away may keep the pipe open, so its end is not waited for.
        while readsAfterTheEnd < 2 {
            if state.withLock({ $0.isOver }) { readsAfterTheEnd += 1 }
            var entry: pollfd = pollfd(fd: pipe, events: Int16(POLLIN), revents: 0)
            guard poll(&entry, 1, 50) > 0 else { continue }
            let count: Int = read(pipe, &buffer, buffer.count)
            guard count > 0 else { break }
            let room: Int = min(count, Self.keptOutput / 2 - start.count)
            start += buffer[..<room]
            end += buffer[room..<count]
            leftOut += max(0, end.count - Self.keptOutput / 2)
            end = end.suffix(Self.keptOutput / 2)
        }
        return (start + (leftOut > 0 ? "\n(\(leftOut) bytes left out)\n".bytes : []) + end).lossyText
    }

    private static func spawn(_ executable: String, _ arguments: [String], _ environment: [String]) throws -> (
        pid_t, output: Int32
    ) {
        var ends: [Int32] = [0, 0]
        guard pipe(&ends) == 0 else {
            throw StubError(.unavailable, "cannot open a pipe: \(String(cString: strerror(errno)))")
        }
        defer { close(ends[1]) }
        for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }

        #if os(Linux)
        var (actions, attributes): (posix_spawn_file_actions_t, posix_spawnattr_t) = (.init(), .init())
        #else
        var (actions, attributes): (posix_spawn_file_actions_t?, posix_spawnattr_t?) = (nil, nil)
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        defer {
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
        }
        posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)
        for stream: Int32 in [1, 2] { posix_spawn_file_actions_adddup2(&actions, ends[1], stream) }
        // The child must not inherit the signals that this process blocks or ignores.
        var (none, all): (sigset_t, sigset_t) = (sigset_t(), sigset_t())
        sigemptyset(&none)
        sigfillset(&all)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

        let lists: [[UnsafeMutablePointer<CChar>?]] = [arguments, environment].map { $0.map { strdup($0) } + [nil] }
        defer { for text in lists.joined() { free(text) } }
        var pid: pid_t = 0
        let code: Int32 = posix_spawn(&pid, executable, &actions, &attributes, lists[0], lists[1])
        guard code == 0 else {
            close(ends[0])
            throw StubError(
                .invalidInput,
                "cannot run \(executable.quoted): \(String(cString: strerror(code))); if it is a script, check its #! line"
            )
        }
        return (pid, ends[0])
    }
}
#endif
