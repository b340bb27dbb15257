import Foundation
import StubdCore
import StubdFormats
import TestSupport
import Testing

/// Recordings and HAR files tell requests apart in the same way, so each of these tests runs on both.
@Suite struct ReplayTests {
    enum Source: CaseIterable {
        case recording, har

        func served(_ exchanges: SampleExchange..., volatile: [String] = [], keep: [String] = []) throws -> Served {
            guard self == .har else { return try recorded(exchanges, keeping: keep, volatile: volatile).served }

            let config = JSON.object([
                "stubs": .string("a.har"), "volatile": .strings(volatile), "keep": .strings(keep),
            ])
            let har = JSON.object(["log": .object(["entries": .array(exchanges.map(Self.entry))])])
            return try Served(TemporaryFolder(["a.har": har.text, "config.json": config.text]), config: "config.json")
        }

        private static func entry(_ exchange: SampleExchange) -> JSON {
            func list(_ headers: StubHeaders) -> JSON {
                .array(headers.map { .object(["name": .string($0.name), "value": .string($0.value)]) })
            }
            let (method, target) = exchange.request.cut(at: " ")
            return .object([
                "startedDateTime": .string(Date().ISO8601Format()),
                "request": .object([
                    "method": .string(method), "url": .string("https://a.test" + target!),
                    "headers": list(exchange.headers), "postData": .object(["text": .string(exchange.body)]),
                ]),
                "response": .object([
                    "status": .int(exchange.answer.status), "headers": list(exchange.answer.headers),
                    "content": .object(["text": .string(exchange.answer.body.content.lossyText)]),
                ]),
            ])
        }
    }

    private let formType: StubHeaders = ["Content-Type": MediaType.form]
    private let now = Int(Date().timeIntervalSince1970)
    private var newID: String { UUID().uuidString }

    private func get(_ target: String, _ headers: StubHeaders = [:], _ answer: StubResponse) -> SampleExchange {
        SampleExchange(request: "GET " + target, headers: headers, answer: answer)
    }

    private func post(_ body: String, _ headers: StubHeaders = [:], _ answer: String) -> SampleExchange {
        SampleExchange(request: "POST /p", headers: headers, body: body, answer: .text(answer))
    }

    private func multipart(_ boundary: String, _ parts: (disposition: String, content: String)...) -> (
        headers: StubHeaders, body: String
    ) {
        let texts = parts.map { "--\(boundary)\r\nContent-Disposition: form-data; \($0)\r\n\r\n\($1)\r\n" }
        return (["Content-Type": "multipart/form-data; boundary=\(boundary)"], texts.joined() + "--\(boundary)--\r\n")
    }

    // MARK: Telling requests apart

    @Test(arguments: Source.allCases) func aPageThatWasNeverSavedIsAMiss(source: Source) throws {
        let served = try source.served(
            get("/i", [:], .text("all")), get("/i?acct=1", [:], .text("one")),
            get("/i?page=2&acct=1", [:], .text("two")),
            post("q=a", formType, "A"), post("q=b", formType, "B"))

        #expect(["/i", "/i?acct=1", "/i?acct=1&page=2"].map { served.text("GET " + $0) } == ["all", "one", "two"])
        for target in ["/i?page=2", "/i?acct=1&page=3", "/i?acct=1&acct=2", "/i?acct=1&x"] {
            #expect(served.text("GET " + target) == nil, "\(target)")
        }
        #expect(served.text("POST /p", formType, body: "q=a") == "A")
        #expect(served.text("POST /p", formType, body: "q=a&page=2") == nil)
    }

