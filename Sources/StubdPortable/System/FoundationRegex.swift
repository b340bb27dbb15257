import Foundation
import StubdCore
import StubdEngine

/// Runs PCRE2 patterns on `NSRegularExpression`, which uses ICU. `ICUDialect` translates them first.
struct FoundationRegexEngine: RegexEngine {
    func compile(_ source: String, options: RegexOptions) throws(StubError) -> any CompiledRegex {
        try FoundationRegex(source, options: options)
    }
}

private struct FoundationRegex: CompiledRegex {
    private enum SearchResult {
        case found(NSTextCheckingResult)
        case notFound
        case gaveUp
    }

    /// ICU reports its progress each time it has taken this many steps. Counting the reports is the only way to put
    /// a limit on a match.
    private static let stepsPerReport: Int = 10_000

    private let regex: NSRegularExpression
    private let reportLimit: Int

    init(_ source: String, options: RegexOptions) throws(StubError) {
        let translated = try ICUDialect.translate(source)
        // In an unanchored search, ICU would also report progress at each position that it tries. So every search is
        // anchored, and a lazy prefix skips ahead instead. The caller's pattern becomes group 1.
        let start = options.isWhole ? "" : ICUDialect.anyCharacter + "*?"
        let end = options.isWhole ? #"\z"# : ""
        guard let regex = try? NSRegularExpression(pattern: "\(start)(\(translated))\(end)") else {
            throw ICUDialect.unsupported("a pattern of this size")
        }
        self.regex = regex
        reportLimit = options.stepLimit / Self.stepsPerReport
    }

    func match(_ text: [UInt8]) -> RegexOutcome {
        switch search(text.lossyText, fromUTF16Offset: 0) {
        case .found: .match
        case .notFound: .noMatch
        case .gaveUp: .gaveUp
        }
    }

    /// Always nil, because ICU cannot be stopped before its first report.
    func matchIfQuick(_ text: [UInt8]) -> RegexOutcome? { nil }

    func groups(in text: [UInt8], from start: Int) -> [Range<Int>?]? {
        let string = text.lossyText
        let utf16Start = text[..<start].lossyText.utf16.count
        guard case .found(let result) = search(string, fromUTF16Offset: utf16Start) else { return nil }

        func byteOffset(ofUTF16Offset offset: Int) -> Int {
            string.utf8.distance(from: string.startIndex, to: String.Index(utf16Offset: offset, in: string))
        }
        // Group 0 is left out, because it includes the text that the lazy prefix skipped.
        return (1..<result.numberOfRanges).map { group in
            let range = result.range(at: group)
            guard range.location != NSNotFound else { return nil }
            let lowerBound = byteOffset(ofUTF16Offset: range.location)
            let upperBound = byteOffset(ofUTF16Offset: range.location + range.length)
            return lowerBound..<upperBound
        }
    }

    private func search(_ text: String, fromUTF16Offset start: Int) -> SearchResult {
        #if canImport(Darwin)
        // The serving thread has no run loop, so nothing else would release Foundation's autoreleased objects.
        autoreleasepool { countedSearch(text, fromUTF16Offset: start) }
        #else
        countedSearch(text, fromUTF16Offset: start)
        #endif
    }

    private func countedSearch(_ text: String, fromUTF16Offset start: Int) -> SearchResult {
        let options: NSRegularExpression.MatchingOptions = [
            .anchored, .reportProgress, .reportCompletion, .withTransparentBounds, .withoutAnchoringBounds,
        ]
        let range = NSRange(location: start, length: text.utf16.count - start)
        var outcome = SearchResult.notFound
        var reports = 0
        regex.enumerateMatches(in: text, options: options, range: range) { result, flags, stop in
            if flags.contains(.progress) { reports += 1 }
            if let result {
                outcome = .found(result)
            } else if reports > reportLimit || flags.contains(.internalError) {
                // An internal error means that ICU's backtracking stack has reached its limit of 8 MB.
                outcome = .gaveUp
            } else {
                return
            }
            stop.pointee = true
        }
        return outcome
    }
}
