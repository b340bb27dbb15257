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
    try folder.lockForRecording()

    var finishedRecorder: Recorder?
    let hasLostExchange = Locked(false)
    // The recorder needs the loaded config, so it is made inside `serve`, which returns once the daemon is stopped.
    try serve(arguments) { setup, log in
        let recorder = makeRecorder(into: folder, setup: setup, arguments: arguments)
        finishedRecorder = recorder
        return { call, answer in
            do {
                if let note = try recorder.record(call, answer: answer.get()) { log.add("stubd: \(note)") }
            } catch {
                hasLostExchange.withLock { $0 = true }
                log.add("stubd: the answer to \(call.requestName) was not recorded: \(error)")
            }
        }
    }

    if let finishedRecorder {
        try finish(finishedRecorder, outputPath: outputPath)
    }
    return !hasLostExchange.withLock { $0 }
}

private func makeRecorder(into folder: OutputFolder, setup: Setup, arguments: Arguments) -> Recorder {
    let config = setup.config
    let secrets = SecretNames(
        adding: config.redactedNames + arguments.redactedNames, keeping: config.keptNames + arguments.keptNames)
    return Recorder(
        into: folder, overwrites: arguments.isForced, secrets: secrets, rewritesURLs: config.rewritesURLs,
        hints: config.operationHints, context: setup.rules.context)
}

/// Completes the files, and prints what was recorded, redacted and left out.
private func finish(_ recorder: Recorder, outputPath: String) throws(StubError) {
    do {
        try recorder.finish()
    } catch {
        throw StubError(error.kind, "stubd: the recording is not complete, and may still hold a secret: \(error)")
    }

    var lines = ["stubd: recorded \(counted(recorder.count, "exchange")) in \(outputPath.printable)"]
    lines += list(recorder.pathsByRedactedName, under: "redacted these; pass --keep NAME for one that is no secret")
    lines += list(
        recorder.pathsByLeftOutLocation,
        under: "left these out of the rules, as they may change from run to run; pass --keep NAME for one that does not"
    )
    lines += list(
        recorder.pathsByKeptLocation,
        under:
            "kept these ids, as nothing else tells their requests apart; if they change, list them under \"volatile\"")
    Process.write(lines.map { $0 + "\n" }.joined(), to: .error)
}

/// A line for each name with its files. There are none, and no heading, if there is no name.
private func list(_ pathsByName: [String: [String]], under heading: String) -> [String] {
    guard !pathsByName.isEmpty else { return [] }

    let lines = pathsByName.sorted { $0.key < $1.key }.map { name, paths in
        "  \(name.excerpt()): \(shortList(of: paths))"
    }
    return ["stubd: \(heading)"] + lines
}
