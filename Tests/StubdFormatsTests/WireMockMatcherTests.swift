import StubdCore
import StubdFormats
import Testing

/// WireMock's tests of XML, times, parts, cookies and regexes.
@Suite struct WireMockMatcherTests {
    private func served(request: String = "", response: String = "") throws -> Served {
        let served = try Served(["mappings/a.json": #"{"request": {\#(request)}, "response": {\#(response)}}"#])
        #expect(served.warnings + served.errors == [])
        return served
    }

    @Test(arguments: [
        (#""equalToXml": "<a><b/><c/></a>""#, "<a xmlns='urn:a'><c/> <b/></a>", "<a><b/></a>"),
        (#""equalToXml": "<a xmlns='urn:a'/>""#, "<a xmlns='urn:a'/>", "<a xmlns='urn:b'/>"),
        (#""equalToXml": "<a>${xmlunit.ignore}</a>", "enablePlaceholders": true"#, "<a><b/></a>", "<b/>"),
        (#""equalToXml": "<a>${xmlunit.isNumber}</a>", "enablePlaceholders": true"#, "<a>.5</a>", "<a>x</a>"),
        (#""matchesXPath": "/n:a", "xPathNamespaces": {"n": "urn:a"}"#, "<a xmlns='urn:a'/>", "<a xmlns='urn:b'/>"),
        (#""matchesXPath": {"expression": "//b/text()", "contains": "x"}"#, "<a><b>1</b><b>xy</b></a>", "<b>y</b>"),
        (#""after": "2020-01-01T00:00:00Z""#, "2021-06-14T12:00:00.000Z", "2019-06-14T12:00:00.000Z"),
        (#""equalToDateTime": "2021-06-14", "actualFormat": "dd/MM/yyyy""#, "14/06/2021", "15/06/2021"),
        (#""matches": "(?iu)é""#, "É", "e"), (#""matches": "(?i)éa""#, "éA", "Éa"),
        (#""matches": "(?m).*^b$.*""#, "a\r\nb\r\nc", "a\r\nbc"),
    ])
    func aBodyPatternHoldsAsInWireMock(pattern: String, hit: String, miss: String) throws {
        let served = try served(request: #""bodyPatterns": [{\#(pattern)}]"#)

        #expect(served.reply("POST /", body: hit) != nil)
        #expect(served.reply("POST /", body: miss) == nil)
    }

    @Test(arguments: [("ANY", true), ("ALL", false)])
    func aMultipartPatternHoldsForAnyPartOrForAll(type: String, isMatch: Bool) throws {
        let served = try served(
            request: #""multipartPatterns": [{"matchingType": "\#(type)", "bodyPatterns": [{"equalTo": "1"}]}]"#)
        func answers(_ contents: String...) -> Bool {
            let parts = contents.map { "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n\($0)\r\n" }
            let headers: StubHeaders = ["Content-Type": "multipart/form-data; boundary=b"]
            return served.reply("POST /", headers, body: parts.joined() + "--b--") != nil
        }

        #expect([answers("1"), answers("1", "2"), answers("2")] == [true, isMatch, false])
    }

    @Test func aMissingCookieMeetsOnlyAbsent() throws {
        let served = try served(request: #""cookies": {"s": {"doesNotContain": "x"}}"#)
        #expect(["s=a", "t=a"].map { served.reply("GET /", ["Cookie": $0]) != nil } == [true, false])
    }

    @Test func aPlusIsASpaceExceptInADateAndTime() throws {
        let served = try served(
            request: #""queryParameters": {"q": {"equalTo": "a b"}, "d": {"equalTo": "2026-01-01T00:00:00+01:00"}}"#)
        #expect(served.reply("GET /?q=a+b&d=2026-01-01T00:00:00+01:00") != nil)
    }

    @Test func aRangeIsIgnored() throws {
        #expect(try served(response: #""body": "abcd""#).text("GET /", ["Range": "bytes=2-"]) == "abcd")
    }

    @Test func aTemplateReadsXML() throws {
        let body = "{{xPath request.body '//t/text()'}} {{soapXPath request.body '/a/@id'}}"
        let served = try served(response: #""body": "\#(body)", "transformers": ["response-template"]"#)

        let envelope = "<s:Envelope xmlns:s='urn:s'><s:Body><a id='7'><t>tea</t></a></s:Body></s:Envelope>"
        #expect(served.text("POST /", body: envelope) == "tea 7")
    }
}
