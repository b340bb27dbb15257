import StubdCore

/// A regex library. Each transport (the HTTP implementation under the server) brings one: PCRE2 for the native
/// transport, and ICU for the portable one.
///
/// Patterns have PCRE2's syntax and meaning. They match Unicode text, and a dot also matches a line break.
/// An engine that cannot give a construct the same meaning as PCRE2 must refuse the pattern.
package protocol RegexEngine: Sendable {
    func compile(_ source: String, options: RegexOptions) throws(StubError) -> any CompiledRegex
}

/// How a `RegexEngine` is to compile a pattern.
package struct RegexOptions: Sendable {
    /// Whether the pattern must match the whole text, and not just a part.
    package let isWhole: Bool
    /// Whether the pattern is used only once, so that JIT compilation would cost more than it saves.
    package let isUsedOnce: Bool
    /// After this many steps, a match gives up.
    package let stepLimit: Int
}

/// A pattern that a `RegexEngine` has compiled. Callers pass it only valid UTF-8.
package protocol CompiledRegex: Sendable {
    func match(_ text: [UInt8]) -> RegexOutcome

    /// The result of `match`, or nil if finding it could take longer than about a millisecond.
    func matchIfQuick(_ text: [UInt8]) -> RegexOutcome?

    /// The byte range of the first match at or after `start`, followed by that of each group, with nil for a group that
    /// took no part in the match. Nil if nothing matches.
    func groups(in text: [UInt8], from start: Int) -> [Range<Int>?]?
}

/// The result of matching a pattern against a text.
package enum RegexOutcome: Sendable {
    case match
    case noMatch
    /// The engine ran out of steps or memory before it had an answer.
    case gaveUp
}
