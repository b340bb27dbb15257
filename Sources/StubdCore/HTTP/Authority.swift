/// A host with an optional port, as in a `Host` header (RFC 9110, section 7.2).
package struct Authority: Sendable, Hashable {
    /// The host in lower case, with no final dot. An IPv6 address keeps its brackets.
    package let name: String
    package let port: Int?

    /// Accepts any text, since it comes from requests. An ending that is not a valid port stays in the name.
    package init(_ text: String) {
        var name = text.utf8.map(\.asciiLowercased)[...]
        if let (colon, number) = Self.findPort(in: name) {
            port = number
            name = name[..<colon]
        } else {
            port = nil
        }

        if name.last == UInt8(ascii: ".") { name.removeLast() }
        self.name = name.lossyText
    }

    /// The port at the end of `text`, with the index of the colon before it.
    private static func findPort(in text: ArraySlice<UInt8>) -> (colon: Int, number: Int)? {
        guard let colon = text.lastIndex(of: UInt8(ascii: ":")) else { return nil }
        let digits = text[(colon + 1)...]
        guard digits.allSatisfy(\.isDigit) else { return nil }

        // Several colons without brackets are an IPv6 address such as `::1`, whose last group is not a port.
        let isBracketed = text.first == UInt8(ascii: "[")
        guard isBracketed || text.firstIndex(of: UInt8(ascii: ":")) == colon else { return nil }

        guard let number = UInt16(digits.lossyText) else { return nil }
        return (colon, Int(number))
    }

    /// The name without a final `.localhost`.
    ///
    /// A client can ask for `NAME.localhost` to reach the rules of `NAME`, with no DNS entry and no `Host` header.
    package var nameWithoutLocalhost: String {
        let suffix = ".localhost"
        return name.hasSuffix(suffix) ? String(name.dropLast(suffix.count)) : name
    }

    package var isIPAddress: Bool { Self.isIPAddress(name) }

    /// Whether the name is `localhost`, `[::1]` or 127.x.x.x. `NAME.localhost` does not count.
    package var isLoopback: Bool {
        if name == "localhost" || name == "[::1]" { return true }
        return isIPAddress && name.utf8.starts(with: "127.".utf8)
    }

    /// Whether the name looks like an IP address, or has only letters, digits, `-`, `.` and `_`.
    package var isWellFormed: Bool {
        if isIPAddress { return true }
        return !name.isEmpty && name.utf8.allSatisfy { $0.isLetter || $0.isDigit || "-._".utf8.contains($0) }
    }

    /// The name in an alias such as `stubd` or `stubd:8080`. The port is ignored, since a container may publish another.
    package static func name(ofAlias text: String) throws(StubError) -> String {
        let authority = Authority(text)
        guard authority.isWellFormed else {
            throw StubError(.invalidInput, "\(text.quoted) is not a host name; write it as \"host.docker.internal\"")
        }
        return authority.nameWithoutLocalhost
    }

    /// Whether the name looks like an IPv4 address, or an IPv6 address in brackets. The numbers are not checked.
    package static func isIPAddress(_ name: String) -> Bool {
        let bytes = name.utf8
        if bytes.first == UInt8(ascii: "["), bytes.last == UInt8(ascii: "]") {
            return bytes.dropFirst().dropLast().allSatisfy { $0.hexValue != nil || ":.".utf8.contains($0) }
        }

        let dot = UInt8(ascii: ".")
        guard bytes.allSatisfy({ $0.isDigit || $0 == dot }) else { return false }
        return bytes.count { $0 == dot } == 3
    }
}
