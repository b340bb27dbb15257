/// How gRPC is carried by HTTP/2 (https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-HTTP2.md).
package enum GRPCFraming {
    package static let contentType: String = "application/grpc"
    package static let statusHeader: String = "grpc-status"
    package static let messageHeader: String = "grpc-message"

    /// A message starts with a byte that says whether it is compressed, and four that give its length.
    private static let prefixSize: Int = 5
    /// Clients refuse metadata of more than 8 KiB, and percent-encoding can triple a text.
    private static let longestStatusMessage: Int = 2000
    private static let timeoutUnits: [Character: Duration] = [
        "H": .seconds(3600), "M": .seconds(60), "S": .seconds(1),
        "m": .milliseconds(1), "u": .microseconds(1), "n": .nanoseconds(1),
    ]

    package static func frame(_ message: [UInt8]) -> [UInt8] {
        let notCompressed: UInt8 = 0
        return [notCompressed] + [UInt8](bigEndian: message.count, size: prefixSize - 1) + message
    }

    /// Where the first message ends. Nil if it is not there in full.
    package static func endOfFirstMessage(in bytes: ArraySlice<UInt8>) -> Int? {
        guard bytes.count >= prefixSize else { return nil }
        let length = bytes.prefix(prefixSize).dropFirst().bigEndianValue
        return bytes.count - prefixSize >= length ? bytes.startIndex + prefixSize + length : nil
    }

    /// The messages of a body, or nil if it ends inside one.
    package static func messages(in body: [UInt8]) -> [(content: ArraySlice<UInt8>, isCompressed: Bool)]? {
        var messages: [(content: ArraySlice<UInt8>, isCompressed: Bool)] = []
        var rest = body[...]
        while let end = endOfFirstMessage(in: rest) {
            messages.append((content: rest[..<end].dropFirst(prefixSize), isCompressed: rest.first != 0))
            rest = rest[end...]
        }
        return rest.isEmpty ? messages : nil
    }

    /// The trailers that end a call.
    package static func trailers(for status: StubGRPCStatus, message: String) -> StubHeaders {
        var trailers: StubHeaders = [statusHeader: String(status.code)]
        guard !message.isEmpty else { return trailers }

        let shortened = message.utf8.prefix(longestStatusMessage).lossyText.trimmed
        trailers[messageHeader] = PercentEncoding.encode(shortened.utf8) { byte in
            byte.isPrintableASCII && byte != UInt8(ascii: "%")
        }
        return trailers
    }

    /// The deadline that a call's `grpc-timeout` sets, such as `1500m`. Nil if there is none, or it is malformed.
    package static func timeout(in headers: StubHeaders) -> Duration? {
        let mostDigits = 8
        guard let text = headers["grpc-timeout"], let letter = text.last, let unit = timeoutUnits[letter] else {
            return nil
        }
        let digits = text.dropLast()
        guard digits.count <= mostDigits, let count = UInt32(digits) else { return nil }
        return unit * count
    }

    /// Whether it is `application/grpc` or a type such as `application/grpc+proto`. gRPC-Web's types are not.
    package static func isGRPC(contentType type: String?) -> Bool {
        guard let type, type.hasPrefix(contentType) else { return false }
        guard let next = type.utf8.dropFirst(contentType.utf8.count).first else { return true }
        return next == UInt8(ascii: "+") || next == UInt8(ascii: ";")
    }
}
