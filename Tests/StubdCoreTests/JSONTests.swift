import StubdCore
import Testing

@Suite struct JSONTests {
    @Test(arguments: [
        #"{"z":9.50,"a":[1e400,-0,12345678901234567890],"z2":null}"#, #""a\"\\\n\u0001/é😀""#, "[]", "{}", "true",
    ])
    func orderAndNumbersSurvive(text: String) throws {
        #expect(try JSON.parse(text.bytes).text == text)
    }

    @Test func escapesAreDecoded() throws {
        #expect(try JSON.parse(#""\ud83d\ude00\u00e9\/\b""#.bytes).string == "😀é/\u{8}")
    }

    @Test(arguments: [
        ("", "1:1: expected a value, but the text ends here"),
        ("{\n  \"é\": 01}", "2:8: a number starts with 0"),
        ("\u{FEFF}[1 2]", "1:4: expected \",\" or \"]\", found \"2\""),
        ("{\r\n\"a\": \"b\n}", "2:6: this string has no end"),
        (#"["\d"]"#, "1:3: JSON has no such escape"),
        (#"["\ud83d"]"#, "1:3: this escape is half of a surrogate pair"),
        ("{“a”: 1}", "1:2: expected a key in double quotes, found \"“\"; use straight double quotes"),
        ("{} x", "1:4: expected the end of the text"),
        (String(repeating: "[", count: 100_000), "1:258: values nest more than 256 deep"),
    ])
    func aFaultHasItsLineAndColumn(text: String, expected: String) {
        let reader = JSONReader(text.bytes, source: "f")
        #expect(reader.root() == nil)
        #expect(reader.diagnostics.map { $0.description.hasPrefix("f:" + expected) } == [true], "\(reader.diagnostics)")
    }

    @Test func everyPrefixOfADocumentIsAnError() {
        let bytes = #"{"a":[1.5e-3,"\u00e9é",true,null],"b":{}}"#.bytes
        for end in bytes.indices { #expect(throws: JSONSyntaxError.self) { try JSON.parse(Array(bytes[..<end])) } }
    }
}
