import StubdCore
import StubdPages

do {
    let arguments = try Arguments(Array(CommandLine.arguments.dropFirst()))
    if arguments.wantsHelp {
        Process.write(arguments.command.help + "\n", to: .output)
    } else if arguments.wantsVersion {
        Process.write("stubd \(stubdVersion)\n", to: .output)
    } else {
        try performCommand(arguments)
    }
    Process.end(with: 0)
} catch let error as UsageError {
    Process.write("stubd: \(error.message)\nSee `stubd --help`.\n", to: .error)
    Process.end(with: ExitCode.wrongUsage)
} catch let error as CommandNotFound {
    Process.write("\(error)\n", to: .error)
    Process.end(with: ExitCode.commandNotFound)
} catch {
    Process.write("\(error)\n", to: .error)
    Process.end(with: ExitCode.failure)
}

private func performCommand(_ arguments: Arguments) throws {
    switch arguments.command {
    case .serve: try serve(arguments)
    case .check: exitWithFailure(unless: try check(arguments))
    case .import: exitWithFailure(unless: try importStubs(arguments))
    case .ca: try printAuthority(arguments)
    case .run: Process.end(with: try run(arguments))
    case .record: exitWithFailure(unless: try record(arguments))
    case .sweep: exitWithFailure(unless: try sweep(arguments))
    case .coverage: exitWithFailure(unless: try reportCoverage(arguments))
    case .drift: exitWithFailure(unless: try reportDrift(arguments))
    case .failures: try listFailures(arguments)
    case .`init`: try writeStarter(arguments)
    case .schema: printSchema(named: arguments.operand ?? "")
    case .completions: Process.write(Completions.script(for: arguments.operand ?? ""), to: .output)
    }
}

private func exitWithFailure(unless succeeded: Bool) {
    if !succeeded {
        Process.end(with: ExitCode.failure)
    }
}

private func printSchema(named name: String) {
    guard let schema = Schema(rawValue: name) else { return }
    Process.write(schema.text, to: .output)
}
