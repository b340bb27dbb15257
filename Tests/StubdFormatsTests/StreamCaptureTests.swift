import StubdCore
import StubdRecording
import Testing

@Suite struct StreamCaptureTests {
    private func head(_ type: String) -> StubResponse {
        .recorded(status: 200, headers: ["Content-Type": type], body: [])
    }

    @Test func eachEventGetsTheTimeOfItsLastByteAndHalfAnEventIsLeftOut() throws {
        let head = head("text/event-stream; charset=utf-8")
        var capture = try #require(StreamCapture(of: head))

        capture.append("id: 1\r\ndata: a\r\n".bytes, at: .milliseconds(125))
        capture.append("\r\ndata: b\n\n".bytes, at: .milliseconds(250))
        capture.append("data: c\n\ndata: d\n".bytes, at: .seconds(1))

        let expected: [StubPiece] = [
            .text("id: 1\r\ndata: a\r\n\r\n", after: .milliseconds(250)),
            "data: b\n\n",
            .text("data: c\n\n", after: .milliseconds(750)),
        ]
        #expect(capture.answer(withHead: head)?.body.stream?.pieces == expected)
    }

    @Test func theLastLineOfAStreamThatEndsNeedsNoLineBreak() throws {
        let head = head("application/x-ndjson")
        var capture = try #require(StreamCapture(of: head))

        capture.append("{}\n[]".bytes, at: .zero)
        capture.end(at: .zero)

        #expect(capture.answer(withHead: head)?.body.stream?.pieces == ["{}\n", "[]"])
    }

    @Test func plainJSONIsNoStream() {
        #expect(StreamCapture(of: head("application/json")) == nil)
    }
}
