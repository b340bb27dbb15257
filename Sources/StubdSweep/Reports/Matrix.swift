import StubdCore

/// A table of services by failures, as text.
package struct Matrix {
    package enum Mark: String, Comparable, Sendable {
        case notApplicable = "-"
        case passed = "."
        case failed = "X"

        package static func < (left: Mark, right: Mark) -> Bool {
            left != right && (left == .notApplicable || right == .failed)
        }
    }

    private var lines: [String] = []
    private var columns: [String] = []
    private var cells: [String: [String: Mark]] = [:]

    package init() {}

    package var isEmpty: Bool { lines.isEmpty }

    /// A cell that is marked more than once shows the worst.
    package mutating func mark(_ mark: Mark, line: String, column: String) {
        if cells[line] == nil { lines.append(line) }
        if !columns.contains(column) { columns.append(column) }
        let worst: Mark = max(mark, cells[line]?[column] ?? mark)
        cells[line, default: [:]][column] = worst
    }

    /// Each column's name stands on a line of its own above it, so that 27 of them fit in a terminal.
    package var text: String {
        // Rows end in any order, so the catalogue's order is restored. Other names follow it.
        let known: [String] = [TablePlan.success] + StubFailure.builtIn.map(\.name)
        let columns: [String] = known.filter(columns.contains) + columns.filter { !known.contains($0) }.sorted()
        let width: Int = (lines.map(\.count).max() ?? 0) + 2
        let margin: String = String(repeating: " ", count: width)
        let head: [String] = columns.enumerated().map { margin + String(repeating: "| ", count: $0) + $1 }
        let body: [String] = lines.sorted().map { line in
            line + String(repeating: " ", count: width - line.count)
                + columns.map { cells[line]?[$0]?.rawValue ?? " " }.joined(separator: " ")
        }
        return (head + body + [". passed   X failed   - does not apply"]).joined(separator: "\n")
    }
}
