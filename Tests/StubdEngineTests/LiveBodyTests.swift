import StubdCore
import StubdEngine
import Testing

@Suite struct LiveBodyTests {
    private func next(of body: LiveBody) -> String {
        switch body.take(atMost: 100) {
        case .bytes(let bytes): bytes.lossyText
        case .pending: "(pending)"
        case .ended: "(ended)"
        case .broken: "(broken)"
        }
    }

    @Test(arguments: [(true, "c"), (false, "(broken)")])
    func theLastByteOfAKnownLengthWaitsForTheEnd(isComplete: Bool, expected: String) {
        let body = LiveBody(length: 3) {}
        body.append("abc".bytes)
        #expect([next(of: body), next(of: body)] == ["ab", "(pending)"])

        body.end(isComplete: isComplete)
        #expect(next(of: body) == expected)
    }

    @Test(arguments: [(true, "(ended)"), (false, "(broken)")])
    func whatHasComeIsSentBeforeTheEnd(isComplete: Bool, expected: String) {
        let body = LiveBody(length: nil) {}
        body.append("abc".bytes)
        body.end(isComplete: isComplete)

        #expect([next(of: body), next(of: body)] == ["abc", expected])
    }
}
