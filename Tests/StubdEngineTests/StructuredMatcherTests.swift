import StubdCore
import StubdEngine
import TestSupport
import Testing

@Suite struct StructuredMatcherTests {
    private func check(_ rule: String, _ request: String = "POST /", _ headers: StubHeaders = [:], body: String = "")
        throws -> Bool
    {
        let decoded = try matcher(rule)
        #expect(try matcher(decoded.encoded().text) == decoded)
        return try matches(rule: rule, request: request, headers: headers, body: body)
    }

    private func differences(_ matcher: StubMatcher, _ headers: StubHeaders = [:], body: [UInt8]) throws -> [String] {
        var responder = try Responder([.when(matcher, .status(200))])
        let request = HTTPRequest(method: "POST", target: "/", headers: headers, body: body)
        return responder.answer(request, connection: 1).entry.miss?.nearest.first?.differences ?? []
    }

    // MARK: GraphQL

    @Test(arguments: [
        (#"{"query": "query User { a }", "variables": {"id": 7, "more": 1}}"#, true),
        (#"{"query": "query A { a } query User { a }", "operationName": "User", "variables": "{\"id\": 7}"}"#, true),
        (##"{"query": "# query A\nfragment F on T { a } query User { ...F }", "variables": {"id": 7}}"##, true),
        (#"{"operationName": "User", "variables": {"id": 7}, "extensions": {"persistedQuery": {}}}"#, true),
        (#"{"query": "query User { a }", "variables": {"id": 8}}"#, false),
        (#"{"query": "query Users { User }", "variables": {"id": 7}}"#, false),
        (#"{"query": "{ User }", "variables": {"id": 7}}"#, false),
        (#"[{"query": "query User { a }", "variables": {"id": 7}}]"#, false),
    ])
    func anOperationIsMatchedByNameAndVariables(body: String, isMatch: Bool) throws {
        #expect(try check(#"{"graphQL": {"operation": "User", "variables": {"id": 7}}}"#, body: body) == isMatch)
    }

    @Test func aCallMayStandInTheURL() throws {
        #expect(try check(#"{"graphQL": "User"}"#, "GET /?query=query+User%7Ba%7D"))
        #expect(try check(#"{"graphQL": "User"}"#, "POST /?operationName=User", body: #"{"documentId": "1"}"#))
        #expect(try !check(#"{"graphQL": {}}"#, "GET /?query=shoes"))

        let persisted = "GET /?extensions=%7B%22persistedQuery%22:%7B%22sha256Hash%22:%22abc%22%7D%7D"
        #expect(try ["abc", "abd"].map { try check(#"{"graphQL": {"id": "\#($0)"}}"#, persisted) } == [true, false])
    }

    // MARK: XML

    private let order = """
        <?xml version="1.0"?><s:order xmlns:s="urn:shop" id="7" paid="no"> <item>tea</item><!-- c -->
        <item><![CDATA[milk]]></item><note/></s:order>
        """

    @Test(arguments: [
        (#""<t:order xmlns:t='urn:shop' paid='no' id='7'><item> tea </item><item>milk</item><note/></t:order>""#, true),
        (#""<order paid='no' id='7'><item>tea</item><item>milk</item><note/></order>""#, false),
        (#"{"value": "<order paid='no' id='7'><item>tea</item><item>milk</item><note/></order>", LOOSE}"#, true),
        (#"{"value": "<order paid='no' id='7'><note/><item>tea</item><item>milk</item></order>", LOOSE}"#, true),
        (#"{"value": "<order paid='no' id='7'><item>milk</item><item>tea</item><note/></order>", LOOSE}"#, false),
        (#"{"value": "<order paid='${any}' id='${any-number}'>${optional}</order>", LOOSE}"#, true),
        (#"{"value": "<order paid='${any-number}' id='7'>${optional}</order>", LOOSE}"#, false),
        (#"{"value": "<order id='7'>${optional}</order>", LOOSE}"#, false),
    ])
    func aDocumentIsComparedAsATree(value: String, isMatch: Bool) throws {
        let options = #""ignoreOrder": true, "ignoreNamespaces": true, "placeholders": true"#
        #expect(try check(#"{"xml": \#(value.replacing("LOOSE", with: options))}"#, body: order) == isMatch)
    }

    @Test(arguments: [
        (#""//order[@id='7']""#, true), (#""//order[@id='8']""#, false), (#""/x:order/item""#, true),
        (#""count(//item) = 2""#, true), (#""count(//item) = 3""#, false), (#"{"//item": "milk"}"#, true),
        (#"{"//item": "salt"}"#, false), (#"{"expression": "/x:order", "namespaces": {"x": "urn:shop"}}"#, true),
        (#"{"expression": "/x:order", "namespaces": {"x": "urn:other"}}"#, false),
        (#"{"expression": "//item", "markup": true, "value": {"xml": "<item>tea</item>"}}"#, true),
    ])
    func anXPathMustFindSomething(value: String, isMatch: Bool) throws {
        #expect(try check(#"{"xPath": \#(value)}"#, body: order) == isMatch)
    }

    @Test func aDocumentCanNeitherReadAFileNorGrowWithoutBound() throws {
        let folder = try TemporaryFolder(["secret.txt": "x"])
        let doubling = (1...40).map { "<!ENTITY e\($0) '&e\($0 - 1);&e\($0 - 1);'>" }.joined()
        let manyElements = String(repeating: "<b/>", count: 9000)
        let causeByDocument = [
            "<!DOCTYPE a [<!ENTITY e SYSTEM '\(folder.path)/secret.txt'>]><a>&e;</a>": "external or parameter entity",
            "<!DOCTYPE a [<!ENTITY e0 'x'>\(doubling)]><a>&e40;</a>": "entity",
            "<!DOCTYPE a [<!ATTLIST b xmlns:p CDATA 'urn:p'>]><a>x\(manyElements)</a>": "has over 16384 bytes",
        ]

        for (document, cause) in causeByDocument {
            let found = try differences(.xPath("/a", .prefix("x")), body: document.bytes)
            #expect(found.first?.contains(cause) == true, "\(found)")
        }
        #expect(try differences(.xPath("/a", "x"), body: "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>".bytes) == [])
        withExtendedLifetime(folder) {}
    }

    @Test(arguments: [#"{"xml": "<a>"}"#, #"{"xPath": "//a["}"#, #"{"body": {"before": "soon"}}"#])
    func aConditionThatCannotBeReadIsAnError(rule: String) {
        #expect(throws: StubError.self) { try matcher(rule) }
    }

    @Test func aMissNamesWhatDiffers() throws {
        let call = #"{"query": "query Cart { a }", "variables": {"id": 8}}"#
        let ofCall = try differences(.graphQL("User", variables: #"{"id": 7}"#), body: call.bytes)
        #expect(ofCall.count == 2)
        #expect(ofCall.contains("graphQL operation: expected User, got Cart"))
        #expect(try differences(.graphQL("User"), body: "{}".bytes) == ["graphQL: the request is not GraphQL"])

        let ofXML = try differences(.xml("<a><b id='1'/></a>"), body: "<a><b id='2'/></a>".bytes)
        #expect(ofXML.first?.contains(#"at /a/b/@id, expected "1", got "2""#) == true, "\(ofXML)")
    }

    // MARK: Times, Accept and encodings

    @Test(arguments: [
        (#""after": "2026-03-01T10:00:00Z""#, "2026-03-01T10:00:00.001Z", true),
        (#""after": "2026-03-01T10:00:00Z""#, "2026-03-01T11:00:00+02:00", false),
        (#""sameTime": "2026-03-01T10:00Z[UTC]""#, "2026-03-01T11:00:00.000000+01:00[Europe/Paris]", true),
        (#""before": "now -3 days""#, "Sun, 06 Nov 1994 08:49:37 GMT", true), (#""before": "now""#, "never", false),
        (#""before": {"time": "2026-03-02", "format": "dd/MM/uuuu"}"#, "01/03/2026", true),
        (#""sameTime": {"time": "2026-03-01", "truncateActual": "first day of month"}"#, "2026-03-17T10:00:00Z", true),
        (#""prefers": {"type": "a/b", "among": ["c/d", "a/b"]}"#, "c/d;q=0.5, a/*", true),
        (#""prefers": {"type": "a/b", "among": ["c/d", "a/b"]}"#, "*/*", false),
    ])
    func aHeaderIsReadAsATimeOrAPreference(condition: String, value: String, isMatch: Bool) throws {
        #expect(try check(#"{"headers": {"A": {\#(condition)}}}"#, "GET /", ["A": value]) == isMatch)
    }

    @Test(
        arguments: [
            ("ISO-8859-1", [0xE9]), ("\"utf-16\"", [0xFF, 0xFE, 0xE9, 0]), ("UTF-16BE", [0, 0xE9]),
            ("latin1", [0xC3, 0xA9]),
        ] as [(String, [UInt8])])
    func aBodyIsReadInItsDeclaredCharset(charset: String, body: [UInt8]) throws {
        let headers: StubHeaders = ["Content-Type": "text/plain; charset=\(charset)"]
        #expect(try differences(.body("é"), headers, body: body) == [])
        #expect(try differences(.body("e"), headers, body: body).count == 1)
    }

    @Test func everyMemberOfAGzipBodyIsRead() throws {
        let twoMembers = try #require(Base64.decode("H4sIAAAAAAACA0tMAgBtSIOeAgAAAB+LCAAAAAAAAgNLTgEA2o/WRQIAAAA="))
        #expect(try differences(.body("abcd"), ["Content-Encoding": "gzip"], body: twoMembers) == [])
        #expect(try differences(.body("ab"), ["Content-Encoding": "gzip"], body: twoMembers).count == 1)
    }
}
