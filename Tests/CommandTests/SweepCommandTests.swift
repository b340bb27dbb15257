import Foundation
import StubdCore
import TestSupport
import Testing

/// Shell scripts, swept by the command. In them, `ask PATH [FLAG]...` is curl, which fails on an error status.
@Suite(.serialized) struct SweepCommandTests {
    private struct Sweep {
        let code: Int32
        let output: String
        /// The rows of the JSON report.
        let rows: [JSON]

        var verdicts: [String?] { rows.map { $0["verdict"]?.string } }

        func failures(judged verdict: String) -> [String?] {
            rows.filter { $0["verdict"]?.string == verdict }.map { $0["failure"]?.string }
        }
    }

    private let folder: TemporaryFolder

    init() throws {
        folder = try TemporaryFolder([
            "stubs/a.stubs.json": ruleFile(
                #"{"request": "GET /**", "response": {"json": {"id": 1}}}"#,
                #"{"request": "POST /pay", "response": {"status": 204}}"#)
        ])
    }

    private func sweep(_ script: String, flags: [String] = []) throws -> Sweep {
        let result = try folder.sweep(script, flags + ["--report", "r.json"])
        guard let report = try? JSON.parse(folder.text(of: "r.json").bytes) else { throw TestProblem(result.errors) }
        return Sweep(code: result.code, output: result.output, rows: report["rows"]?.items ?? [])
    }

    struct Flow {
        let script: String
        let verdict: String
    }

    @Test(arguments: [
        Flow(script: "ask /a", verdict: "reported"),
        Flow(script: "ask /a || ask /a", verdict: "recovered"),
        Flow(script: "ask /a || true", verdict: "swallowed"),
        Flow(script: "ask /a || kill -SEGV $$", verdict: "crashed"),
        Flow(script: "ask /a || exit 139", verdict: "crashed"),
        Flow(script: "ask /a || exit 3", verdict: "crashed"),
        Flow(script: "ask /pay -d x || ask /pay -d x", verdict: "unsafe-retry"),
        Flow(script: "ask /pay -H Idempotency-Key:1 -d x || ask /pay -H Idempotency-Key:1 -d x", verdict: "recovered"),
        Flow(script: "ask /pay -d x || ask /pay -d y", verdict: "swallowed"),
        Flow(script: "ask /pay -F a=1 || ask /pay -F a=1", verdict: "unsafe-retry"),
        Flow(script: "ask /pay -F a=1 || ask /pay -F a=2", verdict: "swallowed"),
        Flow(script: "[ -e seen ] || { touch seen; ask /pay -d x; }", verdict: "not-fired"),
    ])
    func eachPlantedBugGetsItsVerdict(flow: Flow) throws {
        let result = try sweep(flow.script, flags: ["--failures", "server-error", "--error-exit", "1,20-30"])

        let passes = ["reported", "recovered"].contains(flow.verdict)
        #expect(result.verdicts == [flow.verdict])
        #expect(result.code == (passes ? 0 : 1))
    }

    @Test func curlUnderTheFullTableSwallowsWhatItNeverReads() throws {
        let result = try sweep("ask /a --location --compressed --max-time 2")

        let swallowed = result.failures(judged: "swallowed")
        #expect(swallowed == ["captive-portal", "malformed-json", "empty-body", "wrong-content-type"])
        #expect(result.failures(judged: "recovered") == ["redirect-loop"])
        #expect(result.failures(judged: "reported").count == 21)
        #expect(result.rows.count == 26)
    }

    @Test func theCommandUnderAFindingRepeatsJustThatRow() throws {
        let first = try sweep(#"ask "/it's"; ask /pay -d x"#, flags: ["--failures", "not-found,empty-body"])
        #expect(first.verdicts == ["swallowed", "swallowed", "reported", "not-applicable"])

        let prefix = "  repeat: stubd "
        let repeatLine = try #require(first.output.split(separator: "\n").first { $0.hasPrefix(prefix) })
        let repeatArguments = try splitAsShellWould(String(repeatLine.dropFirst(prefix.count)))
        let again = try Command.run(repeatArguments, in: folder.path)

        #expect(again.output.contains("GET /it's: not-found: swallowed"))
        #expect(again.output.hasSuffix("1 row: 1 swallowed. 1 fails.\n"))
    }

    /// Has a real shell take a command line apart, which also tests its quoting.
    private func splitAsShellWould(_ commandLine: String) throws -> [String] {
        try folder.write("split.sh", "for word in \(commandLine); do printf '%s\\n' \"$word\"; done >words".bytes)
        _ = try Command.shell("sh split.sh", in: folder.path)
        return folder.text(of: "words").split(separator: "\n").map(String.init)
    }

    @Test func theConfigAcceptsVerdictsAndAnUnusedOneIsReported() throws {
        let config = """
            {"accept": [
                {"request": "GET /log", "verdict": "swallowed", "reason": "optional"},
                {"verdict": "hung", "reason": "old"}
            ]}
            """
        try folder.write("config.json", config.bytes)

        let result = try sweep("ask /log; ask /a", flags: ["--failures", "not-found"])

        #expect(result.code == 0)
        #expect(result.rows.map { $0["accepted"]?.string } == ["optional", nil])
        #expect(
            result.output.contains("warning: an acceptance no longer applies; remove it: hung for any request (old)"))
    }

    @Test func mutationsReachACommand() throws {
        let result = try sweep(#"[ "$(ask /a)" = '{"id":1}' ]"#, flags: ["--failures", "none", "--mutate"])

        #expect(result.verdicts == ["rejected-key", "needed", "needed", "needed"])
    }

    @Test func textFromRequestsAndOutputStaysTextAndIsBounded() throws {
        // It prints markup, control characters and a megabyte of zeros, and asks for a path with markup in it.
        let script = #"printf '<script>\033[2J\001]]>'; head -c 1000000 /dev/zero; ask '/<b>&"'; echo " end $no_proxy""#

        let result = try sweep(script, flags: ["--failures", "not-found", "--report", "r.xml", "--report", "r.html"])

        let output = try #require(result.rows.first?["output"]?.string)
        #expect(output.hasPrefix("<script>\u{1B}"))
        #expect(output.hasSuffix("127.0.0.1,localhost,::1\n"))
        #expect(output.utf8.count < 9000)

        for name in ["r.xml", "r.html"] {
            let report = folder.text(of: name)
            let controlBytes = report.utf8.filter { $0 < UInt8(ascii: " ") && $0 != UInt8(ascii: "\n") }
            #expect(report.contains(#"&#60;script&#62;\u{1B}[2J\u{01}]]&#62;"#), "\(name)")
            #expect(report.contains("GET /&#60;b&#62;&#38;&#34;"), "\(name)")
            #expect(!report.contains("<script"), "\(name)")
            #expect(controlBytes.isEmpty, "\(name)")
        }
    }

    #if os(Linux)
    /// A zombie, whose state is `Z`, has ended.
    private func isRunning(_ pid: Substring) -> Bool {
        guard let file = FileHandle(forReadingAtPath: "/proc/\(pid)/stat") else { return false }
        guard let status = try? file.readToEnd() else { return false }
        return !status.lossyText.contains(") Z ")
    }

    struct Stop {
        let timeout: String
        let signal: Int32?
        let code: Int32
        let reportsHungRow: Bool
    }

    @Test(arguments: [
        Stop(timeout: "3s", signal: nil, code: 1, reportsHungRow: true),
        Stop(timeout: "1h", signal: SIGINT, code: 130, reportsHungRow: false),
    ])
    func nothingOutlivesAHungRowOrAnInterrupt(stop: Stop) throws {
        // Each run starts two sleepers, of which one leaves the process group. The run that meets the failure hangs.
        let script = """
            sleep 600 & echo $! >>pids
            setsid sleep 600 & echo $! >>pids
            ask /pay -d x || { touch stuck; wait; }
            """
        let flags = ["--failures", "not-found", "--timeout", stop.timeout]
        let command = try Command(sweepArguments(for: script, flags: flags), in: folder.path)
        try eventually("the row began") { folder.contains("stuck") }

        let result = try command.finish(sending: stop.signal)

        #expect(result.code == stop.code)
        #expect(result.output.contains("not-found: hung") == stop.reportsHungRow)
        let pids = folder.text(of: "pids").split(separator: "\n")
        #expect(pids.count == 6, "two from each of the two clean runs, and two from the row")
        try eventually("they all ended") { !pids.contains(where: isRunning) }
    }
    #endif

    @Test(arguments: [
        Mistake(arguments: ["--", "no-such-command"], code: 127, advice: "cannot find the command"),
        Mistake(arguments: [], code: 2, advice: "the command to sweep is missing"),
        Mistake(
            arguments: ["--failures", "timout", "--", "touch", "ran"], code: 1, advice: "did you mean \"timeout\"?"),
        Mistake(
            arguments: ["--report", "no/r.json", "--", "touch", "ran"], code: 1, advice: "cannot write the report"),
        Mistake(arguments: ["--report", "r.txt", "--", "touch", "ran"], code: 1, advice: ".json, .xml or .html"),
        Mistake(arguments: ["--timeout", "5", "--", "touch", "ran"], code: 2, advice: "its unit"),
        Mistake(arguments: ["--", "true"], code: 1, advice: "made no request"),
        Mistake(
            arguments: ["--", "sh", "-c", "echo why; exit 3"], code: 1, advice: "exited with 3 with no failure forced"),
        Mistake(arguments: ["--", "sh", "-c", "curl -s -X PUT $STUBD_URL/a"], code: 1, advice: "met a miss"),
        Mistake(
            arguments: ["--only", "GET /a: timeot", "--", "sh", "-c", "curl -s $STUBD_URL/a"],
            code: 1, advice: "did you mean \"GET /a: timeout\"?"),
    ])
    func aMistakeIsAClearErrorBeforeAnyRow(mistake: Mistake) throws {
        let result = try Command.run(["sweep"] + mistake.arguments, in: folder.path)

        #expect(result.code == mistake.code, "\(result)")
        #expect(result.output == "")
        #expect(result.errors.contains(mistake.advice))
        #expect(!folder.contains("ran"))
    }
}
