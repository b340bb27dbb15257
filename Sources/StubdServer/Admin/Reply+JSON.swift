import StubdCore
import StubdEngine

/// The JSON replies that the server makes by itself, for admin calls and for requests that it refuses.
extension Reply {
    /// The body ends with a newline.
    package static func json(_ json: JSON, status: Int = 200) -> Reply {
        .json(bytes: json.bytes + [UInt8(ascii: "\n")], status: status)
    }

    static func json(bytes: [UInt8], status: Int = 200) -> Reply {
        let headers: StubHeaders = ["Content-Type": MediaType.json, "X-Content-Type-Options": "nosniff"]
        return Reply(.data(bytes, status: status, headers: headers))
    }

    static func error(_ status: Int, _ message: String) -> Reply {
        json(.object(["error": .string(message)]), status: status)
    }
}
