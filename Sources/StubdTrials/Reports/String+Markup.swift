import StubdCore

extension String {
    /// Text for XML or HTML, in an element or an attribute. XML 1.0 has no way to hold most control characters.
    package var markup: String {
        printableLines.unicodeScalars.reduce(into: "") { result, scalar in
            switch scalar {
            case "&", "<", ">", "\"", "'": result += "&#\(scalar.value);"
            case "\u{FFFE}", "\u{FFFF}": result += scalar.escaped(asASCII: true)
            default: result.unicodeScalars.append(scalar)
            }
        }
    }
}
