import StubdCore
import StubdTrials

/// The result of `stubd drift`, in each of its formats.
package struct DriftReport {
    /// A rule's further notes are only counted in the text, so that they do not bury the drift.
    private static let mostPrintedNotes: Int = 10

    let rows: [DriftRow]

    /// A run that could check no rule does not pass, since it would pass whatever the service does.
    package var passes: Bool { count(.drifted) + count(.error) == 0 && count(.same) > 0 }

    private func count(_ outcome: DriftRow.Outcome) -> Int { rows.count { $0.outcome == outcome } }

    private var summary: String {
        let labels: KeyValuePairs<DriftRow.Outcome, String> = [
            .same: "unchanged", .drifted: "drifted", .error: "got no answer", .unchecked: "not checked",
        ]
        let counts = labels.filter { count($0.key) > 0 }.map { "\(count($0.key)) \($0.value)" }
        let total = counted(rows.count, "rule") + (counts.isEmpty ? "" : ": " + counts.joined(separator: ", "))
        return total + (count(.unchecked) == rows.count ? ". Nothing could be checked." : ".")
    }

    /// The rules that were not checked, then those with notes, and last those that fail.
    private var rowsToShow: [DriftRow] {
        [DriftRow.Outcome.unchecked, .same, .error, .drifted].flatMap { outcome in
            rows.filter { $0.outcome == outcome && ($0.reason != nil || !$0.differences.isEmpty) }
        }
    }

    package var text: String {
        let lines = rowsToShow.flatMap { row -> [String] in
            let notes = row.differences.filter(\.isNote)
            var details = (row.differences.filter { !$0.isNote } + notes.prefix(Self.mostPrintedNotes)).map(\.text)
            if notes.count > Self.mostPrintedNotes {
                details.append("and \(notes.count - Self.mostPrintedNotes) more notes")
            }
            if let reason = row.reason { details = ["\(row.outcome == .error ? "error" : "not checked"): \(reason)"] }
            return details.map { "\(row.place): \(row.request): \($0)".printable }
        }
        return (lines + [summary]).map { $0 + "\n" }.joined()
    }

    package var json: JSON {
        .object(["passes": .bool(passes), "summary": .string(summary), "rules": .array(rows.map(\.json))])
    }

    /// JUnit XML: a case for each rule, with its file as the class.
    package var junit: String {
        var cases = rows.map(\.testCase)
        // A reader of JUnit would show a run of nothing but skipped cases as green.
        let checksNothing = count(.unchecked) == rows.count
        if checksNothing {
            cases.append(
                "    <testcase classname=\"drift\" name=\"checks a rule\"><failure message=\"\(summary.markup)\"/></testcase>\n"
            )
        }

        let failures = count(.drifted) + (checksNothing ? 1 : 0)
        let counts = "tests=\"\(cases.count)\" failures=\"\(failures)\" errors=\"\(count(.error))\""
        return """
            <?xml version="1.0" encoding="UTF-8"?>
            <testsuites \(counts)>
              <testsuite name="stubd drift" \(counts) skipped="\(count(.unchecked))">
            \(cases.joined())  </testsuite>
            </testsuites>

            """
    }

    /// One page with no script and nothing to fetch.
    package var html: String {
        let sections = rowsToShow.reversed().map { row in
            let cssClass = row.outcome == .same ? "passes" : (row.outcome == .unchecked ? "skipped" : "fails")
            return
                "<h2><span class=\"\(cssClass)\">&nbsp;\(row.outcome.rawValue)&nbsp;</span> \(row.request.markup)</h2>"
                + "<h3>\(row.place.markup)</h3><pre>\(row.details.markup)</pre>\n"
        }
        return ReportPage.html(
            title: "stubd drift",
            body: "<main><h1>stubd drift</h1><p>\(summary.markup)</p>\n\(sections.joined())</main>")
    }
}

extension DriftRow {
    fileprivate var place: String { "\(file):\(line)" }

    fileprivate var details: String { reason ?? differences.map(\.text).joined(separator: "\n") }

    fileprivate var json: JSON {
        .object([
            "file": .string(file), "line": .int(line), "request": .string(request),
            "outcome": .string(outcome.rawValue),
            "reason": reason.map(JSON.string), "differences": .array(differences.map(\.json)),
        ])
    }

    fileprivate var testCase: String {
        let firstDrift = differences.first { !$0.isNote }?.text ?? ""
        let content =
            switch outcome {
            case .same: differences.isEmpty ? "" : "<system-out>\(details.markup)</system-out>"
            case .drifted: "<failure type=\"drifted\" message=\"\(firstDrift.markup)\">\(details.markup)</failure>"
            case .unchecked: "<skipped message=\"\(details.markup)\"/>"
            case .error: "<error message=\"\(details.markup)\"/>"
            }
        return
            "    <testcase classname=\"\(file.markup)\" name=\"\(request.markup) (line \(line))\">\(content)</testcase>\n"
    }
}

extension DriftRow.Difference {
    fileprivate var text: String {
        let atPath = path.map { "\($0.excerpt()): " } ?? ""
        let inFixture = fixture.map { " (\($0))" } ?? ""
        return "\(isNote ? "note" : "drift"): \(atPath)\(message)\(inFixture)"
    }

    fileprivate var json: JSON {
        .object([
            "kind": .string(isNote ? "note" : "drift"), "path": path.map(JSON.string), "message": .string(message),
            "fixture": fixture.map(JSON.string),
        ])
    }
}
