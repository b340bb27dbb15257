#if os(Linux) || os(macOS)
private import CPCRE2
import StubdCore

/// A regular expression that must match a whole value. PCRE2 bounds its work; Swift's `Regex` can take minutes.
///
/// Unchecked because compiled code is read-only, and each match has its own match data.
package final class Pattern: @unchecked Sendable {
    enum Outcome { case match, noMatch, gaveUp }

    /// Without a limit, `(a|b)*` takes about 400 bytes of memory for each byte of a body. It is only ever read.
    nonisolated(unsafe) private static let limits: OpaquePointer? = {
        let context: OpaquePointer? = pcre2_match_context_create_8(nil)
        let kibibytes: UInt32 = 32 << 10
        pcre2_set_heap_limit_8(context, kibibytes)
        return context
    }()

    private let code: OpaquePointer

    init(_ source: String) throws(StubError) {
        var errorCode: Int32 = 0
        var errorOffset: Int = 0
        let options: UInt32 = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF
        // The extra byte gives an empty pattern an address.
        guard let code = pcre2_compile_8(source.bytes + [0], source.utf8.count, options, &errorCode, &errorOffset, nil)
        else {
            var message: [UInt8] = Array(repeating: 0, count: 256)
            let length: Int32 = pcre2_get_error_message_8(errorCode, &message, message.count)
            throw StubError(.invalidInput, "\(message.prefix(Int(max(0, length))).lossyText) at offset \(errorOffset)")
        }
        self.code = code
        // Where there is no JIT, matching falls back to the interpreter.
        pcre2_jit_compile_8(code, UInt32(PCRE2_JIT_COMPLETE))
    }

    deinit { pcre2_code_free_8(code) }

    /// What is wrong with a pattern, or nil if it compiles.
    package static func fault(in source: String) -> String? {
        do {
            _ = try Pattern(source)
            return nil
        } catch {
            return error.description
        }
    }

    func match(_ value: [UInt8]) -> Outcome {
        guard let data = pcre2_match_data_create_8(1, nil) else { return .gaveUp }
        defer { pcre2_match_data_free_8(data) }
        let subject: [UInt8] = value.isEmpty ? [0] : value
        var result: Int32 = pcre2_match_8(code, subject, value.count, 0, 0, data, Self.limits)
        if result == PCRE2_ERROR_JIT_STACKLIMIT {
            result = pcre2_match_8(code, subject, value.count, 0, PCRE2_NO_JIT, data, Self.limits)
        }
        guard result >= 0 else { return result == PCRE2_ERROR_NOMATCH ? .noMatch : .gaveUp }
        // Bytes that are not UTF-8 cut the value into pieces, and the anchors then hold for a piece.
        return pcre2_get_ovector_pointer_8(data)[1] == value.count ? .match : .noMatch
    }
}
#endif
