/// Reads typed values out of one JSON text, and collects what is wrong with them.
///
/// A method that finds a wrong value records a problem and returns nil, so that reading goes on and the user sees all
/// problems at once. A nil `json` stands for a key that was left out, which is not a problem. The `name` parameter is
/// what a message calls the value, such as `"status"` with its quotes, or `a rule`.
package final class JSONReader {
    /// The values of an object by their keys.
    package typealias Fields = [String: JSON]

    private struct Problem {
        let offset: Int
        let message: String
        let isWarning: Bool
    }

    /// What diagnostics call the text, such as the path of its file.
    package let source: String
    package private(set) var errorCount: Int = 0

    private let bytes: [UInt8]
    private let depthLimit: Int
    private var problems: [Problem] = []
    private var repeatedMembers: [JSON.Member] = []
    /// The readers of further texts, each with the offset at which its text counts as starting.
    private var attachments: [(start: Int, reader: JSONReader)] = []
    /// The offset at which each line starts.
    private lazy var lineStarts: [Int] = findLineStarts()

    package init(_ bytes: [UInt8], source: String, depthLimit: Int = JSON.defaultDepthLimit) {
        self.bytes = bytes
        self.depthLimit = depthLimit
        self.source = source
    }

    // MARK: Parsing

    /// Parses the text as standard JSON.
    package func root() -> JSON? {
        root { (bytes) throws(JSONSyntaxError) in try JSON.parse(bytes, depthLimit: depthLimit) }
    }

    /// Parses the text with the given parser, and records its error if it throws one.
    package func root(parse: ([UInt8]) throws(JSONSyntaxError) -> JSON) -> JSON? {
        do {
            return try parse(bytes)
        } catch {
            recordError(error.message, atOffset: min(error.offset, bytes.count))
            return nil
        }
    }

    /// Parses the text of a file. A repeated key gets a warning, unless later reading records an error for that key.
    package func root(as dialect: JSON.Dialect) -> JSON? {
        root { (bytes) throws(JSONSyntaxError) in
            let document = try JSON.parse(bytes, as: dialect, depthLimit: depthLimit)
            repeatedMembers = document.repeatedMembers
            if let offset = document.trailingTextOffset {
                recordWarning("the text from here on is not read; remove it", atOffset: offset)
            }
            return document.json
        }
    }

    /// Makes another text count as following this one, so that one tree can hold values of both. A problem with such a
    /// value is then reported in its own text. Returns the other text's root, with its offsets moved.
    package func attach(_ root: JSON, of other: JSONReader) -> JSON {
        let start = (attachments.last.map { $0.start + $0.reader.bytes.count } ?? bytes.count) + 1
        attachments.append((start, other))
        return root.movingOffsets(by: start)
    }

    /// The reader of the text in which a value stands, and the value's offset in that text.
    package func place(of offset: Int) -> (reader: JSONReader, offset: Int) {
        guard offset > bytes.count, !attachments.isEmpty else { return (self, offset) }

        let attachment = attachments[attachments.lastIndex(upTo: offset, by: \.start)]
        return (attachment.reader, offset - attachment.start)
    }

    /// A number or a Boolean as it was written. In YAML, `007` is the number 7.
    package func spelling(of scalar: JSON) -> String {
        let (reader, offset) = place(of: scalar.offset)
        let written = reader.bytes.dropFirst(offset).prefix { $0.isUnreserved || $0 == UInt8(ascii: "+") }.lossyText
        return written.isEmpty ? scalar.text : written
    }

    // MARK: Reading objects and lists

    /// The members of an object whose keys the user chooses. A repeated key is an error.
    package func members(_ json: JSON?, _ name: String) -> [JSON.Member] {
        guard let json else { return [] }
        guard let members = json.members else {
            recordMismatch(json, name, expected: "an object")
            return []
        }

        var seenKeys: Set<[UInt8]> = []
        for member in members where !seenKeys.insert(member.key.bytes).inserted {
            reportError(atKeyOf: member, Self.message(forRepeated: member))
        }
        return members
    }

    /// The members of an object that may only have these keys. Any other key is an error, and is left out.
    package func fields(_ json: JSON, _ name: String, keys: [String]) -> Fields? {
        guard json.members != nil else { return reportMismatch(json, name, expected: "an object") }

        var fields = Fields()
        for member in members(json, name) {
            if keys.contains(member.key) {
                fields[member.key] = member.value
            } else {
                let advice = Spelling.advice(for: member.key, in: keys)
                reportError(atKeyOf: member, "unknown key \(member.key.quoted); \(advice)")
            }
        }
        return fields
    }

    /// The items of a list. Any other value counts as a list of one.
    package func list(_ json: JSON?) -> [JSON] {
        guard let json else { return [] }
        return json.items ?? [json]
    }

    // MARK: Reading single values

    package func string(_ json: JSON?, _ name: String) -> String? {
        guard let json else { return nil }
        return json.string ?? reportMismatch(json, name, expected: "a string")
    }

    /// A string, or a number or Boolean as it was written, since `"page": 2` can only mean the text `2`.
    package func scalarText(_ json: JSON, _ name: String) -> String? {
        switch json.value {
        case .string(let text): text
        case .number, .bool: json.text
        case .null, .array, .object: reportMismatch(json, name, expected: "a string")
        }
    }

    package func bool(_ json: JSON?, _ name: String) -> Bool? {
        guard let json else { return nil }
        return json.bool ?? reportMismatch(json, name, expected: "true or false")
    }

    /// A whole number in `range`. It may be written in quotes.
    package func int(_ json: JSON?, _ name: String, in range: ClosedRange<Int> = .min ... .max) -> Int? {
        guard let json else { return nil }

        let number = if let text = json.string { Int(text.trimmed) } else { json.int }
        if let number, range.contains(number) { return number }
        return reportMismatch(json, name, expected: Self.describe(wholeNumberIn: range))
    }

    /// How a message names the numbers of a range, such as `a whole number from 200 to 999`.
    package static func describe(wholeNumberIn range: ClosedRange<Int>) -> String {
        let from = range.lowerBound == .min ? "" : " from \(range.lowerBound)"
        let to = range.upperBound == .max ? "" : " to \(range.upperBound)"
        return "a whole number\(from)\(to)"
    }

    /// A time with its unit, such as `"250ms"`. Only zero needs no unit.
    package func duration(_ json: JSON?, _ name: String) -> Duration? {
        guard let json else { return nil }

        let written = json.string ?? json.text
        if let bareNumber = Double(written), bareNumber.isFinite, bareNumber >= 0 {
            if bareNumber == 0 { return .zero }
            reportError(at: json, "\(name) has no unit; write \((written + "ms").quoted) or \((written + "s").quoted)")
            return nil
        }
        if let text = json.string, let duration = Duration(text: text) { return duration }
        return reportMismatch(
            json, name, expected: "a time under 30 years with its unit, such as \"250ms\" or \"1.5s\"")
    }

    // MARK: Recording problems

    /// Records an error at the start of a value.
    package func reportError(at json: JSON, _ message: String) {
        recordError(message, atOffset: json.offset)
    }

    /// Records an error at the start of a member's key.
    package func reportError(atKeyOf member: JSON.Member, _ message: String) {
        recordError(message, atOffset: member.keyOffset)
    }

    /// Records a warning at the start of a value.
    package func reportWarning(at json: JSON, _ message: String) {
        recordWarning(message, atOffset: json.offset)
    }

    /// Records an error for a value of the wrong kind. It returns nil, which the caller can use in place of the value.
    package func reportMismatch<Value>(_ json: JSON, _ name: String, expected: String) -> Value? {
        recordMismatch(json, name, expected: expected)
        return nil
    }

    /// Records an error for a missing key, unless the object has a key that is spelt nearly or exactly like it.
    ///
    /// `fields` reports a misspelt key such as `respnse`, so that one mistake gives one error.
    package func reportMissing(_ key: String, in json: JSON, _ message: String) {
        let members = json.members ?? []
        let isMisspelt = members.contains { Spelling.closest(to: $0.key, in: [key]) != nil }
        if !isMisspelt { reportError(at: json, message) }
    }

    private func recordMismatch(_ json: JSON, _ name: String, expected: String) {
        reportError(at: json, "\(name) must be \(expected), found \(json.summary)")
    }

    private func recordError(_ message: String, atOffset offset: Int) {
        let place = place(of: offset)
        place.reader.problems.append(Problem(offset: place.offset, message: message, isWarning: false))
        errorCount += 1
    }

    private func recordWarning(_ message: String, atOffset offset: Int) {
        let place = place(of: offset)
        place.reader.problems.append(Problem(offset: place.offset, message: message, isWarning: true))
    }

    private static func message(forRepeated member: JSON.Member) -> String {
        "the key \(member.key.quoted) stands twice; keep one"
    }

    // MARK: Reporting problems

    package var hasErrors: Bool { errorCount > 0 }

    /// The problems so far, in the order of the texts. Columns count Unicode scalars from 1.
    package var diagnostics: [Diagnostic] { ownDiagnostics + attachments.flatMap(\.reader.diagnostics) }

    private var ownDiagnostics: [Diagnostic] {
        guard !problems.isEmpty || !repeatedMembers.isEmpty else { return [] }
        let sortedProblems = (problems + repeatedKeyWarnings).sorted { $0.offset < $1.offset }

        // Each column is counted on from the previous problem. Counting from the start of the line each time would
        // take quadratic time in a file that is one long line.
        let byteOrderMark = String.byteOrderMark.utf8
        var countedUpTo = bytes.starts(with: byteOrderMark) ? byteOrderMark.count : 0
        var column = 1

        return sortedProblems.map { problem in
            let line = line(at: problem.offset)
            let lineStart = lineStarts[line - 1]
            if lineStart > countedUpTo {
                countedUpTo = lineStart
                column = 1
            }
            if problem.offset > countedUpTo {
                column += bytes[countedUpTo..<problem.offset].count { !$0.isUTF8Continuation }
                countedUpTo = problem.offset
            }
            return Diagnostic(
                source: source, line: line, column: column, message: problem.message, isWarning: problem.isWarning)
        }
    }

    /// The number of the line that holds the byte at `offset`, from 1.
    package func line(at offset: Int) -> Int { lineStarts.lastIndex(upTo: offset) { $0 } + 1 }

    /// A warning for each repeated key that has no error of its own.
    private var repeatedKeyWarnings: [Problem] {
        let errorOffsets = Set(problems.lazy.filter { !$0.isWarning }.map(\.offset))
        let unreported = repeatedMembers.filter { !errorOffsets.contains($0.keyOffset) }
        return unreported.map { Problem(offset: $0.keyOffset, message: Self.message(forRepeated: $0), isWarning: true) }
    }

    private func findLineStarts() -> [Int] {
        var starts = [0]
        for offset in bytes.indices where bytes[offset] == ASCII.lineFeed {
            starts.append(offset + 1)
        }
        return starts
    }
}

extension Array {
    /// A binary search for the last item that starts at or before an offset. It gives 0 if there is none.
    fileprivate func lastIndex(upTo offset: Int, by start: (Element) -> Int) -> Int {
        var candidates = indices
        while candidates.count > 1 {
            let middle = candidates.lowerBound + candidates.count / 2
            if start(self[middle]) <= offset {
                candidates = middle..<candidates.upperBound
            } else {
                candidates = candidates.lowerBound..<middle
            }
        }
        return candidates.lowerBound
    }
}

extension JSON {
    fileprivate func movingOffsets(by distance: Int) -> JSON {
        if let items = itemList {
            return JSON(.array(items.map { $0.movingOffsets(by: distance) }), offset: offset + distance)
        }
        guard let members = memberList else { return JSON(value, offset: offset + distance) }

        let moved = members.map {
            Member($0.key, $0.value.movingOffsets(by: distance), keyOffset: $0.keyOffset + distance)
        }
        return JSON(.object(moved), offset: offset + distance)
    }
}
