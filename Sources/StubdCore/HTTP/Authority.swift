/// A host and maybe a port, as in a `Host` header.
package struct Authority: Sendable, Hashable {
    /// In lower case, with no final dot. An IPv6 address keeps its brackets.
    package let name: String
    package let port: Int?

    /// Takes any text, since it comes from requests. What is not a port stays in the name.
    package init(_ text: String) {
        var name: ArraySlice<UInt8> = text.utf8.map(\.asciiLowercased)[...]
        var port: Int?
        if let colon = name.lastIndex(of: UInt8(ascii: ":")), name[(colon + 1)...].allSatisfy(\.isDigit),
            name.first == UInt8(ascii: "[") || name.firstIndex(of: UInt8(ascii: ":")) == colon,
            let number = UInt16(name[(colon + 1)...].lossyText)
        {
            port = Int(number)
            name = name[..<colon]
        }
        if name.last == UInt8(ascii: ".") { name.removeLast() }
        self.name = name.lossyText
        self.port = port
    }

    /// `NAME.localhost` counts as `NAME`, which lets a client name a host with no DNS and no header.
    package var nameWithoutLocalhost: String {
        name.hasSuffix(".localhost") ? String(name.dropLast(".localhost".count)) : name
    }

    package var isIPAddress: Bool { Self.isIPAddress(name) }

    package var isLoopback: Bool {
        name == "localhost" || name == "[::1]" || (isIPAddress && name.utf8.starts(with: "127.".utf8))
    }

    /// Whether a URL could hold this name.
    package var isWellFormed: Bool {
        let isPlain: (UInt8) -> Bool = { $0.isLetter || $0.isDigit || "-._".utf8.contains($0) }
        return isIPAddress || (!name.isEmpty && name.utf8.allSatisfy(isPlain))
    }

    package static func isIPAddress(_ name: String) -> Bool {
        if name.utf8.first == UInt8(ascii: "["), name.utf8.last == UInt8(ascii: "]") {
            return name.utf8.dropFirst().dropLast().allSatisfy { $0.hexValue != nil || ":.".utf8.contains($0) }
        }
        return name.utf8.allSatisfy { $0.isDigit || $0 == UInt8(ascii: ".") }
            && name.utf8.count { $0 == UInt8(ascii: ".") } == 3
    }
}
