import StubdCore
import StubdEngine
import TestSupport
import Testing

@Suite struct PartsAndExtrasTests {
    private let type: StubHeaders = ["Content-Type": "multipart/form-data; charset=utf-8; Boundary=\"b;1\""]
    private let form = [
        "--b;1", "Content-Disposition: form-data; name=user", "", "ann",
        "--b;1", #"content-disposition: form-data; filename="a;\"b\".png"; name="file""#, "Content-Type: image/png", "",
        "1",
        "--b;1", "Content-Disposition: form-data; name=file; filename=x; filename*=UTF-8''%C3%A9.txt", "", "2",
        "--b;1--",
    ]

    @Test(
        arguments: [
            (#""user": "ann""#, true), (#""user": "an""#, false), (#""User": "ann""#, false), (#""*": "2""#, true),
            (#""other": {"absent": true}"#, true), (#""user": {"absent": true}"#, false),
            (#""file": ["2", "1"]"#, true), (#""file": ["1"]"#, false), (#""file": {"filename": "é.txt"}"#, true),
            (#""file": {"filename": "a;\"b\".png", "headers": {"content-type": "image/png"}, "content": "1"}"#, true),
            (#""file": {"filename": {"suffix": ".png"}, "content": "2"}"#, false),
            (#""user": {"filename": {"absent": true}}"#, true), (#""other": {"filename": {"absent": true}}"#, false),
        ], ["\r\n", "\n"])
    func onePartMustMeetAllOfItsConditions(example: (rule: String, matches: Bool), lineBreak: String) throws {
        let rule = #"{"multipart": {\#(example.rule)}}"#
        let body = form.joined(separator: lineBreak)
        #expect(try matches(rule: rule, request: "POST /", headers: type, body: body) == example.matches)

        let decoded = try matcher(rule)
        #expect(try matcher(decoded.encoded().text) == decoded)
    }

    @Test(arguments: [
        ("a=1", true), ("a=1&b=2&b=3", true), ("x_9=1&a=1", true), ("a=1&c", false), ("a=1&a=2", false), ("b=2", false),
    ])
    func extrasAreTheOnlyOtherNames(sent: String, isMatch: Bool) throws {
        func rule(_ place: String) -> String {
            #"{"\#(place)": {"a": "1"}, "extras": {"\#(place)": ["b", {"prefix": "x_"}]}}"#
        }
        #expect(try matches(rule: rule("query"), request: "GET /?" + sent) == isMatch)
        #expect(try matches(rule: rule("form"), request: "POST /?z", body: sent) == isMatch)
    }

    @Test func aMissNamesThePartAndTheExtra() throws {
        let request = StubMatcher.multipart("user", "bob") && .multipart("file", fileName: "c") && .extraQuery([])
        var responder = try Responder([.when(request, .status(200))])

        let miss = responder.send("POST /?page=3", headers: type, body: form.joined(separator: "\r\n")).entry.miss

        #expect(
            miss?.nearest.first?.differences == [
                #"query page: the request has a value that the rule's "extras" do not allow"#,
                #"multipart user: expected "bob", got "ann""#,
                #"multipart file: expected a part (filename "c"), got "1" (filename "a;"b".png") and "2" (filename "é.txt")"#,
            ])
    }

    /// The digests are those of RFC 6234, section 8.5, and of `sha256sum` at the sizes around the end of a block.
    @Test(arguments: [
        ("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        (String(repeating: "a", count: 0), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        (String(repeating: "a", count: 55), "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"),
        (String(repeating: "a", count: 56), "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"),
        (String(repeating: "a", count: 64), "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"),
        (String(repeating: "a", count: 1000), "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"),
    ])
    func aDigestOrItsStartStandsForTheBytes(text: String, digest: String) throws {
        #expect(SHA256.hex(of: text.bytes) == digest)

        let rule = #"{"body": {"sha256": "\#(digest.prefix(8).uppercased())"}}"#
        #expect(try matches(rule: rule, request: "POST /", body: text))
        #expect(try !matches(rule: rule, request: "POST /", body: text + "a"))
    }

    @Test(arguments: ["abc", "abcg"]) func aDigestMustBeHexDigits(digest: String) {
        #expect(throws: StubError.self) { try matcher(#"{"body": {"sha256": "\#(digest)"}}"#) }
    }
}
