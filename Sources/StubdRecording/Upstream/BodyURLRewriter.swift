import StubdCore

/// Puts stubd's address in the place of the upstream's in a text body, which may come in pieces.
package struct BodyURLRewriter: Sendable {
    private typealias Replacement = (original: [UInt8], new: [UInt8])

    private let replacements: [Replacement]
    /// The end of the last piece, which may be the start of a URL.
    private var heldBack: [UInt8] = []

    /// Nil for an answer whose body is not text, is compressed, or is only a range.
    package init?(_ links: UpstreamLinks, for answer: StubResponse) {
        let type = MediaType.essence(answer.headers["Content-Type"])
        let isText = type.hasPrefix("text/") || ["json", "jsonl", "xml", "javascript"].contains(where: type.hasSuffix)
        guard isText, answer.contentEncoding == nil, answer.status != 206 else { return nil }

        // JSON may have a backslash before each slash.
        replacements = links.upstreamRoots.flatMap { root in
            [root, root.replacing("/", with: "\\/")].map { (original: $0.bytes, new: links.ownOrigin.bytes) }
        }
    }

    package func rewritten(wholeBody body: [UInt8]) -> [UInt8] {
        var rewriter = self
        return rewriter.rewrite(body, isLast: true)
    }

    /// Returns what can be sent so far.
    package mutating func rewrite(_ piece: [UInt8], isLast: Bool) -> [UInt8] {
        var rest = (heldBack + piece)[...]
        var output: [UInt8] = []
        heldBack = []

        // Every root starts with "http".
        while let start = rest.firstIndex(of: UInt8(ascii: "h")) {
            output += rest[..<start]
            rest = rest[start...]

            if !isLast, replacements.contains(where: { $0.original.starts(with: rest) }) {
                heldBack = Array(rest)
                return output
            }
            let found = replacements.first { Self.startsWithRoot($0.original, rest) }
            output += found?.new[...] ?? rest.prefix(1)
            rest = rest.dropFirst(found?.original.count ?? 1)
        }
        return output + rest
    }

    /// False if the text goes on to another host, port or segment, as `https://api.test.example` does.
    private static func startsWithRoot(_ root: [UInt8], _ text: ArraySlice<UInt8>) -> Bool {
        guard text.starts(with: root) else { return false }
        guard let next = text.dropFirst(root.count).first else { return true }
        return !next.isUnreserved && !":@%".utf8.contains(next)
    }
}
