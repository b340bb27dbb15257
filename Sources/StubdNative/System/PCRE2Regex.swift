private import CPCRE2
import StubdCore
import StubdEngine

/// Runs patterns on PCRE2 (https://www.pcre.org/current/doc/html/pcre2api.html).
struct PCRE2Engine: RegexEngine {
    func compile(_ source: String, options: RegexOptions) throws(StubError) -> any CompiledRegex {
        try PCRE2Regex(source, options: options)
    }
}

/// It is `@unchecked Sendable` because the code and the limits are read-only, and each match has its own match data.
private final class PCRE2Regex: CompiledRegex, @unchecked Sendable {
    /// Without a limit, `(a|b)*` takes about 400 bytes of memory for each byte of a body.
    private static let heapLimitInKibibytes: UInt32 = 32 << 10
    /// One step can scan the whole text, so a quick match has a limit on both.
    private static let mostQuickSteps: Int = 500
    private static let longestQuickText: Int = 1024

    private let code: OpaquePointer
    private let limits: OpaquePointer?
    private let quickLimits: OpaquePointer?

    init(_ source: String, options: RegexOptions) throws(StubError) {
        var errorCode: Int32 = 0
        var errorOffset = 0
        let anchors: UInt32 = options.isWhole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0
        let flags = anchors | PCRE2_DOTALL | PCRE2_UTF
        // An empty array may have no address, so a byte is added that PCRE2 does not read.
        let pattern = source.bytes + [0]
        guard let code = pcre2_compile_8(pattern, source.utf8.count, flags, &errorCode, &errorOffset, nil) else {
            throw StubError(.invalidInput, "\(Self.message(forError: errorCode)) at offset \(errorOffset)")
        }

        self.code = code
        limits = Self.makeLimits(steps: options.stepLimit)
        quickLimits = Self.makeLimits(steps: min(options.stepLimit, Self.mostQuickSteps))
        // Where there is no JIT, matching falls back to the interpreter.
        if !options.isUsedOnce { pcre2_jit_compile_8(code, UInt32(PCRE2_JIT_COMPLETE)) }
    }

    deinit {
        pcre2_match_context_free_8(limits)
        pcre2_match_context_free_8(quickLimits)
        pcre2_code_free_8(code)
    }

    func match(_ text: [UInt8]) -> RegexOutcome { match(text, within: limits) }

    func matchIfQuick(_ text: [UInt8]) -> RegexOutcome? {
        guard text.count <= Self.longestQuickText else { return nil }
        let outcome = match(text, within: quickLimits)
        return outcome == .gaveUp ? nil : outcome
    }

    private func match(_ text: [UInt8], within limits: OpaquePointer?) -> RegexOutcome {
        guard let data = pcre2_match_data_create_8(1, nil) else { return .gaveUp }
        defer { pcre2_match_data_free_8(data) }
        let result = run(on: text, from: 0, data, within: limits)
        if result >= 0 { return .match }
        return result == PCRE2_ERROR_NOMATCH ? .noMatch : .gaveUp
    }

    func groups(in text: [UInt8], from start: Int) -> [Range<Int>?]? {
        guard let data = pcre2_match_data_create_from_pattern_8(code, nil) else { return nil }
        defer { pcre2_match_data_free_8(data) }
        guard run(on: text, from: start, data, within: limits) > 0 else { return nil }
        guard let offsets = pcre2_get_ovector_pointer_8(data) else { return nil }

        // Each group has a pair of offsets. Those of a group that took no part are PCRE2_UNSET, which reads as -1.
        return (0..<Int(pcre2_get_ovector_count_8(data))).map { group in
            let start = offsets[2 * group]
            let end = offsets[2 * group + 1]
            return start >= 0 && start <= end ? start..<end : nil
        }
    }

    private static func makeLimits(steps: Int) -> OpaquePointer? {
        let limits = pcre2_match_context_create_8(nil)
        pcre2_set_heap_limit_8(limits, heapLimitInKibibytes)
        pcre2_set_match_limit_8(limits, UInt32(clamping: steps))
        return limits
    }

    private static func message(forError code: Int32) -> String {
        var buffer = [UInt8](repeating: 0, count: 256)
        let length = pcre2_get_error_message_8(code, &buffer, buffer.count)
        return buffer.prefix(Int(max(0, length))).lossyText
    }

    /// `Pattern` passes only valid UTF-8, and an offset at the start of a character, so PCRE2 need not check them.
    private func run(on text: [UInt8], from start: Int, _ data: OpaquePointer, within limits: OpaquePointer?) -> Int32 {
        // An empty array may have no address, so one with a byte stands in for it.
        let subject = text.isEmpty ? [0] : text
        let result = pcre2_match_8(code, subject, text.count, start, PCRE2_NO_UTF_CHECK, data, limits)
        guard result == PCRE2_ERROR_JIT_STACKLIMIT else { return result }

        // The JIT's stack is small. The interpreter uses the heap, so it may still find an answer.
        return pcre2_match_8(code, subject, text.count, start, PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, data, limits)
    }
}
