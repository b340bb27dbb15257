import Foundation
import StubdCore
import Testing

@Suite struct TextTests {
    @Test(arguments: [0, 1, 2, 3, 4, 256])
    func base64AgreesWithFoundation(count: Int) {
        let bytes = (0..<count).map { UInt8(255 - $0) }
        #expect(Base64.encode(bytes) == Data(bytes).base64EncodedString())
        #expect(Base64.decode(Data(bytes).base64EncodedString(options: .lineLength64Characters)) == bytes)
    }

    @Test(arguments: ["a", "a*bc", "ab=c"])
    func brokenBase64IsRefused(text: String) { #expect(Base64.decode(text) == nil) }

    @Test(arguments: [
        ("250ms", Duration.milliseconds(250)), ("1.5s", .milliseconds(1500)), ("2m", .seconds(120)), ("0s", .zero),
        ("250", nil), ("-1s", nil), ("1e3s", nil), ("s", nil), ("99999999999999999999999h", nil),
    ])
    func aDurationNeedsItsUnit(text: String, expected: Duration?) {
        #expect(Duration(text: text) == expected)
        if let expected { #expect(Duration(text: expected.text) == expected) }
    }

    @Test func printableTextCannotSteerATerminal() {
        #expect("a\r\n\u{1B}[2J\u{9B}\u{202E}é".printable == #"a\r\n\u{1B}[2J\u{009B}\u{202E}é"#)
    }

    @Test(arguments: [("stauts", "status"), ("Headers", "headers"), ("colour", nil)])
    func aTypoFindsItsWord(typed: String, meant: String?) {
        #expect(Spelling.closest(to: typed, in: ["status", "headers", "body"]) == meant)
    }

    @Test func headersKeepRepeatsOrderAndSpelling() {
        var headers: StubHeaders = ["Set-Cookie": "a", "X": "1", "set-cookie": "b"]
        #expect(headers.values(of: "SET-COOKIE") == ["a", "b"])
        headers["x"] = "2"
        #expect(headers.map(\.name) == ["Set-Cookie", "set-cookie", "x"])
    }
}
