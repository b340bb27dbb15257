import StubdCore
import StubdTrials

/// The command that `stubd sweep` tests. It runs once for each row, against that row's sandbox, which is a private port
/// with its own journal.
struct SweptCommand: Sendable {
    /// An exit code by which the command reported an error.
    struct ExitError: Error, CustomStringConvertible {
        let description: String
    }

    private let flags: SweepFlags
    private let executable: String
    private let program: [String]
    private let environment: ClientEnvironment

    init(_ program: [String], flags: SweepFlags) throws {
        environment = try ClientEnvironment()
        executable = try environment.executable(named: program.first ?? "")
        self.program = program
        self.flags = flags
        StrayProcesses.ignoreExistingProcesses()
    }

    /// Runs the command once against a row's sandbox. With `--check`, the result has a closure that runs the check.
    func run(with setting: CallSetting, adminURL: String) async throws -> CallResult {
        let variables = environment.entries(url: setting.sandbox.url, adminURL: adminURL)
        // This tells the command its sandbox. No other run has the same entry, so it also marks this run's processes.
        let marker = "STUBD_SANDBOX=\(setting.sandbox.id)"
        let result = try await ChildProcess.run(
            executable, arguments: program, environment: variables, marker: marker, timeout: flags.timeout,
            keepsStandardOutput: flags.needsSameOutput)

        let standardOutput = flags.needsSameOutput ? try comparableOutput(of: result, in: setting.sandbox) : nil
        guard let check = flags.check else {
            return CallResult(outcome(of: result), output: result.output.excerpt, standardOutput: standardOutput)
        }

        let checkVariables =
            variables.filter { !$0.hasPrefix("STUBD_ROW=") && !$0.hasPrefix("STUBD_EXIT_CODE=") }
            + ["STUBD_ROW=\(setting.row)", "STUBD_EXIT_CODE=\(result.termination.shellCode)"]
        return CallResult(outcome(of: result), output: result.output.excerpt, standardOutput: standardOutput) {
            try await runCheck(check, variables: checkVariables, marker: marker)
        }
    }

    /// Runs the shell command of `--check`. Returns what went wrong, or nil if it passed.
    private func runCheck(_ check: String, variables: [String], marker: String) async throws -> String? {
        let result = try await ChildProcess.run(
            "/bin/sh", arguments: ["sh", "-c", check], environment: variables, marker: marker, timeout: flags.timeout,
            keepsStandardOutput: false)

        switch result.termination {
        case .exited(0):
            return nil
        case .timedOut:
            return "--check outlived the deadline of \(flags.timeout.text)"
        case .exited, .signalled:
            let problem = "--check exited with \(result.termination.shellCode)"
            guard let lastLine = result.output.tail.split(separator: "\n").last else { return problem }
            return "\(problem): \(String(lastLine).excerpt())"
        }
    }

    /// Returns the standard output for `--same-output`, with placeholders for the sandbox's address and id.
    ///
    /// Each run has a port and a sandbox of its own, so a command that prints them would never print the same twice.
    private func comparableOutput(of result: ChildProcess.Result, in sandbox: SandboxAddress) throws -> [UInt8] {
        guard let output = result.output.standardOutput else {
            // The output was too large to keep. That is no error for a run that failed, which is not compared, and may
            // have printed any amount in an endless loop.
            guard case .exited(0) = result.termination else { return [] }

            let mebibytes = CommandOutput.largestStandardOutput >> 20
            throw StubError(
                .invalidInput,
                "the command printed over \(mebibytes) MiB, which is more than --same-output compares; "
                    + "have it print a checksum")
        }

        let address = URLParts(sandbox.url).authority ?? sandbox.url
        let withoutAddress = output.replacingAll(address.bytes, with: "STUBD_ADDRESS".bytes)
        return withoutAddress.replacingAll(sandbox.id.bytes, with: "STUBD_SANDBOX".bytes)
    }

    private func outcome(of result: ChildProcess.Result) -> CallOutcome {
        switch result.termination {
        case .timedOut: .hung
        case .signalled(let signal): .crashed("died of signal \(signal)")
        case .exited(0): .returned
        case .exited(let code): outcome(ofExitCode: code, output: result.output)
        }
    }

    /// Tells a crash from a reported error, for an exit code that is not 0.
    private func outcome(ofExitCode code: Int32, output: CommandOutput) -> CallOutcome {
        if let signal = ExitCode.signal(meantBy: code) {
            return .crashed("exited with \(code), a shell's word for signal \(signal)")
        }
        if let errorCodes = flags.errorCodes, !errorCodes.contains(where: { $0.contains(code) }) {
            return .crashed("exited with \(code), which --error-exit does not list")
        }
        if let line = ProgrammingError.line(in: output.tail, exitCode: code) {
            return .programmingError(line)
        }
        return .threw(ExitError(description: "exited with \(code)"))
    }
}

extension [UInt8] {
    fileprivate func replacingAll(_ old: [UInt8], with new: [UInt8]) -> [UInt8] {
        var result: [UInt8] = []
        var rest = self[...]
        while let index = rest.firstIndex(ofBytes: old) {
            result += rest[..<index]
            result += new
            rest = rest[(index + old.count)...]
        }
        return result + rest
    }
}
