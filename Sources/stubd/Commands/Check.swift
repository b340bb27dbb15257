import StubdCore
import StubdFormats

/// Loads the files as serving would, says what they hold, and returns whether they pass.
func check(_ arguments: Arguments) throws(StubError) -> Bool {
    let setup = try loadFiles(arguments)

    // Loading has printed the errors and the usual warnings. Only this command looks for likely mistakes as well.
    let likelyMistakes = setup.checkWarnings
    printDiagnostics(likelyMistakes)
    printLeftOutValues(of: setup.files)

    let emptyPaths = setup.pathsWithAllLeftOut
    printDiagnostics(emptyPaths)

    let errorCount = setup.errors.count + emptyPaths.count
    let warningCount = setup.warnings.count + likelyMistakes.count
    let failsOnWarnings = arguments.isStrict && warningCount > 0
    let passes = errorCount == 0 && !failsOnWarnings

    var counts = [setup.summary]
    if setup.leftOut > 0 {
        counts.append("\(setup.leftOut) left out")
    }
    if errorCount > 0 {
        counts.append(counted(errorCount, "error"))
    }
    if warningCount > 0 {
        counts.append(counted(warningCount, "warning"))
    }

    let result = passes ? "ok" : "failed"
    Process.write("\(result): \(counts.joined(separator: ", "))\n", to: .output)
    return passes
}
