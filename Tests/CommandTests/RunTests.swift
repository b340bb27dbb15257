import Foundation
import StubdCore
import TestSupport
import Testing

@Suite(.serialized) struct RunTests {
    struct Ending {
        let lastCommand: String
        let code: Int32
    }

    @Test(arguments: [
        Ending(lastCommand: "exit 7", code: 7),
        Ending(lastCommand: "kill -9 $$", code: 137),
    ])
    func theStreamsAndTheExitCodeAreTheCommands(ending: Ending) throws {
        let script = "cat; echo out; echo err >&2; \(ending.lastCommand)"

        let result = try Command.shell("echo in | $STUBD run -- sh -c '\(script)'")

        #expect(result.code == ending.code)
        #expect(result.output == "in\nout\n")
        #expect(result.errors == "err\n")
    }

    @Test(arguments: [SIGTERM, SIGINT, SIGHUP])
    func aSignalIsPassedOnWhileTheDaemonStillServes(signal: Int32) throws {
        // The script exits with 42 only if it gets the signal, and can then still reach the daemon.
        let script = """
            trap 'curl -sf $STUBD_URL/_stubd/health >/dev/null && exit 42' TERM INT HUP
            echo ready
            for n in $(seq 400); do sleep 0.05; done
            """
        let command = try Command(["run", "--", "sh", "-c", script])
        try #require(command.nextLine() == "ready")

        let result = try command.finish(sending: signal)

        #expect(result.code == 42)
    }

    /// Words for the command line, and the exit code to expect.
    struct Invocation {
        let arguments: [String]
        let code: Int32
    }

    @Test(arguments: [
        Invocation(arguments: ["run"], code: 0),
        Invocation(arguments: ["run", "--strict"], code: 1),
    ])
    func missesAreSummedUpAndFailAStrictRun(invocation: Invocation) throws {
        let script = "curl -s $STUBD_URL/reciepts $STUBD_URL/reciepts $STUBD_URL/receipts >/dev/null"

        let result = try Command.run(invocation.arguments + ["--", "sh", "-c", script])

        #expect(result.code == invocation.code)
        #expect(result.output == "")
        #expect(result.errors.hasPrefix("stubd: 2 misses\nGET /reciepts  miss  2 times\n  nearest: "))
    }

    @Test(arguments: [["run"], ["sweep", "--failures", "not-found", "--jobs", "1"]])
    func theCommandGetsEveryVariable(words: [String]) throws {
        let folder = try TemporaryFolder(["stubs/a.stubs.json": ruleFile(#"{"request": "/", "response": {}}"#)])
        let script = "env >env.txt; curl -sf $STUBD_URL"

        let result = try Command.run(
            words + ["--", "sh", "-c", script], in: folder.path, environment: ["no_proxy": "*,corp.test"])
        #expect(result.code == 0)

        let variables = parseVariables(folder.text(of: "env.txt"))
        let url = try #require(variables["STUBD_URL"])
        let adminURL = try #require(variables["STUBD_ADMIN_URL"])

        for prefix in ["TEST_RUNNER_", "SIMCTL_CHILD_"] {
            #expect(variables[prefix + "STUBD_URL"] == url, "\(prefix)")
            #expect(variables[prefix + "STUBD_ADMIN_URL"] == adminURL, "\(prefix)")
        }
        for name in ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
            #expect(variables[name] == url, "\(name)")
        }
        for name in ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"] {
            #expect(variables[name] == Command.authorityFile, "\(name)")
        }
        for name in ["no_proxy", "NO_PROXY"] {
            #expect(variables[name] == "corp.test,127.0.0.1,localhost,::1", "\(name)")
        }
    }

    @Test(arguments: [
        Invocation(arguments: ["run"], code: 2),
        Invocation(arguments: ["run", "--", "no-such-command"], code: 127),
        Invocation(arguments: ["run", "--fail", "nope", "--", "true"], code: 1),
        Invocation(arguments: ["record", "--out", "a"], code: 2),
        Invocation(arguments: ["--upstream", "ftp://a.test"], code: 2),
    ])
    func aWrongCommandLineRunsNothing(invocation: Invocation) throws {
        let result = try Command.run(invocation.arguments)

        #expect(result.code == invocation.code)
        #expect(result.output == "")
        #expect(result.errors != "")
    }

    /// Parses the output of `env`. If a name comes twice, the first value counts.
    private func parseVariables(_ text: String) -> [String: String] {
        var variables: [String: String] = [:]
        for line in text.split(separator: "\n") {
            let (name, value) = String(line).cut(at: "=")
            if variables[name] == nil {
                variables[name] = value
            }
        }
        return variables
    }
}
