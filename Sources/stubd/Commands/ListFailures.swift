import StubdCore
import StubdEngine
import StubdFormats
import StubdNative

/// Prints a line for each failure: its name, its table and what a client sees.
func listFailures(_ arguments: Arguments) throws(StubError) {
    let custom = try customFailures(inConfig: arguments.config)
    // A failure of the config takes the place of a built-in one with the same name.
    let builtIn = StubFailure.builtIn.filter { failure in !custom.contains { $0.name == failure.name } }

    var entries = builtIn.map { ListEntry(name: $0.name, table: smallestTable(with: $0), summary: $0.summary) }
    entries += custom.map { ListEntry(name: $0.name, table: "config", summary: $0.summary) }

    let nameWidth = entries.map(\.name.count).max() ?? 0
    let tableWidth = "websocket".count
    let lines = entries.map { "\($0.name.padded(to: nameWidth))  \($0.table.padded(to: tableWidth))  \($0.summary)\n" }
    Process.write(lines.joined(), to: .output)
}

private struct ListEntry {
    let name: String
    let table: String
    let summary: String
}

/// Returns the failures that a config defines. With no path, it tries `config.json` in the working folder.
private func customFailures(inConfig path: String?) throws(StubError) -> [CustomFailure] {
    do throws(StubError) {
        let options = FormatOptions(context: NativeTransport.workContext)
        let setup = try Setup(configPath: path ?? "config.json", stubs: [], base: .workingFolder, options: options)
        return setup.rules.customFailures
    } catch {
        // A config.json that nobody named may be missing, or belong to another tool.
        if path == nil { return [] }
        throw error
    }
}

/// The name of the smallest built-in list that has the failure. One that is in no list runs only if it is named.
private func smallestTable(with failure: StubFailure) -> String {
    let tables: KeyValuePairs<String, [StubFailure]> = [
        "standard": .standard,
        "full": .full,
        "thorough": .thorough + StubFailure.graphQLRows,
    ]
    for (name, failures) in Array(tables) + StubFailure.protocolTables where failures.contains(failure) {
        return name
    }
    return "by name"
}
