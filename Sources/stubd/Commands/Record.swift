import StubdCore
import StubdFormats
import StubdRecording
import StubdServer

/// Serves as the daemon does, and writes each exchange with an upstream to a folder. Returns whether all were written.
func record(_ arguments: Arguments) throws(StubError) -> Bool {
    let outputPath = arguments.output ?? ""
    let folder = try OutputFolder(outputPath, from: .workingFolder)
    guard CurlLibrary.isAvailable else { throw StubError(.unavailable, "recording needs libcurl; install it") }
    try folder.checkWritable()

    let recording = Locked(Recording())
    // The recorder needs the loaded config, so it is made inside `serve`, which returns once the daemon is stopped.
    try serve(arguments) { setup, log in
        let secrets = SecretNames(adding: setup.config.redactedNames + arguments.redactedNames)
        recording.withLock {
            $0.recorder = Recorder(
                into: folder, overwrites: arguments.isForced, secrets: secrets, context: setup.rules.context)
            $0.recorder?.rewritesURLs = setup.config.rewritesURLs
        }
        return { call, answer in
            recording.withLock { $0.add(call, answer: answer, reportingTo: log) }
        }
    }

    // Taking the lock waits for a file that is being written. Once the recorder is gone, no other file is begun.
    let finished = recording.withLock { recording in
        let finished = recording
        recording.recorder = nil
        return finished
    }
    let exchanges = counted(finished.recorder?.count ?? 0, "exchange")
    Process.write("stubd: recorded \(exchanges) in \(outputPath.printable)\n", to: .error)
    return !finished.hasLostExchange
}

private struct Recording {
    /// Nil before the files are loaded, and after the daemon has stopped.
    var recorder: Recorder?
    var hasLostExchange: Bool = false

    mutating func add(_ call: UpstreamCall, answer: Result<StubResponse, StubError>, reportingTo log: Log) {
        do {
            if let note = try recorder?.record(call, answer: answer.get()) {
                log.add("stubd: \(note)")
            }
        } catch {
            hasLostExchange = true
            let request = "\(call.request.method) \(call.request.path)".excerpt()
            log.add("stubd: the answer to \(request) was not recorded: \(error)")
        }
    }
}
