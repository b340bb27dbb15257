/// The point in a gRPC call at which a rule answers, if it does not wait for all of the client's messages.
///
/// A client of a bidirectional stream may wait for an answer before it ends its own side.
public struct StubGRPCAnswerPoint: Sendable, Hashable {
    package static let all: [StubGRPCAnswerPoint] = [.headers, .firstMessage]

    /// The value of `answerAfter` in a rule file.
    package let name: String

    /// As soon as the call starts.
    public static let headers: StubGRPCAnswerPoint = StubGRPCAnswerPoint(name: "headers")
    /// When the client's first message has arrived.
    public static let firstMessage: StubGRPCAnswerPoint = StubGRPCAnswerPoint(name: "firstMessage")
}

extension StubResponse {
    /// The answer to a gRPC call.
    package struct GRPC: Sendable, Hashable {
        /// Without their framing.
        package var messages: [StubPiece] = []
        package var interval: Duration = .zero
        package var status: StubGRPCStatus = .ok
        package var statusMessage: String = ""
        /// Nil if it waits for the end of the request.
        package var answerPoint: StubGRPCAnswerPoint?
        /// Whether the stream goes on after its messages, with no status, until the client leaves.
        package var staysOpen: Bool = false

        package init() {}

        var framedMessages: [StubPiece] {
            messages.map { StubPiece(content: GRPCFraming.frame($0.content), delay: $0.delay) }
        }

        var isTimed: Bool { interval > .zero || messages.contains { $0.delay != nil } }
    }

    /// Answers a gRPC call with these messages and then a status.
    ///
    /// ```swift
    /// try await stub.add(
    ///     .post("/shop.Cart/Get", .grpc([.data([0x08, 0x01])])),
    ///     .post("/shop.Cart/Pay", .grpc(status: .failedPrecondition, statusMessage: "the cart is empty")))
    /// ```
    /// - Parameters:
    ///   - messages: The serialized messages. A unary call that succeeds has one.
    ///   - interval: The wait between messages that have no wait of their own.
    ///   - status: The status that ends the call.
    ///   - statusMessage: The text that goes with the status.
    ///   - headers: The initial metadata.
    ///   - trailers: The trailing metadata.
    ///   - answerPoint: When to answer. By default it is after the client's last message.
    ///   - staysOpen: Whether to send no status, and keep the stream open until the client leaves.
    public static func grpc(
        _ messages: [StubPiece] = [], interval: Duration = .zero, status: StubGRPCStatus = .ok,
        statusMessage: String = "", headers: StubHeaders = [:], trailers: StubHeaders = [:],
        answerAfter answerPoint: StubGRPCAnswerPoint? = nil, staysOpen: Bool = false
    ) -> StubResponse {
        var call = GRPC()
        call.messages = messages
        call.interval = interval
        call.status = status
        call.statusMessage = statusMessage
        call.answerPoint = answerPoint
        call.staysOpen = staysOpen

        var response = StubResponse(headers: headers, body: .grpc(call))
        response.trailers = trailers
        return response
    }
}
