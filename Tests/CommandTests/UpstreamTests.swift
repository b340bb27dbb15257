import Foundation
import StubdCore
import TestSupport
import Testing

/// A second stubd stands in for the real service.
@Suite(.serialized) final class UpstreamTests {
    private let service: Command
    private let folder: TemporaryFolder

    init() throws {
        folder = try TemporaryFolder([
            "real/a.stubs.json": ruleFile(
                #"{"request": "GET /list", "response": {"body": "[1, 2,\n 3]", "headers": {"Content-Type": "application/json", "X-Real": "1"}}}"#,
                #"{"request": "GET /poll", "responses": [{"body": "wait"}, {"body": "wait"}, {"body": "done"}]}"#,
                #"{"request": "GET /image", "response": {"base64": "AP+JUE5HDQo=", "headers": {"Content-Type": "image/png"}}}"#,
                #"{"request": "POST /login", "response": {"json": {"access_token": "tok-4711-abc"}, "headers": {"Set-Cookie": "sid=cookie-0815; Path=/"}}}"#,
                #"{"request": "/away", "response": {"status": 302, "headers": {"Location": "/list"}}}"#,
                #"{"request": "/slow", "response": "timeout"}"#,
                #"{"request": "/**", "response": {"body": "{{request.method}} {{request.url}} {{request.body}}", "template": true}}"#
            ),
            "own/a.stubs.json": ruleFile(#"{"request": "GET /own", "response": {"body": "stubbed"}}"#),
        ])
        service = try Command.serving(["--stubs", "real", "--quiet"], in: folder.path)
    }

    /// Starts a daemon that has a rule for `/own`, and passes other requests on.
    private func startDaemon(upstream: String, flags: [String] = []) throws -> Command {
        try Command.serving(["--stubs", "own", "--quiet", "--upstream", upstream] + flags, in: folder.path)
    }

    /// Starts `stubd record`, which writes to the folder `out`.
    private func startRecorder(upstream: String, flags: [String] = []) throws -> Command {
        try Command.serving(["record", "--quiet", "--out", "out", "--upstream", upstream] + flags, in: folder.path)
    }

    /// Sweeps a shell script whose requests are passed on to the service.
    private func sweep(_ script: String, flags: [String]) throws -> Command.Result {
        let arguments = ["sweep", "--stubs", "own", "--upstream", service.url] + flags
        return try Command.run(arguments + ["--", "sh", "-c", script], in: folder.path)
    }

    private func journal(of daemon: Command) throws -> [JSON] {
        try daemon.admin("GET", "journal").json["entries"]?.items ?? []
    }

    // MARK: Passing requests on

    @Test func onlyARequestWithNoRuleIsPassedOn() throws {
        let daemon = try startDaemon(upstream: service.url + "/v1/")

        #expect(try daemon.fetch("GET /own").text == "stubbed")
        #expect(try journal(of: service).isEmpty)

        let headers: StubHeaders = [
            "Authorization": "a", "Proxy-Authorization": "b", "Connection": "X-Hop", "X-Hop": "c",
        ]
        let echo = try daemon.fetch("PATCH /a/../%2F?b=+", headers: headers, body: "hi")
        #expect(echo.text == "PATCH /v1/a/../%2F?b=+ hi")

        let arrivedHeaders = try #require(journal(of: service).first?["headers"]?.members)
        let arrivedNames = arrivedHeaders.map(\.key).sorted()
        #expect(arrivedNames == ["Authorization", "Content-Length", "Host", "Via"])
        #expect(try journal(of: daemon).last?["upstream"]?.string == service.url)
    }

    @Test func aRedirectIsNotFollowedAndHEADKeepsItsLength() throws {
        let daemon = try startDaemon(upstream: service.url)

        #expect(try daemon.fetch("GET /away").headers["Location"] == "/list")
        #expect(try journal(of: service).count == 1)
        #expect(try daemon.connect().request("HEAD /list").readHead().headers["Content-Length"] == "10")
    }

    @Test func stubdIsNoOpenProxy() throws {
        // A daemon with no upstream passes nothing on.
        let plain = try Command.serving(["--stubs", "own"], in: folder.path)
        #expect(try plain.fetch("GET \(service.url)/list").headers["Stubd-Miss"] == "1")

        // A sandbox cannot name an upstream, either in its options or through a config.
        for options in [#"{"upstreams": ["\#(service.url)"]}"#, #"{"upstream": "\#(service.url)"}"#] {
            #expect(try plain.admin("POST", "sandboxes", options).status == 400, "\(options)")
        }
        try folder.write("up.json", #"{"stubs": "own", "upstreams": ["\#(service.url)"]}"#.bytes)
        let created = try plain.admin("POST", "sandboxes", #"{"config": "up.json"}"#)
        let sandbox = try Port(url: created.json["url"]?.string)
        #expect(try sandbox.fetch("GET /list").status == 404)

        // An upstream for one host gets the requests of no other host or port.
        let forOneHost = try startDaemon(upstream: "api.example.test=" + service.url)
        for target in ["http://other.test/list", "http://api.example.test:81/list", "\(plain.url)/list"] {
            #expect(try forOneHost.fetch("GET " + target).headers["Stubd-Miss"] == "1", "\(target)")
        }

        #expect(try journal(of: service).isEmpty)
        #expect(try forOneHost.fetch("GET http://api.example.test/list").status == 200)
    }

    @Test func aForcedFailureIsDoneToTheRealAnswerOrLeavesTheServiceAlone() throws {
        let daemon = try startDaemon(upstream: service.url)

        try daemon.admin("PUT", "failure", #"{"failure": "server-error"}"#)
        #expect(try daemon.fetch("POST /pay").status == 500)
        #expect(try journal(of: service).isEmpty)

        try daemon.admin("PUT", "failure", #"{"failure": "malformed-json", "skip": 1, "times": 1}"#)
        #expect(try daemon.fetch("GET /list").text == "[1, 2,\n 3]")
        #expect(try daemon.fetch("GET /list").text == "[1, 2")
        #expect(try daemon.fetch("GET /list").text == "[1, 2,\n 3]")
    }

    @Test func aSweepFailsRequestsThatArePassedOn() throws {
        let result = try sweep("curl -sf $STUBD_URL/list", flags: ["--failures", "truncated-body,malformed-json"])

        #expect(result.code == 1)
        #expect(result.output.contains("GET /list: malformed-json: swallowed"))
        #expect(!result.output.contains("truncated-body: "))
    }

    @Test(arguments: ["connection-drop", "rate-limited"])
    func aRowFailsIfTheUpstreamGaveTheErrorThatWasReported(serviceFailure: String) throws {
        // The two clean runs get their answers. After that /poll fails, and hides that the failure of /list is swallowed.
        try service.admin("PUT", "failure", #"{"failure": "\#(serviceFailure)", "request": "/poll", "skip": 2}"#)
        let script = "curl -s $STUBD_URL/list; curl -sf $STUBD_URL/poll"

        let result = try sweep(script, flags: ["--only", "GET /list: not-found"])

        #expect(result.code == 1)
        #expect(result.output.contains("the row proves nothing"))
    }

    @Test func theUpstreamsCertificateIsVerified() throws {
        let secureURL = service.url.replacing("http", with: "https")

        let refused = try startDaemon(upstream: secureURL).fetch("GET /list")
        #expect(refused.status == 502)
        #expect(refused.text.contains("not trusted"))
        #expect(try journal(of: service).isEmpty)

        let trusting = try startDaemon(upstream: secureURL, flags: ["--upstream-ca", Command.authorityFile])
        #expect(try trusting.fetch("GET /list").headers["X-Real"] == "1")
    }

    // MARK: Recording

    @Test func anUpstreamThatIsSlowOrDownSaysSoAndIsNotRecorded() throws {
        let recorder = try startRecorder(upstream: service.url, flags: ["--upstream-timeout", "100ms"])
        let slow = try recorder.fetch("GET /slow")
        #expect(slow.status == 504)
        #expect(slow.text.contains("did not answer within 100ms"))
        _ = try recorder.finish(sending: SIGTERM)

        let closedSandbox = try service.admin("POST", "sandboxes", #"{"failure": "no-connection"}"#)
        let closedURL = try #require(closedSandbox.json["url"]?.string)
        let down = try startRecorder(upstream: closedURL).fetch("GET /list")
        #expect(down.status == 502)
        #expect(down.text.contains("the upstream \(closedURL) gave no answer"))

        #expect(try FileManager.default.subpathsOfDirectory(atPath: folder.path + "/out") == [])
    }

    @Test func aRecordingSurvivesAKillAndReplaysTheSame() throws {
        struct Answer: Equatable {
            let status: Int
            let contentType: String
            let location: String
            let body: [UInt8]
        }
        func answers(of daemon: Command) throws -> [Answer] {
            let responses = [
                try daemon.fetch("GET /poll"),
                try daemon.fetch("GET /image"),
                try daemon.fetch("GET /poll"),
                try daemon.fetch("GET /list"),
                try daemon.fetch("GET /poll"),
                try daemon.fetch("GET /poll"),
                try daemon.fetch("GET /q?a=1"),
                try daemon.fetch("GET /q?a=2"),
                try daemon.fetch("PUT /q", body: "one"),
                try daemon.fetch("PUT /q", body: "two"),
                try daemon.fetch("GET /away"),
            ]
            return responses.map { response in
                Answer(
                    status: response.status, contentType: response.headers["Content-Type"] ?? "",
                    location: response.headers["Location"] ?? "", body: response.body)
            }
        }

        let recorder = try startRecorder(upstream: service.url)
        let liveAnswers = try answers(of: recorder)
        #expect(try recorder.finish(sending: SIGKILL).code == -SIGKILL)

        let check = try Command.run(["check", "--strict", "--stubs", "out"], in: folder.path)
        #expect(check.output == "ok: 8 rules in 6 files\n")

        let replay = try Command.serving(["--stubs", "out"], in: folder.path)
        #expect(try answers(of: replay) == liveAnswers)

        let image = try #require(FileManager.default.contents(atPath: folder.path + "/out/fixtures/get-image.png"))
        #expect(Array(image) == Base64.decode("AP+JUE5HDQo="))
    }

    @Test func theClientGetsSecretsAndTheDiskDoesNot() throws {
        let recorder = try startRecorder(upstream: service.url, flags: ["--redact", "badge"])

        let login = try recorder.fetch("POST /login", body: #"{"password": "hunter2"}"#)
        #expect(login.text.contains("tok-4711-abc"))
        #expect(login.headers["Set-Cookie"] == "sid=cookie-0815; Path=/")
        _ = try recorder.fetch(
            "GET /me/tok-4711-abc?badge=b-77&page=2", headers: ["Authorization": "Bearer tok-4711-abc"])

        let namesAndContents = try Command.shell("find out; find out -type f -exec cat {} +", in: folder.path).output
        #expect(namesAndContents.contains("REDACTED"))
        for secret in ["4711", "0815", "hunter2", "b-77"] {
            #expect(!namesAndContents.contains(secret))
        }

        // In a replay, any value matches where a secret was, and the rest of the request must be the same.
        let replay = try Command.serving(["--stubs", "out"], in: folder.path)
        #expect(try replay.fetch("GET /me/tok-4711-abc?badge=b-77&page=2").status == 200)
        #expect(try replay.fetch("GET /me/REDACTED?badge=x&page=2").status == 200)
        #expect(try replay.fetch("GET /me/x?badge=x&page=3").status == 404)
    }

    @Test func aRecorderEndsWithWhatItRedactedAndLeavesAKeptName() throws {
        let recorder = try startRecorder(upstream: service.url, flags: ["--keep", "sid"])
        _ = try recorder.fetch("POST /login")

        let errors = try recorder.finish(sending: SIGTERM).errors
        #expect(errors.hasSuffix("is no secret\n  access_token: fixtures/post-login.json\n"))
        #expect(folder.text(of: "out/post-login.stubs.json").contains("sid=cookie-0815"))
    }

    @Test func aSecondRecorderOnOneFolderIsRefused() throws {
        let first = try startRecorder(upstream: service.url)

        let arguments = ["record", "--port", "0", "--out", "./out/", "--upstream", service.url]
        let second = try Command.run(arguments, in: folder.path)

        #expect(second.code == 1)
        #expect(second.errors.contains("another stubd is recording"))
        #expect(try first.fetch("GET /list").status == 200)
    }

    @Test func nothingIsOverwrittenWithoutForce() throws {
        try folder.write("out/get-list.stubs.json", "mine".bytes)
        try folder.write("out/fixtures/get-list-2.json", "mine".bytes)

        let recorder = try startRecorder(upstream: service.url)
        _ = try recorder.fetch("GET /list")
        let errors = try recorder.finish(sending: SIGTERM).errors
        #expect(errors.contains("get-list.stubs.json exists, so this went to get-list-2.stubs.json"))
        #expect(folder.text(of: "out/get-list.stubs.json") == "mine")
        #expect(folder.text(of: "out/fixtures/get-list-2.json") == "mine")

        try folder.write("out/get-list~2.stubs.json", "an old further file".bytes)
        _ = try startRecorder(upstream: service.url, flags: ["--force"]).fetch("GET /list")
        #expect(!FileManager.default.fileExists(atPath: folder.path + "/out/get-list~2.stubs.json"))
        #expect(folder.text(of: "out/get-list.stubs.json").contains("GET /list"))
    }
}
