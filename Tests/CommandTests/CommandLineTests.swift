import StubdCore
import TestSupport
import Testing

@Suite(.serialized) struct CommandLineTests {
    @Test(arguments: [
        (["--version"], "stubd \(stubdVersion)\n"), (["--help"], "--fail FAILURE"),
        (["check", "-h"], "stubd check --stubs"),
        (["check"], "ok: 15 rules in 3 files\n"), (["check", "--stubs=stubs/api"], "ok: 11 rules in 2 files\n"),
        (["failures"], "config    status 401\n"),
    ])
    func anAnswerGoesToStandardOutput(arguments: [String], expected: String) throws {
        let result = try Command(arguments).finish()
        #expect(result.code == 0 && result.errors == "" && result.output.contains(expected), "\(result)")
    }

    @Test func failuresNeedsNoFiles() throws {
        let folder = try TemporaryFolder()
        let names = try Command(["failures"], in: folder.path).finish().output.split(separator: "\n").map {
            String($0.prefix { $0 != " " })
        }
        #expect(names == StubFailure.builtIn.map(\.name))
    }

    @Test(arguments: [
        (["--prot", "1"], 2, "did you mean \"--port\"?"), (["chekc"], 2, "did you mean \"check\"?"),
        (["--port"], 2, "needs a value"),
        (["--port", "x"], 2, "from 0 to 65535"), (["check", "--quiet"], 2, "does not take it"),
        (["check", "stubs"], 2, "--stubs PATH"),
        ([], 1, "there is no config.json and no stubs folder"),
        (["--config", "no.json"], 1, "no.json: this config file does not exist"),
        (["--stubs", "god"], 1, "did you mean \"good\"?"),
        (["--stubs", "bad"], 1, "bad/a.stubs.json:2:32: unknown key"),
        (["check", "--stubs", "bad"], 1, "bad/a.stubs.json:2:32: unknown key"),
        (["--stubs", "good", "--port", "0", "--fail", "timout"], 1, "did you mean \"timeout\"?"),
        (["--stubs", "good", "--port", "0", "--fail", "no-connection"], 1, "force it on a sandbox"),
        (["--stubs", "good", "--port", "0", "--bind", "nowhere"], 1, "give an IP address"),
    ])
    func aMistakeGoesToStandardErrorWithItsExitCode(arguments: [String], code: Int32, advice: String) throws {
        let folder = try TemporaryFolder([
            "good/a.stubs.json": ruleFile(),
            "bad/a.stubs.json": ruleFile(#"{"request": "/a", "response": {"stauts": 200}}"#),
        ])
        let result = try Command(arguments, in: folder.path).finish()
        #expect(result.code == code && result.output == "" && result.errors.contains(advice), "\(result)")
    }

    @Test func aPortInUseIsNamed() throws {
        let first = try Command.serving()
        let second = try Command(["--port", String(first.port)]).finish()
        #expect(second.code == 1 && second.errors.hasPrefix("port \(first.port) is already in use"))
        #expect(try first.admin("GET", "health").status == 200)
    }
}
