/// Bounds on what one file or one request may cost.
///
/// Each property is a key under `limits` in the config. docs/limits.md says what happens past each limit.
package struct WorkLimits: Sendable, Equatable {
    /// The values that a config may give `jsonDepth`.
    package static let jsonDepths: ClosedRange<Int> = 16...JSON.highestDepthLimit

    private static let mebibyte: Int = 1024 * 1024

    package var jsonDepth: Int = JSON.defaultDepthLimit
    package var regexSteps: Int = 10_000_000
    package var jsonPathSteps: Int = 5_000_000
    package var xPathSteps: Int = 50_000_000
    package var templateSteps: Int = 2_000_000
    package var templateBytes: Int = 64 * mebibyte
    package var yamlAliasBytes: Int = 16 * mebibyte
    package var schemaSteps: Int = 100_000
    package var schemaBytes: Int = 64 * mebibyte

    package init() {}
}