    @Test(arguments: Source.allCases) func multipartFormsDifferByFieldFileAndFileName(source: Source) throws {
        func form(_ boundary: String, user: String, file: String = "a.txt", fill: String = "x") -> (
            headers: StubHeaders, body: String
        ) {
            multipart(
                boundary, ("name=\"user\"", user), ("name=f; filename=\"\(file)\"", String(repeating: fill, count: 999))
            )
        }
        let saved = [
            form("1", user: "ann"), form("2", user: "bob"), form("3", user: "ann", file: "b;c.txt"),
            form("4", user: "ann", fill: "y"),
        ].enumerated().map { post($1.body, $1.headers, "\($0)") }
        let served = try source.served(saved[0], saved[1], saved[2], saved[3])

        let asked = [
            form("n", user: "ann", fill: "y"), form("n", user: "ann", file: "b;c.txt"), form("n", user: "bob"),
            form("n", user: "ann"), form("n", user: "cy"), form("n", user: "ann", fill: "z"),
        ]
        #expect(asked.map { served.text("POST /p", $0.headers, body: $0.body) } == ["3", "2", "1", "0", nil, nil])
    }

    @Test(arguments: Source.allCases) func aHeaderCountsOnceItMakesAnswersDiffer(source: Source) throws {
        let vary: StubHeaders = ["Vary": "Accept-Encoding, accept-language, Origin"]
        let served = try source.served(
            get("/a?p=1", ["Accept-Language": "en", "Accept-Encoding": "br"], .text("one", headers: vary)),
            get("/a?p=2", ["Accept-Language": "en"], .text("two", headers: vary)),
            get("/a?p=1", ["Accept-Language": "de"], .text("eins", headers: vary)),
            get("/a?p=1", [:], .text("1", headers: vary)),
            get("/logo", ["Accept-Language": "en"], .text("logo", headers: vary)),
            get("/logo", ["Accept-Language": "de"], .text("logo", headers: vary)))

        #expect(served.text("GET /a?p=1") == "1")
        #expect(served.text("GET /a?p=1", ["Accept-Language": "de", "Origin": "http://b.test"]) == "eins")
        #expect(served.text("GET /a?p=1", ["Accept-Language": "en"]) == "one")
        #expect(served.text("GET /a?p=1", ["Accept-Language": "fr"]) == nil)
        #expect(served.text("GET /a?p=2", ["Accept-Language": "de"]) == nil)
        #expect(served.text("GET /logo", ["Accept-Language": "fr"]) == "logo")
    }

    @Test(arguments: Source.allCases, ["Authorization", "Cookie"])
    func usersAreToldApartByCredentialsThatAreNotWritten(source: Source, header: String) throws {
        func user(_ secret: String, tracker: Int = 0) -> StubHeaders {
            StubHeaders([(header, header == "Cookie" ? "_ga=\(tracker); sid=\(secret)" : "Bearer \(secret)")])
        }
        let vary: StubHeaders = ["Vary": header]
        let served = try source.served(
            get("/me", user("ann-k7Qp2xLm9Z", tracker: 1), .text("Ann", headers: vary)),
            get("/me", user("bob-R4tY8wNc3V", tracker: 2), .text("Bob", headers: vary)))

        #expect(served.text("GET /me", user("bob-R4tY8wNc3V")) == "Bob")
        #expect(served.text("GET /me", user("ann-k7Qp2xLm9Z")) == "Ann")
        #expect(served.text("GET /me", user("cy-00000000000")) == nil)
        let rules = try StubRule.ruleFile(served.setup.files.flatMap(\.rules).map(\.rule)).text
        #expect(!rules.contains("k7Qp2xLm9Z") && !rules.contains("R4tY8wNc3V"))
    }

