#if os(Linux) || os(macOS)
import StubdCore
import StubdSweep

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// The user's command, as each row runs it.
struct SweptCommand: Sendable {
    /// An exit code by which the command reported an error.
    struct ExitError: Error, CustomStringConvertible {
        let description: String
    }

    private let flags: SweepFlags
    private let executable: String
    private let inherited: [String: String] = ProcessInfo.processInfo.environment

    init(_ flags: SweepFlags) throws(StubError) {
        let name: String = flags.command.first ?? ""
        guard let executable = ChildProcess.executable(named: name, searchPath: inherited["PATH"] ?? "/usr/bin:/bin")
        else {
            throw StubError(
                .invalidInput, "cannot find the command \(name.quoted); check its name, PATH, and that it is executable"
            )
        }
        self.flags = flags
        self.executable = executable
        StrayProcesses.noteOlder()
    }

    func run(in sandbox: SandboxAddress, adminURL: String) async throws -> CallResult {
        var environment: [String: String] = inherited
        (environment["STUBD_URL"], environment["STUBD_ADMIN_URL"], environment["STUBD_SANDBOX"]) = (
            sandbox.url, adminURL, nil
        )
        for name in ["no_proxy", "NO_PROXY"] {
            let exempt: String = inherited[name] ?? inherited["no_proxy"] ?? inherited["NO_PROXY"] ?? ""
            environment[name] =
                exempt == "*" ? exempt : (exempt.isEmpty ? "" : exempt + ",") + "127.0.0.1,localhost,::1"
        }
        let (ending, output): (ChildProcess.Ending, String) = try await ChildProcess.run(
            executable, arguments: flags.command, environment: environment.map { "\($0)=\($1)" },
            mark: "STUBD_SANDBOX=\(sandbox.id)", timeout: flags.timeout)
        return CallResult(outcome(of: ending), output: output)
    }

    private func outcome(of ending: ChildProcess.Ending) -> CallOutcome {
        switch ending {
        case .timedOut: .hung
        case .signalled(let signal): .crashed("died of signal \(signal)")
        case .exited(0): .returned
        case .exited(let code) where (129...159).contains(code):
            .crashed("exited with \(code), a shell's word for signal \(code - 128)")
        case .exited(let code) where flags.errorCodes?.contains(where: { $0.contains(code) }) == false:
            .crashed("exited with \(code), which --error-exit does not list")
        case .exited(let code): .threw(ExitError(description: "exited with \(code)"))
        }
    }
}
#endif
