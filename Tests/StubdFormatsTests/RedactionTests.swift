import StubdCore
import TestSupport
import Testing

@Suite struct RedactionTests {
    struct AnswerCase {
        let body: String
        let stored: String
    }

    @Test(arguments: [
        AnswerCase(
            body: #"{ "refreshToken" : "s3", "n": 1.50 }"#, stored: #"{ "refreshToken" : "REDACTED", "n": 1.50 }"#),
        AnswerCase(
            body: #"{"pin":1234,"total_tokens":7,"token_type":"bearer","hasPassword":true}"#,
            stored: #"{"pin":0,"total_tokens":7,"token_type":"bearer","hasPassword":true}"#),
        AnswerCase(
            body: #"{"credentials":{"a":["s\"3"]},"session":{"user":"ann"}}"#,
            stored: #"{"credentials":{"a":["REDACTED"]},"session":{"user":"ann"}}"#),
        AnswerCase(body: #"[{"name":"api-key","value":"s3"}]"#, stored: #"[{"name":"api-key","value":"REDACTED"}]"#),
        AnswerCase(
            body: #"{"next":"\/a?token=s\/3&pageToken=2"}"#, stored: #"{"next":"\/a?token=REDACTED&pageToken=2"}"#),
        AnswerCase(
            body: #"{"inner":"{\"password\":\"s3\"}","id":"eyJh.eyJi.c"}"#,
            stored: #"{"inner":"{\"password\":\"REDACTED\"}","id":"REDACTED"}"#),
        AnswerCase(
            body:
                #"{"token":{"id":"s3","type":"Bearer","expires_in":60},"passwordChangedAt":"today","apiKeyValue":"s3"}"#,
            stored:
                #"{"token":{"id":"REDACTED","type":"Bearer","expires_in":60},"passwordChangedAt":"today","apiKeyValue":"REDACTED"}"#
        ),
        AnswerCase(body: "{\"pin\":1234}\n{\"userPwd\":\"s3\"}\n", stored: "{\"pin\":0}\n{\"userPwd\":\"REDACTED\"}\n"),
        AnswerCase(
            body: #"<w:Password Type="a"><![CDATA[s3]]></w:Password><input name="csrf_token" value="s3">"#,
            stored: #"<w:Password Type="a"><![CDATA[REDACTED]]></w:Password><input name="csrf_token" value="REDACTED">"#
        ),
        AnswerCase(
            body: "db://bob:s3@host?next=%2Fa%3Ftoken%3Ds3&key=home_banner",
            stored: "db://bob:REDACTED@host?next=REDACTED&key=home_banner"),
        AnswerCase(
            body: "user[password_confirmation]=s3&$skiptoken=2",
            stored: "user[password_confirmation]=REDACTED&$skiptoken=2"),
        AnswerCase(body: "access_token=s3&code=US", stored: "access_token=REDACTED&code=US"),
        AnswerCase(body: "<a><password>s3</password></a>", stored: "<a><password>REDACTED</password></a>"),
        AnswerCase(body: "data: {\"secret\": \"s3\"}\n\n", stored: "data: {\"secret\": \"REDACTED\"}\n\n"),
        AnswerCase(
            body: #"{"url":"/?a\u003d\u00e9\u0026access_token\u003ds\u002b3\u0026b"}"#,
            stored: #"{"url":"/?a\u003d\u00e9\u0026access_token\u003dREDACTED\u0026b"}"#),
        AnswerCase(body: #"data: "/?token\u003ds3""#, stored: #"data: "/?token\u003dREDACTED""#),
        AnswerCase(body: "\u{FEFF}{\"pin\": 1234}", stored: "\u{FEFF}{\"pin\": 0}"),
        AnswerCase(
            body: #"<a data-x="{&quot;token&quot;:&quot;s3&quot;}">"#,
            stored: #"<a data-x="{&quot;token&quot;:&quot;REDACTED&quot;}">"#),
        AnswerCase(
            body: "<INPUT value='s3' type=hidden name=csrf_token><input name=q value=s3><input type=password value=s3>",
            stored:
                "<INPUT value='REDACTED' type=hidden name=csrf_token><input name=q value=s3><input type=password value=REDACTED>"
        ),
        AnswerCase(
            body: #"<meta content="s3" name="csrf-token"><textarea id="api_key">s3</textarea>"#,
            stored: #"<meta content="REDACTED" name="csrf-token"><textarea id="api_key">REDACTED</textarea>"#),
        AnswerCase(
            body: #"data: {"password": "a\"b\\", "pin": 1234}"#, stored: #"data: {"password": "REDACTED", "pin": 0}"#),
        AnswerCase(body: #"{"a": "{\"pin\": 1234}"}"#, stored: #"{"a": "{\"pin\": 0}"}"#),
        AnswerCase(body: "Your password: keep it safe", stored: "Your password: keep it safe"),
    ])
    func onlyTheSecretsOfAnAnswerChange(_ example: AnswerCase) throws {
        let (_, served) = try recorded(SampleExchange(request: "GET /", answer: .text(example.body)))
        #expect(served.text("GET /") == example.stored)
    }

    @Test(arguments: ["iso-8859-1", "utf-16le", "utf-16be"])
    func aBodyIsReadInItsCharsetAndStaysInIt(charset: String) throws {
        func encoded(_ text: String) -> [UInt8] {
            let codes = text.utf16.map(UInt8.init)
            return charset == "iso-8859-1" ? codes : codes.flatMap { charset == "utf-16le" ? [$0, 0] : [0, $0] }
        }
        let answer = StubResponse.recorded(
            status: 200, headers: ["Content-Type": "application/json; charset=\(charset)"],
            body: encoded(#"{"name": "José", "token": "s3", "pin": 12}"#))

        let (_, served) = try recorded(SampleExchange(request: "GET /", answer: answer))

        #expect(
            served.reply("GET /")?.body.bytesInMemory == encoded(#"{"name": "José", "token": "REDACTED", "pin": 0}"#))
    }

    @Test func aFieldOfAMultipartFormIsKnownWhenItComesBack() throws {
        let form = "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nhunter-4711\r\n--b--\r\n"
        let headers: StubHeaders = ["Content-Type": "multipart/form-data; boundary=b"]
        let (_, served) = try recorded(
            SampleExchange(request: "POST /in", headers: headers, body: form, answer: .text("not hunter-4711")))

        #expect(served.text("POST /in", headers, body: form) == "not REDACTED")
    }

    /// A small recording is redacted again at once, and a large one when it finishes.
    @Test(arguments: [(padding: 0, finishes: false), (padding: 1 << 20, finishes: true)])
    func aSecretThatIsLearnedLateLeavesTheEarlierFiles(padding: Int, finishes: Bool) throws {
        let secret = "k7Qp2xLm9Z"
        let exchanges = [
            SampleExchange(request: "GET /large", answer: .data([UInt8](repeating: 0xFF, count: padding))),
            SampleExchange(
                request: "GET /t/\(secret)?q=\(secret)",
                answer: .json(#"{"t": "\#(secret)"}"#, headers: ["X-T": secret, "Digest": "sha-256=a"])),
            SampleExchange(request: "POST /s", body: #"{"t": "\#(secret)", "n": 1}"#, answer: .text("A")),
            SampleExchange(request: "POST /s", body: #"{"n": 2}"#, answer: .pieces(["B", .text(secret)])),
            SampleExchange(request: "GET /me", headers: ["Authorization": "Bearer " + secret], answer: .text("C")),
        ]

        let (text, served) = try recorded(exchanges, finishes: finishes)

        #expect(!text.contains(secret))
        #expect(served.text("GET /t/other?q=other") == #"{"t": "REDACTED"}"#)
        #expect(served.reply("GET /t/other?q=other")?.headers["Digest"] == nil)
        #expect(served.text("POST /s", body: #"{"t": "other", "n": 1}"#) == "A")
        #expect(served.text("POST /s", body: #"{"n": 2}"#) == "BREDACTED")
    }

    @Test(arguments: [
        SampleExchange(request: "GET /a", answer: .json(#"{"k7Qp/2xLm9Z": 1}"#)),
        SampleExchange(request: "GET /a", answer: .json(#"{"id": 123456789012}"#)),
        SampleExchange(request: "GET /a/k7Qp/2xLm9Z", answer: .text("A")),
        SampleExchange(request: "POST /in", body: #"{"k7Qp/2xLm9Z": 1}"#, answer: .text("A")),
        SampleExchange(request: "GET /a", answer: .text("kqzjxwvbnmfhgtrp QWERTZUIOPASDF")),
        SampleExchange(request: "GET /a", answer: .text("part-0815", headers: ["Content-Type": "a/b; c=part-0815"])),
    ])
    func aKnownValueLeavesEveryPlace(exchange: SampleExchange) throws {
        let login = #"{"token": ["k7Qp/2xLm9Z", 123456789012], "session": ["kqzjxwvbnmfhgtrp", "QWERTZUIOPASDF"]}"#
        let form = "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n{\"token\": \"part-0815\"}\r\n--b--"
        let (text, served) = try recorded(
            SampleExchange(request: "POST /in", answer: .json(login)),
            // This exchange is not recorded, and its secret counts all the same.
            SampleExchange(
                request: "PUT /b", headers: ["Content-Type": "multipart/form-data"], body: form, answer: .status(304)),
            exchange)

        for secret in ["2xLm9Z", "123456789012", "kqzjxwvbnmfhgtrp", "QWERTZUIOPASDF", "0815"] {
            #expect(!text.contains(secret))
        }
        #expect(served.reply(exchange.request, body: exchange.body)?.status == 200)
    }

    @Test func wordsUnderAnEverydayNameStayInOtherAnswersAndAnIDDoesNot() throws {
        let list = "Introduction, Swift 6 in depth, f3a9c1d27b"
        let (_, served) = try recorded(
            SampleExchange(
                request: "GET /a",
                answer: .json(
                    #"[{"session": "Introduction"}, {"session": "Swift 6 in depth"}, {"session": "f3a9c1d27b"}]"#)),
            SampleExchange(request: "GET /b", answer: .text(list)))

        #expect(served.text("GET /b") == "Introduction, Swift 6 in depth, REDACTED")
    }

    @Test func aKeptNameKeepsItsValueWhateverThatLooksLike() throws {
        let body = #"{"id_token": "eyJh.eyJi.c", "next": "/?idToken=eyJh.eyJi.c", "password": "s3"}"#
        let exchange = SampleExchange(request: "GET /a?id_token=7", answer: .json(body))
        let (_, served) = try recorded([exchange], keeping: ["id-token"])

        #expect(served.text("GET /a?id_token=7") == body.replacing("s3", with: "REDACTED"))
        #expect(served.text("GET /a?id_token=8") == nil)
    }

    @Test func headersKeepAllButTheirSecrets() throws {
        let headers: StubHeaders = [
            "Set-Cookie": "a=s3; Path=/; HttpOnly", "X-Api-Key": "s3",
            "Location": "/cb?code=0123456789abcdef#access_token=s3",
        ]
        let (_, served) = try recorded(SampleExchange(request: "GET /", answer: .status(302, headers: headers)))

        let stored = served.reply("GET /")?.headers
        #expect(
            stored == [
                "Set-Cookie": "a=REDACTED; Path=/; HttpOnly", "X-Api-Key": "REDACTED",
                "Location": "/cb?code=REDACTED#access_token=REDACTED",
            ])
    }

    @Test func aSecretThatComesBackUnderAnotherNameIsKnown() throws {
        let headers: StubHeaders = [
            "Authorization": "Basic " + Base64.encode("ann:pass/word1".bytes), "Cookie": "a=1; sid=cookie-value",
        ]
        let echo = StubResponse.json(
            #"{"a": "pass\/word1", "b": "was cookie-value", "c": "pass%2Fword1"}"#, headers: ["X-Echo": "cookie-value"])
        let (text, served) = try recorded(
            SampleExchange(request: "GET /cookie-value/x?q=cookie-value", headers: headers, answer: echo))

        #expect(!text.contains("word1"))
        #expect(!text.contains("cookie-value"))
        #expect(served.reply("GET /cookie-value/x?q=cookie-value") != nil)
    }

    struct RequestCase {
        let type: String
        /// It has `USER` in place of a user's name, and the secret `hunter2`.
        let body: String
    }

    @Test(arguments: [
        RequestCase(
            type: "application/json",
            body: #"{"user": "USER", "auth": {"password": "hunter2", "pin": 1234}, "t": "${x}"}"#),
        RequestCase(type: "application/x-www-form-urlencoded", body: "user=USER&client_secret=hunter2"),
        RequestCase(type: "text/xml", body: "<a n='USER'><token>hunter2</token></a>"),
        RequestCase(
            type: "application/json", body: #"{"query": "mutation { login(name: \"USER\", password: \"hunter2\") }"}"#),
    ])
    func bodiesStillTellRequestsApartWithoutTheirSecrets(_ example: RequestCase) throws {
        let headers: StubHeaders = ["Content-Type": example.type]
        let ann = example.body.replacing("USER", with: "ann")
        let bob = example.body.replacing("USER", with: "bob")
        let (text, served) = try recorded(
            SampleExchange(request: "POST /in", headers: headers, body: ann, answer: .text("A")),
            SampleExchange(request: "POST /in", headers: headers, body: bob, answer: .text("B")))

        #expect(!text.contains("hunter2"))
        #expect(!text.contains("1234"))

        #expect(served.text("POST /in", body: bob) == "B")
        #expect(served.text("POST /in", body: ann) == "A")
        #expect(served.text("POST /in", body: bob.replacing("hunter2", with: "other")) == "B")
        #expect(served.text("POST /in", body: example.body) == nil, "another user is a miss")
    }

    @Test func plainWordsAndScriptsAreLeftAlone() throws {
        let script = "var token=e.token; x === undefined; orders"
        let headers: StubHeaders = ["Cookie": "tab=orders; sid=deleted", "Authorization": "Bearer undefined"]
        let answer = StubResponse.text(script, headers: ["Content-Type": "text/javascript"])
        let (_, served) = try recorded(
            SampleExchange(request: "GET /orders?is=deleted", headers: headers, answer: answer))

        #expect(served.text("GET /orders?is=deleted") == script)
        #expect(served.text("GET /other?is=deleted") == nil)
        #expect(served.text("GET /orders?is=new") == nil)
    }

    @Test func aSecretInTheQueryOfAPDFUploadIsAlsoTakenOutOfTheAnswer() throws {
        let upload = SampleExchange(
            request: "POST /files?token=k7Qp2xLm9Z", headers: ["Content-Type": "application/pdf"], body: "%PDF-1.7",
            answer: .json(#"{"uploadedBy": "k7Qp2xLm9Z"}"#))

        let (text, _) = try recorded(upload)

        #expect(text.contains("uploadedBy"))
        #expect(!text.contains("k7Qp2xLm9Z"))
    }

    @Test func aQueryStillCountsWhereBodiesDoToo() throws {
        let (_, served) = try recorded(
            SampleExchange(request: "POST /s", body: "[1]", answer: .text("A")),
            SampleExchange(request: "POST /s", body: "[2]", answer: .text("B")),
            SampleExchange(request: "POST /s?page=2", body: "[2]", answer: .text("C")))

        #expect(served.text("POST /s?page=2", body: "[2]") == "C")
        #expect(served.text("POST /s", body: "[2]") == "B")
    }

    @Test func requestsThatDifferOnlyInASecretAreASequence() throws {
        let (_, served) = try recorded(
            SampleExchange(request: "GET /in?password=wrong", answer: .status(401)),
            SampleExchange(request: "GET /in?password=right", answer: .status(200)))

        #expect(served.reply("GET /in?password=x")?.status == 401)
        #expect(served.reply("GET /in?password=x")?.status == 200)
    }
}
