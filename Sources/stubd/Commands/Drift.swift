import StubdCore
import StubdDrift
import StubdFormats

/// Prints how the stubs differ from the real service or from a spec, and returns whether they pass.
func reportDrift(_ arguments: Arguments) throws -> Bool {
    let setup = try loadFiles(arguments)
    let reportFiles = try arguments.reports.map { path in
        try ReportFile<DriftReport>(path, formats: ["json": { $0.json.text + "\n" }, "xml": \.junit, "html": \.html])
    }

    let report =
        if let path = arguments.openAPI {
            try compare(setup, withSpec: Location(path, from: .workingFolder))
        } else {
            try compare(setup, withServiceOf: arguments)
        }

    Process.write(report.text, to: .output)
    for file in reportFiles {
        try file.write(report)
    }
    return report.passes && setup.errors.isEmpty
}

private func compare(_ setup: Setup, withSpec file: Location) throws(StubError) -> DriftReport {
    let spec = try OpenAPISpec(file, base: .workingFolder, options: setup.options)
    printDiagnostics(spec.warnings)
    return try SpecDrift(setup, spec: spec, source: file.shown(from: .workingFolder)).run()
}

private func compare(_ setup: Setup, withServiceOf arguments: Arguments) throws(StubError) -> DriftReport {
    guard !setup.config.upstreams.isEmpty else {
        throw StubError(
            .invalidInput, "there is nothing to hold the stubs against; pass --upstream URL or --openapi FILE")
    }

    // The only warning is about the upstream's URLs in a body, which no client follows here.
    let settings = try UpstreamSettings(setup, observer: nil) { _ in }
    var drift = ServiceDrift(setup, headers: arguments.drift.headers, parameters: arguments.drift.parameters) { call in
        WholeAnswerReceiver.fetch(call, settings: settings)
    }
    return drift.run()
}
