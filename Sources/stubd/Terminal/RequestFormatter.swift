import StubdCore
import StubdServer

/// Formats a request for the daemon's log.
///
/// As text, the columns are the time, the status, the request, what went wrong, and what answered:
///
///     14:03:07  200      GET /receipts                      stubs/api.stubs.json:2
///     14:03:09  404      GET /reciepts  miss
///       nearest: stubs/api.stubs.json:2  path: expected /receipts, got /reciepts
struct RequestFormatter {
    /// The raw value is the number in the terminal's escape sequence.
    private enum Colour: Int {
        case faint = 2
        case red = 31
        case green = 32
        case yellow = 33
        case blue = 34
        case magenta = 35
    }

    /// Methods are aligned to the right in this width, so that all paths start in one column.
    private static let methodWidth: Int = 7
    /// The request and its outcome are padded to this width, so that the rules line up unless a path is too long.
    private static let requestWidth: Int = 52
    private static let longestTarget: Int = 2000
    private static let columnSeparator: String = "  "

    let asJSON: Bool
    let inColour: Bool

    func text(for entry: StubJournalEntry) -> String {
        if asJSON {
            return entry.row(at: WallClock.milliseconds()).text
        }

        let status = entry.status.map(String.init) ?? "---"
        let statusColour = colour(of: entry)
        let request = requestColumn(of: entry)
        let outcome = outcomeColumn(of: entry)
        let source = sourceColumn(of: entry)

        let columns = [
            coloured(Process.timeOfDay, .faint),
            coloured(status, statusColour),
            request,
            coloured(outcome, statusColour),
            source.isEmpty ? "" : padding(after: request, and: outcome) + coloured(source, .faint),
        ]
        let line = columns.filter { !$0.isEmpty }.joined(separator: Self.columnSeparator)

        guard let miss = entry.miss else { return line }
        return ([line] + miss.lines).joined(separator: "\n  ")
    }

    private func requestColumn(of entry: StubJournalEntry) -> String {
        let method = entry.method.excerpt()
        let indent = String(repeating: " ", count: max(0, Self.methodWidth - method.count))
        return indent + "\(method) \(entry.target.excerpt(limit: Self.longestTarget))"
    }

    /// Names the miss or the failure, and says if the request is still waiting. It is empty for an ordinary answer.
    private func outcomeColumn(of entry: StubJournalEntry) -> String {
        let problem = entry.miss != nil ? "miss" : entry.failure?.name
        let forcedNote = entry.isForced ? "(forced)" : nil
        return [problem, forcedNote, entry.protocolNote, entry.holdNote].compactMap { $0?.printable }.joined(
            separator: " ")
    }

    /// Names the rule or the upstream that answered, and the host if the request was not addressed to this machine.
    private func sourceColumn(of entry: StubJournalEntry) -> String {
        let answeredBy = entry.rule ?? entry.upstream
        let host = entry.request.isAddressedLocally ? nil : "(\(entry.host.excerpt()))"
        return [answeredBy, host].compactMap { $0?.printable }.joined(separator: Self.columnSeparator)
    }

    private func padding(after request: String, and outcome: String) -> String {
        var usedWidth = request.count
        if !outcome.isEmpty {
            usedWidth += Self.columnSeparator.count + outcome.count
        }
        return String(repeating: " ", count: max(0, Self.requestWidth - usedWidth))
    }

    private func colour(of entry: StubJournalEntry) -> Colour {
        if entry.miss != nil { return .magenta }
        if entry.failure != nil { return .red }

        switch entry.status ?? 0 {
        case 200..<300: return .green
        case 400..<500: return .yellow
        case 500..<600: return .red
        default: return .blue
        }
    }

    private func coloured(_ text: String, _ colour: Colour) -> String {
        guard inColour, !text.isEmpty else { return text }
        return "\u{1B}[\(colour.rawValue)m\(text)\u{1B}[0m"
    }
}
