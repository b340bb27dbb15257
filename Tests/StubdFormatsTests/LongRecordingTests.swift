import StubdCore
import Testing

@Suite struct LongRecordingTests {
    @Test func theRulesOfOneEndpointGoOnInFurtherFiles() throws {
        // Only the last request makes the rules need their bodies, so the earlier files must be written again.
        var exchanges = (0..<210).map {
            SampleExchange(request: "POST /s?n=\($0)", body: "[1]", answer: .text("\($0)"))
        }
        exchanges.append(SampleExchange(request: "POST /s?n=0", body: "[2]", answer: .text("last")))

        let (text, served) = try recorded(exchanges, finishes: false)

        #expect(text.contains("post-s~3.stubs.json"))
        #expect((0..<210).map { served.text("POST /s?n=\($0)", body: "[1]") } == (0..<210).map(String.init))
        #expect(served.text("POST /s?n=0", body: "[2]") == "last")
        #expect(served.text("POST /s?n=1", body: "[2]") == nil)
    }

    @Test func aLongSequenceKeepsItsOrderAndItsRepeats() throws {
        let answers = (0..<60).map { "answer \($0 / 2)" }
        let (_, served) = try recorded(answers.map { SampleExchange(request: "GET /poll", answer: .text($0)) })

        #expect(answers.map { _ in served.text("GET /poll") } == answers)
    }
}
