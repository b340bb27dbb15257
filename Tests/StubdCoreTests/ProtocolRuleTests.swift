import StubdCore
import Testing

/// The JSON form of WebSockets, gRPC answers and trailers.
@Suite struct ProtocolRuleTests {
    private func decode(_ response: String) -> DecodedRuleFile {
        DecodedRuleFile(#"{"rules": [{"request": "/a", "response": \#(response)}]}"#)
    }

    @Test(
        arguments: [
            .webSocket(),
            .webSocket(
                onOpen: [
                    "a", .json("[1]").delayed(by: .seconds(1)), .data([0xFF]).fragmented(every: 1), .ping("p"),
                    .close(code: 4000, reason: "r"),
                ],
                replies: [.on(.prefix("a"), send: [.failure(.wsDrop)]), .onAnyMessage(send: [])], subprotocols: ["v2"]),
            .grpc([.data([8, 1]), .data([], after: .seconds(2))], interval: .seconds(1), trailers: ["a-bin": "AQ"]),
            .grpc(status: .notFound, statusMessage: "none", answerAfter: .firstMessage),
            .grpc([.data([1])], answerAfter: .headers, staysOpen: true),
        ] as [StubResponse])
    func aResponseSurvivesItsJSONForm(response: StubResponse) throws {
        let decoded = decode(try response.encoded().text)
        #expect(decoded.messages == [])
        #expect(decoded.rules.first?.responses == [response])
    }

    @Test(arguments: [
        (#"{"webSocket": {"onOpen": [{"type": "hello"}]}}"#, #"write {"json": …}"#),
        (#"{"webSocket": {"onOpen": [{"close": 1006}]}}"#, "ws-drop"),
        (#"{"webSocket": {"onOpen": [{"close": 1000}, "a"]}}"#, "make it the last"),
        (#"{"webSocket": {"onOpen": [{"body": "a", "reason": "b"}]}}"#, #"only a "close""#),
        (#"{"webSocket": {"onOpen": [{"ping": "", "fragmentSize": 1}]}}"#, "can be split"),
        (#"{"webSocket": {"onOpen": [{"failure": "timeout"}]}}"#, "ws-silent"),
        (#"{"webSocket": {"replies": [{"message": "a"}]}}"#, #"no "send""#),
        (#"{"webSocket": {"subprotocols": "a, b"}}"#, "list several"),
        (#"{"webSocket": {}, "status": 404}"#, "opens with status 101"),
        (#"{"webSocket": {}, "body": "a"}"#, "one body"),
        (#"{"grpc": {"status": "NOTFOUND"}}"#, #"did you mean "NOT_FOUND"?"#),
        (#"{"grpc": {"messages": [{"json": {}}]}}"#, "protoc --encode"),
        (#"{"grpc": {"messages": ["no!"]}}"#, "Base64"),
        (#"{"grpc": {}, "status": 404}"#, #"move "status" into "grpc""#),
        (#"{"grpc": {"staysOpen": true, "status": 5}}"#, "sends no status"),
        (#"{"grpc": {"messages": ["hello world"]}}"#, "protoc --encode"),
        (#"{"grpc": {}, "trailers": {"grpc-status": 0}}"#, "by itself"),
        (#"{"grpc": {}, "headers": {"a-bin": "no!"}}"#, "ends in -bin"),
        (#"{"grpc": {}, "failure": "ws-drop"}"#, "no WebSocket"),
        (#"{"webSocket": {"replies": [{"message": {"op": "a"}, "send": "b"}]}}"#, "jsonContains"),
        (#"{"webSocket": {"replies": [{"send": "a"}, {"message": "b", "send": "c"}]}}"#, "put it last"),
        (#"{"trailers": {"Connection": "close"}}"#, "cannot be a trailer"),
    ])
    func aMistakeGetsItsAdvice(response: String, advice: String) {
        let messages = decode(response).messages
        #expect(messages.count == 1)
        #expect(messages.first?.contains(advice) == true, "\(messages)")
    }

    @Test(
        arguments: [("1500m", .milliseconds(1500)), ("2H", .seconds(7200)), ("1", nil), ("123456789S", nil)]
            as [(String, Duration?)])
    func aDeadlineIsRead(header: String, timeout: Duration?) {
        #expect(GRPCFraming.timeout(in: ["grpc-timeout": header]) == timeout)
    }

    /// The second is two blocks long. Both are from RFC 3174, section 7.3.
    @Test(arguments: [
        ("abc", "qZk+NkcGgWq6PiVxeFDCbJzQ2J0="),
        ("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", "hJg+RBw70m66rkqh+VEp5eVGcPE="),
    ])
    func sha1GivesTheKnownDigest(text: String, digest: String) {
        #expect(Base64.encode(SHA1.digest(of: text.bytes)) == digest)
    }
}
