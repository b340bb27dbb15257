import StubdCore
import StubdFormats
import StubdNative
import StubdYAML

/// Loads the config and the stubs, prints their warnings and errors, and applies the flags to the config.
func loadFiles(_ arguments: Arguments) throws(StubError) -> Setup {
    var setup = try readSetup(arguments)
    printDiagnostics(setup.warnings + setup.errors)
    arguments.apply(to: &setup.config)

    if arguments.command == .record, setup.config.upstreams.isEmpty {
        throw StubError(
            .invalidInput, "there is no upstream to record; pass --upstream URL, or list \"upstreams\" in the config")
    }
    return setup
}

/// Prints each one on a line of standard error.
func printDiagnostics(_ diagnostics: [Diagnostic]) {
    Process.write(diagnostics.map { "\($0)\n" }.joined(), to: .error)
}

/// Says which values of their requests the rules of each HAR do not ask for. That is no warning, since it is meant.
func printLeftOutValues(of files: [StubFile]) {
    for file in files where !file.leftOutLocations.isEmpty {
        let locations = shortList(of: file.leftOutLocations.sorted().map { $0.excerpt() })
        let note = "the rules leave out what may change from run to run: \(locations)"
        Process.write("\(file.source.printable): note: \(note)\n", to: .error)
    }
}

/// Reads the files that the flags name, or else those in the working folder.
private func readSetup(_ arguments: Arguments) throws(StubError) -> Setup {
    let options = FormatOptions(
        context: NativeTransport.workContext,
        wireMockGlobalTemplating: arguments.has("--wiremock-global-templating"),
        parseYAML: YAML.parse,
        isForImport: arguments.command == .import,
        keepsMappings: arguments.has("--wiremock-admin"))

    if usesWorkingFolder(arguments) {
        // A daemon with no files is still of use, since the admin API can add rules.
        if arguments.command == .serve || arguments.has("--wiremock-admin"), !Setup.isFound(in: .workingFolder) {
            Process.write(
                "stubd: there is no config.json and no stubs folder in \(Location.workingFolder.path.printable), so "
                    + "there are no rules yet; run `stubd init`, or add rules through the admin API\n", to: .error)
            return Setup(awaitingFilesIn: .workingFolder, options: options)
        }
        return try Setup(foundIn: .workingFolder, options: options)
    }
    let stubs = arguments.stubs.isEmpty ? nil : arguments.stubs
    return try Setup(configPath: arguments.config, stubs: stubs, base: .workingFolder, options: options)
}

private func usesWorkingFolder(_ arguments: Arguments) -> Bool {
    guard arguments.config == nil, arguments.stubs.isEmpty else { return false }

    // Rules that happen to be in the working folder would answer some requests, which would then not be recorded.
    if arguments.command == .record { return false }

    if arguments.command == .drift { return true }

    // An upstream needs no stubs, and nor does a coverage report. So a folder that has none is not an error.
    if !arguments.upstreams.isEmpty || arguments.command == .coverage { return Setup.isFound(in: .workingFolder) }
    return true
}
