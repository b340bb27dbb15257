extension String {
    /// The text with everything escaped that could start a line, steer a terminal or reorder what is shown.
    package var printable: String {
        if utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7F }) { return self }
        var result: String = ""
        for scalar in unicodeScalars {
            switch scalar.properties.generalCategory {
            case .control, .format, .lineSeparator, .paragraphSeparator: result += scalar.escaped(asASCII: true)
            default: result.unicodeScalars.append(scalar)
            }
        }
        return result
    }

    /// The start of the text, safe to show in a message.
    package func excerpt(limit: Int = 200) -> String {
        let start: Substring.UnicodeScalarView = unicodeScalars.prefix(limit)
        return String(start).printable + (start.endIndex == endIndex ? "" : "…")
    }

    package var quoted: String { "\"\(excerpt())\"" }
}

extension Collection<String> {
    /// Joins as a sentence does: `a, b or c`.
    package func listed(_ conjunction: String) -> String {
        guard count > 1, let last = Array(self).last else { return first ?? "" }
        return "\(dropLast().joined(separator: ", ")) \(conjunction) \(last)"
    }
}

/// `1 rule`, `2 rules`.
package func counted(_ count: Int, _ noun: String) -> String {
    "\(count) \(noun)\(count == 1 ? "" : "s")"
}
