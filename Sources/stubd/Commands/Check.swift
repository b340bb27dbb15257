#if os(Linux) || os(macOS)
import StubdCore
import StubdFormats

/// Loads the files as serving would, and says what they hold.
func check(_ arguments: Arguments) throws(StubError) {
    let setup: Setup = try loadFiles(arguments)
    Process.write("ok: \(counted(setup.rules.ruleCount, "rule")) in \(counted(setup.fileCount, "file"))\n", to: .output)
}

/// Loads what the flags name, or else what the working folder has, and prints the warnings.
func loadFiles(_ arguments: Arguments) throws(StubError) -> Setup {
    let setup: Setup =
        arguments.config == nil && arguments.stubs.isEmpty
        ? try Setup(foundIn: .workingFolder)
        : try Setup(
            configPath: arguments.config, stubs: arguments.stubs.isEmpty ? nil : arguments.stubs, base: .workingFolder)
    Process.write(setup.warnings.map { "\($0)\n" }.joined(), to: .error)
    return setup
}
#endif
