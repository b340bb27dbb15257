import StubdCore
import StubdEngine

extension StubJournalEntry {
    /// The request and its outcome, as one line in a list of traffic. The headers and the body are left out, since they
    /// may hold secrets.
    ///
    /// - Parameter time: When the request came, in milliseconds since 1970.
    /// - Returns: An object in which `status`, `failure` and `rule` are null if unset. Other unset keys are left out.
    package func row(at time: Int) -> JSON {
        .object([
            "number": .int(number),
            "at": .string(isoTime(milliseconds: time)),
            "method": .string(method),
            "host": .string(host),
            "target": .string(target),
            "status": status.map(JSON.int) ?? .null,
            "failure": failure.map { .string($0.name) } ?? .null,
            "forced": .bool(isForced),
            "rule": rule.map(JSON.string) ?? .null,
            "miss": .bool(miss != nil),
            "upstream": upstream.map(JSON.string),
            "gate": gate.map(JSON.string),
            "clientLeft": clientLeft ? .bool(true) : nil,
            "http2": .trueOrOmitted(isHTTP2),
            "grpcStatus": grpcStatus.map { .string($0.description) },
            "webSocket": webSocket.map { .object(["sent": .int($0.sentCount), "received": .int($0.receivedCount)]) },
            "reason": miss.map { .string($0.reason) },
            "nearest": miss?.nearestJSON,
        ])
    }
}
