import StubdCore

/// What rules need from outside in order to run: a regex library, decompression, other libraries, and limits on their work.
///
/// Whoever loads the rules passes it in. It is not a global, so each set of rules in a process can have its own.
package final class WorkContext: Sendable {
    /// Returns nil if the compressed bytes are corrupt, or if they expand to more than `sizeLimit`.
    package typealias Decompress = @Sendable (_ compressed: [UInt8], _ sizeLimit: Int) -> [UInt8]?

    /// The libraries that only some rules and files need.
    package struct Libraries: Sendable {
        /// Returns nil for an unknown charset, or for bytes that are not valid in it.
        package typealias Transcode = @Sendable (_ bytes: [UInt8], _ charset: String) -> [UInt8]?

        package static let none: Libraries = Libraries(
            xml: nil, toUTF8: { _, _ in nil }, decompressBrotli: { _, _ in nil })

        let xml: (any XMLLibrary)?
        let toUTF8: Transcode
        package let decompressBrotli: Decompress

        package init(xml: (any XMLLibrary)?, toUTF8: @escaping Transcode, decompressBrotli: @escaping Decompress) {
            self.xml = xml
            self.toUTF8 = toUTF8
            self.decompressBrotli = decompressBrotli
        }
    }

    package let regexEngine: any RegexEngine
    package let decompress: Decompress
    package let libraries: Libraries
    package let limits: WorkLimits

    package init(
        regexEngine: any RegexEngine, decompress: @escaping Decompress, libraries: Libraries = .none,
        limits: WorkLimits = WorkLimits()
    ) {
        self.libraries = libraries
        self.regexEngine = regexEngine
        self.decompress = decompress
        self.limits = limits
    }

    package func withLimits(_ limits: WorkLimits) -> WorkContext {
        WorkContext(regexEngine: regexEngine, decompress: decompress, libraries: libraries, limits: limits)
    }

    package func parseJSON(_ bytes: [UInt8]) throws(JSONSyntaxError) -> JSON {
        try JSON.parseCompactly(bytes, depthLimit: limits.jsonDepth)
    }
}
