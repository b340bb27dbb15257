import StubdCore

/// Translates a Java, ICU or JavaScript pattern for PCRE2. It rewrites only the constructs that PCRE2 would refuse or
/// would give another meaning.
package enum JavaRegex {
    /// The members of a character class on one side of `&&`, which intersects two classes in Java.
    private struct ClassOperand {
        /// Characters and ranges, as they are written between brackets.
        var members: [UInt8] = []
        /// Translated classes that are nested in this one.
        var nestedClasses: [String] = []

        /// A lookahead that succeeds if the next character belongs to this operand.
        var lookahead: String {
            let ownClass = members.isEmpty ? [] : ["[\(members.lossyText)]"]
            let alternatives = ownClass + nestedClasses
            return "(?=\(alternatives.joined(separator: "|")))"
        }
    }

    /// A translated escape sequence.
    private struct Escape {
        let text: String
        /// Whether it matches any of several characters, as `\d` does.
        var isSet: Bool = false

        var isWholeClass: Bool { text.hasPrefix("[") }
    }

    private static let deepestClassNesting: Int = 32
    private static let highSurrogates: Range<Int> = 0xD800..<0xDC00

    /// The members of the classes that Java writes as `\p{Name}`, and that PCRE2 does not know by that name.
    private static let namedClasses: [String: String] = [
        "Lower": "a-z", "Upper": "A-Z", "Alpha": "a-zA-Z", "Digit": "0-9", "Alnum": "a-zA-Z0-9", "XDigit": "0-9a-fA-F",
        "ASCII": #"\x00-\x7F"#, "Punct": #"!-/:-@\[-`{-~"#, "Graph": "!-~", "Print": " -~", "Blank": #" \t"#,
        "Cntrl": #"\x00-\x1F\x7F"#, "Space": #"\s"#, "javaLowerCase": #"\p{Ll}"#, "javaUpperCase": #"\p{Lu}"#,
        "javaWhitespace": #"\s"#, "IsLetter": #"\p{L}"#, "IsAlphabetic": #"\p{L}\p{Nl}"#, "IsDigit": #"\p{Nd}"#,
        "javaLetter": #"\p{L}"#, "javaDigit": #"\p{Nd}"#, "javaLetterOrDigit": #"\p{L}\p{Nd}"#,
        "IsPunctuation": #"\p{P}"#,
    ]

    /// - Parameter isJava: In Java, `(?i)` alone applies only to ASCII letters. In the other dialects it applies to all.
    package static func translated(_ pattern: String, isJava: Bool = false) -> String {
        var scanner = Scanner(pattern)
        var output: [UInt8] = []
        var givenFlags: Set<Character> = []
        while let byte = scanner.next {
            if scanner.take("[") {
                output += takeCharacterClass(&scanner, depth: 0).utf8
            } else if let (flags, text) = takeFlags(&scanner) {
                givenFlags.formUnion(flags.cut(at: "-").before)
                output += text.utf8
            } else if byte == .backslash {
                output += takeEscape(&scanner).text.utf8
            } else if isJava, "^$".utf8.contains(byte), givenFlags.contains("m"), !givenFlags.contains("d") {
                // In Java, a carriage return ends a line too.
                output += (byte == UInt8(ascii: "^") ? #"(?:^|(?<=\r)(?!\n))"# : #"(?:$|(?=\r))"#).utf8
                scanner.position += 1
            } else if isJava, !byte.isASCIIByte, givenFlags.contains("i"), givenFlags.isDisjoint(with: "uU") {
                let character = [byte] + scanner.rest.dropFirst().prefix(while: \.isUTF8Continuation)
                output += "(?-i:\(character.lossyText))".utf8
                scanner.position += character.count
            } else {
                output.append(byte)
                scanner.position += 1
            }
        }
        // In Java, `U` turns on Unicode classes.
        return (givenFlags.contains("U") ? "(*UCP)" : "") + output.lossyText
    }

    /// Reads flags such as `(?iu)` or `(?s-i:`, and returns them with their text for PCRE2.
    ///
    /// PCRE2 always works as under Java's `u` and `d`, and its own `U` would make repeats lazy. So those are dropped.
    private static func takeFlags(_ scanner: inout Scanner) -> (flags: String, text: String)? {
        guard scanner.isAt("(?") else { return nil }
        let flags = scanner.rest.dropFirst(2).prefix { "idmsuxU-".utf8.contains($0) }
        guard !flags.isEmpty, let ending = scanner.bytes[flags.endIndex...].first, ":)".utf8.contains(ending) else {
            return nil
        }
        scanner.position = flags.endIndex + 1

        var kept = flags.filter { !"duU".utf8.contains($0) }
        if kept.last == UInt8(ascii: "-") { kept.removeLast() }
        let setsNothing = kept.isEmpty && ending == UInt8(ascii: ")")
        return (flags.lossyText, setsNothing ? "" : "(?\((kept + [ending]).lossyText)")
    }

    /// Describes the problem if the pattern has a brace that starts no repeat count, as in `/a/{id}`.
    ///
    /// Java refuses such a pattern, while PCRE2 would read the brace as literal text.
    package static func strayBrace(in pattern: String) -> String? {
        var scanner = Scanner(pattern)
        while let byte = scanner.next {
            if byte == .backslash {
                if !scanner.take("\\x{") { _ = takeEscape(&scanner) }
            } else if scanner.take("[") {
                _ = takeCharacterClass(&scanner, depth: 0)
            } else {
                scanner.position += 1
                if byte == UInt8(ascii: "{"), scanner.next?.isDigit != true { return "a brace starts no count" }
            }
        }
        return nil
    }

    /// Translates the class that follows an opening bracket.
    ///
    /// Java's classes can nest and intersect (`[a-z&&[^b]]`), and PCRE2's cannot. Such a class becomes one lookahead
    /// for each operand, followed by any character. A class that is not closed becomes `[`, for PCRE2 to refuse.
    private static func takeCharacterClass(_ scanner: inout Scanner, depth: Int) -> String {
        let isNegated = scanner.take("^")
        var operands = [ClassOperand()]
        // A closing bracket that comes first is a literal.
        if scanner.take("]") { operands[0].members = "\\]".bytes }

        while !scanner.take("]") {
            guard let byte = scanner.next, depth < deepestClassNesting else { return "[" }
            let last = operands.count - 1
            if scanner.take("&&") {
                operands.append(ClassOperand())
            } else if scanner.take("[") {
                operands[last].nestedClasses.append(takeCharacterClass(&scanner, depth: depth + 1))
            } else if byte == .backslash {
                let escape = takeEscape(&scanner)
                if escape.isWholeClass {
                    operands[last].nestedClasses.append(escape.text)
                } else {
                    operands[last].members += escape.text.utf8
                }
                // Java reads the hyphen in `[\w-a]` as a literal, and PCRE2 as a bad range.
                if escape.isSet, scanner.take("-") { operands[last].members += "\\-".utf8 }
            } else {
                // At the start of a class, PCRE2 would read `^` as a negation, and `:`, `.` or `=` as a POSIX name.
                let needsEscape = operands[last].members.isEmpty && "^:.=".utf8.contains(byte)
                if needsEscape { operands[last].members.append(.backslash) }
                operands[last].members.append(byte)
                scanner.position += 1
            }
        }

        if operands.count == 1, operands[0].nestedClasses.isEmpty {
            let opening = isNegated ? "[^" : "["
            return "\(opening)\(operands[0].members.lossyText)]"
        }
        let opening = isNegated ? "(?!" : "(?:"
        let lookaheads = operands.map(\.lookahead).joined()
        return "(?:\(opening)\(lookaheads))(?s:.))"
    }

    /// Translates the escape sequence that starts at the scanner's backslash.
    private static func takeEscape(_ scanner: inout Scanner) -> Escape {
        if scanner.take("\\Q") {
            return Escape(text: "\\Q\(takeQuotedText(&scanner))\\E")
        }
        if let codePoint = takeCodePoint(&scanner) {
            return Escape(text: "\\x{\(String(codePoint, radix: 16))}")
        }
        if scanner.take("\\p{") {
            return takeProperty(&scanner, isNegated: false)
        }
        if scanner.take("\\P{") {
            return takeProperty(&scanner, isNegated: true)
        }

        // Any other escape is kept: the backslash, and all the bytes of the character after it.
        let continuationBytes = scanner.rest.dropFirst(2).prefix(while: \.isUTF8Continuation)
        let escape: ArraySlice<UInt8> = scanner.rest.prefix(2) + continuationBytes
        scanner.position += escape.count
        let isShorthandClass = escape.last.map("dDwWsShHvV".utf8.contains) ?? false
        return Escape(text: escape.lossyText, isSet: isShorthandClass)
    }

    /// Reads what follows `\Q`, up to `\E` or the end of the pattern.
    private static func takeQuotedText(_ scanner: inout Scanner) -> String {
        let terminator = scanner.rest.firstRange(of: "\\E".utf8)
        let endOfText = terminator?.lowerBound ?? scanner.bytes.count
        let text = scanner.bytes[scanner.position..<endOfText].lossyText
        scanner.position = terminator?.upperBound ?? scanner.bytes.count
        return text
    }

    /// Translates what follows `\p{` or `\P{`.
    private static func takeProperty(_ scanner: inout Scanner, isNegated: Bool) -> Escape {
        let name = scanner.take { $0 != UInt8(ascii: "}") }
        _ = scanner.take("}")
        if let members = namedClasses[name] {
            return Escape(text: isNegated ? "[^\(members)]" : "[\(members)]", isSet: true)
        }
        // Java's `\p{IsLatin}` is PCRE2's `\p{Latin}`.
        let property = name.dropFirst(name.hasPrefix("Is") ? 2 : 0)
        return Escape(text: isNegated ? "\\P{\(property)}" : "\\p{\(property)}", isSet: true)
    }

    /// Reads one `\uXXXX`, or two if they are a UTF-16 surrogate pair.
    private static func takeCodePoint(_ scanner: inout Scanner) -> Int? {
        guard let first = takeCodeUnit(&scanner) else { return nil }
        guard highSurrogates.contains(first), let second = takeCodeUnit(&scanner) else { return first }
        let highBits = (first - highSurrogates.lowerBound) << 10
        let lowBits = second & 0x3FF
        return 0x10000 + highBits + lowBits
    }

    private static func takeCodeUnit(_ scanner: inout Scanner) -> Int? {
        let digits = scanner.rest.dropFirst(2).prefix(4)
        guard scanner.isAt("\\u"), digits.count == 4, let code = UInt16(digits.lossyText, radix: 16) else { return nil }
        scanner.position += 6
        return Int(code)
    }
}
