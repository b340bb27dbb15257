import StubdCore
import StubdFormats
import StubdRecording

/// Writes the stubs of other tools as rule files, and returns whether all of their files were valid.
func importStubs(_ arguments: Arguments) throws(StubError) -> Bool {
    let outputPath = arguments.output ?? ""
    let folder = try OutputFolder(outputPath, from: .workingFolder)
    let setup = try loadFiles(arguments)

    let sources = setup.files.filter { $0.format != .own }
    let ruleCount = sources.reduce(0) { $0 + $1.ruleCount }
    guard ruleCount > 0 else {
        let paths = arguments.stubs.map(\.quoted).listed("or")
        throw StubError(
            .invalidInput,
            "nothing in \(paths) can be imported; name WireMock mappings, .tail files, a HAR, OpenAPI, a DVR cassette or a Postman collection"
        )
    }

    let export = try RuleExport(sources)
    try folder.write(export.files, force: arguments.isForced)
    printDiagnostics(sources.flatMap(\.credentials))
    printLeftOutValues(of: sources)

    let rules = counted(ruleCount, "rule")
    let ruleFiles = counted(export.ruleFileCount, "rule file")
    let fixtures = counted(export.files.count - export.ruleFileCount, "fixture")
    let leftOut = setup.leftOut == 0 ? "" : ", \(setup.leftOut) left out"
    Process.write("wrote \(rules) to \(outputPath.printable) as \(ruleFiles) and \(fixtures)\(leftOut)\n", to: .output)
    return setup.errors.isEmpty
}
