import StubdCore

/// A compiled regular expression with a limit on the work of each match.
///
/// Swift's `Regex` is not used because it has no such limit, so one match can take minutes.
package struct Pattern: Sendable {
    private let compiled: any CompiledRegex

    package init(_ source: String, isWhole: Bool = true, isUsedOnce: Bool = false, context: WorkContext)
        throws(StubError)
    {
        let options = RegexOptions(isWhole: isWhole, isUsedOnce: isUsedOnce, stepLimit: context.limits.regexSteps)
        compiled = try context.regexEngine.compile(source, options: options)
    }

    /// Matches the pattern against `value`.
    ///
    /// Invalid UTF-8 is read as U+FFFD, so that `.*` can match across a binary file in an upload.
    package func match(_ value: [UInt8]) -> RegexOutcome { compiled.match(Self.validUTF8(value)) }

    /// The result of `match`, if a small amount of work finds it. Otherwise nil.
    package func matchIfQuick(_ value: [UInt8]) -> RegexOutcome? { compiled.matchIfQuick(Self.validUTF8(value)) }

    private static func validUTF8(_ value: [UInt8]) -> [UInt8] {
        let isASCII = value.allSatisfy { $0 < 0x80 }
        return isASCII ? value : value.lossyText.bytes
    }

    /// Finds the first match at or after `start`.
    ///
    /// - Parameters:
    ///   - subject: The text to search.
    ///   - start: An offset in UTF-8 bytes. If it is inside a character, the search starts at the next character.
    /// - Returns: The byte range of the whole match, followed by that of each group, with nil for a group that took no
    ///   part in the match. Nil if nothing matches.
    package func groups(in subject: String, from start: Int = 0) -> [Range<Int>?]? {
        let text = subject.bytes
        let startOfCharacter = text[start...].firstIndex { !$0.isUTF8Continuation } ?? text.count
        return compiled.groups(in: text, from: startOfCharacter)
    }
}

extension WorkContext {
    /// What is wrong with a pattern, or nil if it compiles.
    package func problem(inRegex source: String) -> String? {
        do {
            _ = try Pattern(source, isUsedOnce: true, context: self)
            return nil
        } catch {
            return error.description
        }
    }

    /// Whether a pattern compiles, and matches the whole of a text.
    package func regex(_ source: String, matches text: String) -> Bool {
        let pattern = try? Pattern(source, isUsedOnce: true, context: self)
        return pattern?.match(text.bytes) == .match
    }
}
