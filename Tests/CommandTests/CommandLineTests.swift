import StubdCore
import TestSupport
import Testing

@testable import stubd

@Suite(.serialized) struct CommandLineTests {
    struct Question {
        let arguments: [String]
        let outputContains: String
    }

    @Test(arguments: [
        Question(arguments: ["--version"], outputContains: "stubd \(stubdVersion)\n"),
        Question(arguments: ["--help"], outputContains: "--fail FAILURE"),
        Question(arguments: ["check", "-h"], outputContains: "stubd check --stubs"),
        Question(arguments: ["check"], outputContains: "ok: 15 rules in 3 files\n"),
        Question(arguments: ["check", "--stubs=stubs/api"], outputContains: "ok: 11 rules in 2 files\n"),
        Question(arguments: ["failures"], outputContains: "config     status 401\n"),
    ])
    func anAnswerGoesToStandardOutput(question: Question) throws {
        let result = try Command.run(question.arguments)

        #expect(result.code == 0, "\(result)")
        #expect(result.errors == "")
        #expect(result.output.contains(question.outputContains))
    }

    @Test(arguments: Arguments.Command.allCases.map(\.rawValue))
    func eachHelpHasAnExampleAndNamesEachFlag(name: String) throws {
        let arguments = name.isEmpty ? ["--help"] : [name, "--help"]
        let help = try Command.run(arguments).output
        #expect(help.contains("Example:\n  stubd \(name)"))

        // These read the files as the daemon does, and their help names only the flags that matter to them.
        if ["failures", "import", "record"].contains(name) { return }

        let command = try #require(Arguments.Command(rawValue: name))
        for flag in command.flags where flag != "--help" && flag != "--version" {
            #expect(help.contains(flag))
        }
    }

    @Test func initWritesFilesThatPassAndOverwritesNothing() throws {
        let folder = try TemporaryFolder(["stubs/receipts.json": "[7]", "Package.swift": "mine"])

        let first = try Command.run(["init", "--library", Command.checkout], in: folder.path)
        #expect(first.code == 0, "\(first)")
        #expect(first.output.contains("kept  stubs/receipts.json"))
        #expect(folder.text(of: "Package.swift") == "mine")

        let check = try Command.run(["check", "--strict"], in: folder.path)
        #expect(check.output == "ok: 4 rules in 1 file\n")
        #expect(try Command.serving(in: folder.path).fetch("GET /receipts").text == "[7]")

        let second = try Command.run(["init"], in: folder.path)
        #expect(!second.output.contains("wrote"))
    }

    @Test func aLikelyMistakeFailsTheCheckOnlyIfItIsStrict() throws {
        let folder = try TemporaryFolder(["stubs/a.stubs.json": ruleFile(), "stubs/old.json": "{}"])

        let plain = try Command.run(["check"], in: folder.path)
        #expect(plain.code == 0)
        #expect(plain.errors.hasPrefix("stubs/old.json: warning: no rule uses"))

        let strict = try Command.run(["check", "--strict"], in: folder.path)
        #expect(strict.code == 1)
    }

    @Test func failuresNeedsNoFiles() throws {
        let emptyFolder = try TemporaryFolder()

        let lines = try Command.run(["failures"], in: emptyFolder.path).output.split(separator: "\n")

        let firstWords = lines.map { line in String(line.prefix { $0 != " " }) }
        #expect(firstWords == StubFailure.builtIn.map(\.name))
    }

    @Test(arguments: [
        Mistake(arguments: ["--prot", "1"], code: 2, advice: "did you mean \"--port\"?"),
        Mistake(arguments: ["chekc"], code: 2, advice: "did you mean \"check\"?"),
        Mistake(arguments: ["--log", "jsno"], code: 2, advice: "did you mean \"json\"?"),
        Mistake(arguments: ["completions"], code: 2, advice: "bash, zsh or fish"),
        Mistake(arguments: ["init", "--library", "good"], code: 1, advice: "source is not in"),
        Mistake(arguments: ["--port"], code: 2, advice: "needs a value"),
        Mistake(arguments: ["--port", "x"], code: 2, advice: "from 0 to 65535"),
        Mistake(arguments: ["check", "--quiet"], code: 2, advice: "does not take it"),
        Mistake(arguments: ["check", "stubs"], code: 2, advice: "--stubs PATH"),
        Mistake(arguments: ["check"], code: 1, advice: "there is no config.json and no stubs folder"),
        Mistake(arguments: ["sweep", "--shard", "3/2", "--", "true"], code: 2, advice: "K from 1 to N"),
        Mistake(arguments: ["sweep", "--shard", "1/2", "--only", "a", "--", "true"], code: 2, advice: "both choose"),
        Mistake(arguments: ["--config", "no.json"], code: 1, advice: "no.json: this config file does not exist"),
        Mistake(arguments: ["--stubs", "god"], code: 1, advice: "did you mean \"good\"?"),
        Mistake(arguments: ["--stubs", "bad"], code: 1, advice: "bad/a.stubs.json:2:32: unknown key"),
        Mistake(arguments: ["check", "--stubs", "bad"], code: 1, advice: "bad/a.stubs.json:2:32: unknown key"),
        Mistake(
            arguments: ["--stubs", "good", "--port", "0", "--fail", "timout"],
            code: 1, advice: "did you mean \"timeout\"?"),
        Mistake(
            arguments: ["--stubs", "good", "--port", "0", "--fail", "no-connection"],
            code: 1, advice: "force it on a sandbox"),
        Mistake(
            arguments: ["--stubs", "good", "--port", "0", "--bind", "nowhere"],
            code: 1, advice: "give an IP address"),
    ])
    func aMistakeGoesToStandardErrorWithItsExitCode(mistake: Mistake) throws {
        let folder = try TemporaryFolder([
            "good/a.stubs.json": ruleFile(),
            "bad/a.stubs.json": ruleFile(#"{"request": "/a", "response": {"stauts": 200}}"#),
        ])

        let result = try Command.run(mistake.arguments, in: folder.path)

        #expect(result.code == mistake.code, "\(result)")
        #expect(result.output == "")
        #expect(result.errors.contains(mistake.advice))
    }

    @Test func aPortInUseIsNamed() throws {
        let first = try Command.serving()

        let second = try Command.run(["--port", String(first.port)])

        #expect(second.code == 1)
        #expect(second.errors.hasPrefix("port \(first.port) is already in use"))
        #expect(try first.admin("GET", "health").status == 200)
    }
}