    @Test func aCredentialThatTheRecordingGaveOutIsAskedForAsTheReplayGivesIt() throws {
        let vary: StubHeaders = ["Vary": "Authorization"]
        let served = try Source.recording.served(
            get("/me", ["Authorization": "Bearer old-R4tY8wNc3V"], .status(401, headers: vary)),
            get("/refresh", [:], .json(#"{"token": "new-k7Qp2xLm9Z"}"#)),
            get("/me", ["Authorization": "Bearer new-k7Qp2xLm9Z"], .text("Ann", headers: vary)))

        #expect(served.text("GET /me", ["Authorization": "Bearer REDACTED"]) == "Ann")
        #expect(served.reply("GET /me", ["Authorization": "Bearer old-R4tY8wNc3V"])?.status == 401)
    }

    @Test(arguments: Source.allCases) func aPartAnswersItsOwnRangeAlone(source: Source) throws {
        func part(_ path: String, _ range: String, _ text: String, asked: String? = nil) -> SampleExchange {
            let answer = StubResponse.recorded(
                status: 206, headers: ["Content-Range": "bytes \(range)/6"], body: text.bytes)
            return get(path, ["Range": "bytes=" + (asked ?? range)], answer)
        }
        let served = try source.served(
            part("/a", "0-1", "01"), part("/a", "4-5", "45", asked: "-2"), part("/whole", "0-5", "012345", asked: "0-"))

        #expect(["-2", "0-1", "2-3"].map { served.text("GET /a", ["Range": "bytes=" + $0]) } == ["45", "01", nil])
        #expect(served.text("GET /a") == nil)
        #expect(served.text("GET /whole", ["Range": "bytes=2-3"]) == "23")
        #expect(served.reply("GET /whole")?.status == 200)
    }

    @Test(arguments: Source.allCases) func oneSavedOperationDoesNotAnswerAnother(source: Source) throws {
        let served = try source.served(
            post(#"{"query": "query Me { me }"}"#, [:], "me"),
            SampleExchange(
                request: "POST /aws", headers: ["X-Amz-Target": "D.ListTables"], body: "{}", answer: .text("t")))

        #expect(served.text("POST /p", body: #"{"query": "query Me { me }"}"#) == "me")
        #expect(served.text("POST /p", body: #"{"query": "query Cart { cart }"}"#) == nil)
        #expect(served.text("POST /aws", ["X-Amz-Target": "D.ListTables"], body: "{}") == "t")
        #expect(served.text("POST /aws", ["X-Amz-Target": "D.ListBackups"], body: "{}") == nil)
    }

    @Test func aRecordingAsksForItsOnlyBody() throws {
        let served = try Source.recording.served(post(#"{"q": "tea"}"#, [:], "tea"))

        #expect(served.text("POST /p", body: #"{"q":"tea"}"#) == "tea")
        #expect(served.text("POST /p", body: #"{"q":"milk"}"#) == nil)
    }

    // MARK: Leaving out what changes

    /// `ITEM` is what the request asks for. The other words in capitals stand for values that are new on each run.
    static let changingBodies: [(type: String, body: String)] = [
        (MediaType.json, #"{"item": "ITEM", "ref": "UUID", "meta": [{"at": SECONDS, "note": "order-UUID ${x}"}]}"#),
        (MediaType.json, #"{"item": "ITEM", "when": "DATE", "apple": APPLE, "key": "HEX", "nonce": "nSECONDS"}"#),
        (MediaType.json, #"{"jsonrpc": "2.0", "id": "SECONDS1", "method": "get", "params": ["ITEM"]}"#),
        (MediaType.form, "item=ITEM&ref=UUID&sent=SECONDS000&idempotency_key=kHEX"),
        ("text/xml", "<a id='urn:uuid:UUID'><w:Nonce>nSECONDS=</w:Nonce><b>DATE</b><c>ITEM</c></a>"),
        (
            "application/x-ndjson",
            "{\"item\": \"ITEM\"}\n{\"ref\": \"UUID\"}\n" + String(repeating: "[1]\n", count: 3000)
        ),
        (
            "multipart/form-data; boundary=b",
            "--b\r\nContent-Disposition: form-data; name=a; filename=UUID.txt\r\n\r\nITEM\r\n--b--"
        ),
    ]

    @Test(arguments: Source.allCases, changingBodies.indices)
    func aBodyReplaysWithNewIDsAndTimes(source: Source, index: Int) throws {
        let headers: StubHeaders = ["Content-Type": Self.changingBodies[index].type]
        func body(_ item: String, at time: Int) -> String {
            Self.changingBodies[index].body.replacing("ITEM", with: item).replacing("UUID", with: newID)
                .replacing("SECONDS", with: "\(time)").replacing("APPLE", with: "\(time - 978_307_200).25")
                .replacing("HEX", with: newID.replacing("-", with: "").lowercased())
                .replacing("DATE", with: Date(timeIntervalSince1970: Double(time)).ISO8601Format())
        }
        let served = try source.served(
            post(body("tea", at: now), headers, "T"), post(body("milk", at: now + 1), headers, "M"))

        let later = now + 9_000_000
        #expect(
            ["milk", "tea", "salt"].map { served.text("POST /p", headers, body: body($0, at: later)) } == [
                "M", "T", nil,
            ])
    }

    @Test(arguments: Source.allCases) func aSignedOrCacheBustedURLReplays(source: Source) throws {
        func targets(_ run: Int) -> [String] {
            [
                "/a?id=7&oauth_nonce=n\(run)x8f3k2&oauth_timestamp=170000000\(run)&oauth_signature=ZGVtb2RlbW8\(run)",
                "/b?X-Amz-Date=2026010\(run)T000000Z&X-Amz-Credential=AK%2F2026010\(run)&X-Amz-Signature=abcdef\(run)",
                "/c?_=\(run)", "/d?\(now + run * 999_999 - 999_999)123", "/e?variables=%7B%22id%22:%22\(newID)%22%7D",
            ]
        }
        let saved = targets(1).map { get($0, [:], .text("ok")) }
        let served = try source.served(saved[0], saved[1], saved[2], saved[3], saved[4])

        #expect((targets(2) + ["/c"]).allSatisfy { served.text("GET " + $0) == "ok" })
        #expect(served.text("GET " + targets(2)[0].replacing("id=7", with: "id=8")) == nil)
        #expect(served.text("GET /d?page=2") == nil)
    }

    @Test(arguments: Source.allCases) func pollingWithTheTimeIsASequence(source: Source) throws {
        let served = try source.served(
            get("/job?since=\(now)&requestId=\(newID)", [:], .text("busy")),
            get("/job?since=\(now + 1)&requestId=\(newID)", [:], .text("done")))

        #expect([5, 9].map { served.text("GET /job?since=\(now + $0)&requestId=\(newID)") } == ["busy", "done"])
    }

    @Test(arguments: Source.allCases) func anIDIsKeptWhenNothingElseTellsRequestsApart(source: Source) throws {
        let (ann, bob) = (newID, newID)
        let served = try source.served(
            get("/u?id=\(ann)", [:], .text("Ann")), get("/u?id=\(bob)", [:], .text("Bob")),
            post(#"{"id": "\#(newID)"}"#, [:], "same"), post(#"{"id": "\#(newID)"}"#, [:], "same"),
            get("/price?timestamp=1600000001", [:], .text("1")), get("/price?timestamp=1610000001", [:], .text("2")))

        #expect([bob, ann, newID].map { served.text("GET /u?id=\($0)") } == ["Bob", "Ann", nil])
        #expect(served.text("POST /p", body: #"{"id": "\#(newID)"}"#) == "same")
        #expect(["161", "160", "162"].map { served.text("GET /price?timestamp=\($0)0000001") } == ["2", "1", nil])
    }

    @Test(arguments: Source.allCases) func valuesThatOnlyLookNewStay(source: Source) throws {
        let (given, known, cursor) = (newID, newID, newID)
        let served = try source.served(
            get("/list", [:], .text("[\(given)]")), get("/a?requestId=\(given)", [:], .text("A")),
            get("/b?id=\(known)", [:], .text("B \(known)")), get("/c?cursor=\(cursor)", [:], .text("C")),
            get("/d/\(cursor)", [:], .text("D")), get("/e?from=2020-01-01T00:00:00Z&nonce=5", [:], .text("E")))

        let saved = ["/a?requestId=\(given)", "/b?id=\(known)", "/c?cursor=\(cursor)", "/d/\(cursor)"]
        #expect(saved.allSatisfy { served.text("GET " + $0) != nil })
        #expect(saved.allSatisfy { served.text("GET " + $0.dropLast(36) + newID) == nil })
        #expect(served.text("GET /e?from=2020-01-01T00:00:00Z&nonce=5") == "E")
        #expect(served.text("GET /e?from=2020-02-01T00:00:00Z&nonce=5") == nil)
        #expect(served.text("GET /e?from=2020-01-01T00:00:00Z&nonce=6") == nil)
    }

    @Test(arguments: Source.allCases) func anIDThatSaysWhoseDataIsMeantStays(source: Source) throws {
        let targets = [
            "/a?account=\(newID)", "/b?userId=\(newID)", "/c?pull_request_id=100001", "/d?id=\(now - 999_001)",
        ]
        let saved = targets.map { get($0, [:], .text("ok")) }
        let served = try source.served(saved[0], saved[1], saved[2], saved[3])

        #expect(targets.allSatisfy { served.text("GET " + $0) == "ok" })
        #expect(targets.allSatisfy { served.text("GET " + $0.dropLast() + ($0.last == "7" ? "8" : "7")) == nil })
    }

    @Test(arguments: Source.allCases) func twoRecentTimesTellRequestsApart(source: Source) throws {
        let served = try source.served(
            get("/m?start=\(now - 200)", [:], .text("first")), get("/m?start=\(now - 100)", [:], .text("second")))
        #expect([100, 200].map { served.text("GET /m?start=\(now - $0)") } == ["second", "first"])
    }

    @Test(arguments: Source.allCases) func theOrderOfValuesCountsOnceItMakesAnswersDiffer(source: Source) throws {
        let served = try source.served(
            get("/o?by=a+b&by=c", [:], .text("1")), get("/o?by=c&by=a+b", [:], .text("2")),
            get("/t?tag=a&tag=b", [:], .text("any")),
            get("/s?s=%7ea&s=-a", [:], .text("3")), get("/s?s=-a&s=%7Ea", [:], .text("4")))

        #expect(["-a&s=~a", "%7Ea&s=-a"].map { served.text("GET /s?s=" + $0) } == ["4", "3"])
        #expect(["c&by=a%20b", "a+b&by=c"].map { served.text("GET /o?by=" + $0) } == ["2", "1"])
        #expect(served.text("GET /t?tag=b&tag=a") == "any")
    }

    @Test(arguments: Source.allCases) func aCredentialCountsBesideAnotherHeader(source: Source) throws {
        let vary: StubHeaders = ["Vary": "Authorization, Accept"]
        let served = try source.served(
            get("/me", ["Authorization": "Bearer ann-k7Qp2xLm9Z", "Accept": "*/*"], .text("Ann", headers: vary)),
            get("/me", ["Authorization": "Bearer bob-R4tY8wNc3V", "Accept": "a/b"], .text("Bob", headers: vary)))

        #expect(served.text("GET /me", ["Authorization": "Bearer bob-R4tY8wNc3V", "Accept": "a/b"]) == "Bob")
        #expect(served.text("GET /me", ["Authorization": "Bearer bob-R4tY8wNc3V", "Accept": "*/*"]) == nil)
    }

    @Test func aSmallFileIsAskedForByItsDigest() throws {
        let upload = multipart("b", ("name=f; filename=.env", "PASSWORD=k7Qp2xLm9Z"))
        let served = try Source.recording.served(post(upload.body, upload.headers, "ok"))

        #expect(served.text("POST /p", upload.headers, body: upload.body) == "ok")
        #expect(try !StubRule.ruleFile(served.setup.files.flatMap(\.rules).map(\.rule)).text.contains("k7Qp2xLm9Z"))
    }

    @Test func aTextThatIsMostlyIDsDoesNotMatchOtherTexts() throws {
        let body = (0..<600).map { _ in newID + " line" }.joined(separator: "\n")
        let served = try Source.recording.served(post(body, [:], "ok"))

        #expect(served.text("POST /p", body: body) == "ok")
        #expect(served.text("POST /p", body: "DROP line\n ALL line") == nil)
    }

    @Test func tellingOneOperationApartLeavesTheOthersAlone() throws {
        func call(_ name: String, _ answer: String) -> SampleExchange {
            post(#"{"query": "query \#(name) { a }", "variables": {"id": "\#(newID)"}}"#, [:], answer)
        }
        let calls = [call("A", "a1"), call("B", "b"), call("A", "a2"), call("B", "b"), call("A", "a3")]
        let served = try recorded(calls).served

        #expect([4, 2, 0].map { served.text("POST /p", body: calls[$0].body) } == ["a3", "a2", "a1"])
        #expect(["A", "B"].map { served.text("POST /p", body: call($0, "").body) } == [nil, "b"])
        #expect(served.setup.files.flatMap(\.rules).count == 4)
    }

    @Test(arguments: Source.allCases) func theRuleForOneIDBeatsThatForAny(source: Source) throws {
        let given = newID
        let served = try source.served(
            get("/u?id=\(newID)", [:], .text("made up")), get("/list", [:], .text(given)),
            get("/u?id=\(given)", [:], .text("given")))

        #expect([given, newID].map { served.text("GET /u?id=\($0)") } == ["given", "made up"])
    }

    @Test(arguments: Source.allCases) func aPathHasAnyIDWhereTheClientMadeOneUp(source: Source) throws {
        let id = newID
        let served = try source.served(
            SampleExchange(request: "PUT /notes/\(id)", body: "a", answer: .text("put")),
            get("/notes/\(id)", [:], .text("a")))

        #expect(served.text("PUT /notes/\(newID)", body: "a") == "put")
        #expect(served.text("GET /notes/\(newID)") == "a")
        #expect(served.text("GET /notes/all") == nil)
    }

    @Test(arguments: Source.allCases) func theConfigSaysWhatChangesAndWhatDoesNot(source: Source) throws {
        let device = newID
        let served = try source.served(
            post(#"{"n": 1, "m": {"try": [1]}}"#, [:], "A"), post(#"{"n": 2, "m": {"try": [1]}}"#, [:], "B"),
            get("/a?device=\(device)", [:], .text("a")), get("/b?attempt=1", [:], .text("b")),
            volatile: ["$.m.try", "attempt"], keep: ["device"])

        #expect(served.text("POST /p", body: #"{"n": 2, "m": {"try": 7}}"#) == "B")
        #expect(served.text("GET /b?attempt=2") == "b")
        #expect(served.text("GET /a?device=\(device)&attempt=2") == "a")
        #expect(served.text("GET /a?device=\(newID)") == nil)
    }

    @Test func aHARSaysWhatItsRulesLeaveOut() throws {
        let served = try Source.har.served(
            get("/a?_=1&page=2", [:], .text("")), post(#"{"a": [{"id": "\#(newID)"}]}"#, [:], ""))
        #expect(served.setup.files[0].leftOutLocations == ["?_", "$.a[*].id", "body"])
    }

    @Test func aRuleOfTheUsersOwnStillWinsByItsFile() throws {
        let har =
            #"{"log": {"entries": [{"request": {"method": "GET", "url": "https://a.test/a"}, "response": {"status": 200}}]}}"#
        let own = #"{"rules": [{"request": "GET https://a.test/a", "response": {"status": 500}}]}"#
        #expect(try Served(["a.stubs.json": own, "b.har": har]).reply("GET /a")?.status == 500)
    }
}
