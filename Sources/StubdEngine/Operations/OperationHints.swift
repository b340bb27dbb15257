import StubdCore

/// The config's `volatile` and `idempotencyKeys`. Both name parts of a request that can differ between two attempts at
/// the same operation, such as a timestamp. `FieldCollector` leaves those parts out of the fields by which requests are
/// compared, and so do the rules that are made from a recording or a HAR.
package struct OperationHints: Sendable {
    /// Widely used names of idempotency keys that do not contain "idempotency", in normalized form.
    private static let commonKeyNames: Set<String> = [
        "paypalrequestid", "repeatabilityrequestid", "clienttoken", "clientrequesttoken", "xamzclienttoken",
        "xamznclienttoken",
    ]

    /// Nearly every request has these, so they are ruled out before any name is normalized.
    private static let usualHeaders: Set<String> = [
        "Host", "Accept", "Accept-Encoding", "Accept-Language", "Connection", "Content-Length", "Content-Type",
        "User-Agent",
    ]

    package private(set) var volatileNames: Set<String> = []
    private var volatilePaths: [JSONPath] = []
    /// The names of idempotency keys that the config adds, in normalized form.
    private var configuredKeyNames: Set<String> = []

    package init() {}

    /// Declares a value that changes from run to run.
    ///
    /// `text` is either a JSON path that starts with `$`, or the name of a query item or of a field at any depth.
    package mutating func addVolatile(_ text: String, context: WorkContext) throws(StubError) {
        if text.hasPrefix("$.") || text.hasPrefix("$[") {
            volatilePaths.append(try JSONPath(text, context: context))
            return
        }

        volatileNames.insert(text)
        // The `$.` of a path can be left out, as it can in rules. So a name with a dot is also tried as a path.
        if text.contains("."), let path = try? JSONPath(text, context: context) {
            volatilePaths.append(path)
        }
    }

    package mutating func addIdempotencyKey(named name: String) {
        configuredKeyNames.insert(Self.normalized(name))
    }

    package func isVolatile(name: String) -> Bool { volatileNames.contains(name) }

    /// The offsets of the values in `body` that the volatile paths select.
    package func volatileOffsets(in body: JSON) -> Set<Int> { Set(volatilePaths.flatMap { $0.offsets(in: body) }) }

    /// The offsets of the values in a whole body that are no part of the operation.
    ///
    /// Among them is the `id` of a JSON-RPC call, which only pairs the call with its answer
    /// (https://www.jsonrpc.org/specification#request_object).
    package func ignoredOffsets(inBody body: JSON) -> Set<Int> {
        let calls = body.itemList ?? [body]
        return volatileOffsets(in: body).union(calls.filter(\.isJSONRPCCall).compactMap { $0["id"]?.offset })
    }

    package func isIdempotencyKey(name: String) -> Bool {
        if Self.usualHeaders.contains(name), configuredKeyNames.isEmpty { return false }

        let name = Self.normalized(name)
        if Self.commonKeyNames.contains(name) || configuredKeyNames.contains(name) { return true }
        return name.bytes[...].firstIndex(ofBytes: "idempotency".bytes) != nil
    }

    /// The name in lower case without `-` or `_`, so that `ClientToken`, `client_token` and `client-token` are equal.
    package static func normalized(_ name: String) -> String {
        name.utf8
            .filter { $0 != UInt8(ascii: "-") && $0 != UInt8(ascii: "_") }
            .map(\.asciiLowercased)
            .lossyText
    }
}
