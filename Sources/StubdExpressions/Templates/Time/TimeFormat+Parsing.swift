import StubdCore

extension TimeFormat {
    /// Parses a time. Returns nil unless the whole text has this format.
    func time(in text: String) -> TemplateTime? {
        var reader = TimeReader(text)
        for (index, part) in parts.enumerated() {
            switch part {
            case .text(let literal):
                guard reader.scanner.take(literal) else { return nil }
            case .field(let letter, let width):
                guard reader.readField(letter, width: width, touchesNextField: isNumberField(at: index + 1)) else {
                    return nil
                }
            }
        }
        guard reader.scanner.next == nil else { return nil }
        return reader.time
    }

    private func isNumberField(at index: Int) -> Bool {
        guard index < parts.count, case .field(let letter, _) = parts[index] else { return false }
        return !"zZXEa".unicodeScalars.contains(letter)
    }
}

/// Reads the fields of a time one by one, and then combines them.
/// Each `read` method returns whether the text held such a field.
private struct TimeReader {
    private static let mostDigits: Int = 9
    /// Larger fields could overflow when they are turned into milliseconds.
    private static let largestNumber: Int = 999_999_999

    var scanner: Scanner
    /// The value of each field, by its pattern letter. A name is stored as its position, from 1: May is 5 and PM is 2.
    private var values: [Unicode.Scalar: Int] = [:]
    private var zone: TemplateTime.Zone?

    init(_ text: String) { scanner = Scanner(text) }

    /// The time that the fields describe. Nil if the date is out of range.
    var time: TemplateTime? {
        let date = CivilDate(year: values["y"] ?? 1970, month: values["M"] ?? 1, day: values["d"] ?? 1)
        guard date.year < 10_000, (1...12).contains(date.month), date.day <= 31 else { return nil }

        let minutes = hour * 60 + values["m", default: 0] - (zone?.minutes ?? 0)
        let seconds = minutes * 60 + values["s", default: 0]
        let milliseconds = seconds * 1000 + values["S", default: 0]
        return TemplateTime(milliseconds: date.number * TemplateTime.millisecondsPerDay + milliseconds, zone: zone)
    }

    /// The hour of the day, from a 24-hour field if there is one, and otherwise from a 12-hour field with AM or PM.
    private var hour: Int {
        if let hour = values["H"] ?? values["k"] { return hour }
        let clockHour = values["h"] ?? values["K", default: 0]
        let isPM = values["a"] == 2
        return clockHour % 12 + (isPM ? 12 : 0)
    }

    mutating func readField(_ letter: Unicode.Scalar, width: Int, touchesNextField: Bool) -> Bool {
        switch letter {
        case "z", "Z", "X": readZone()
        case "E": readName(letter, among: CivilDate.weekdays)
        case "a": readName(letter, among: ["AM", "PM"])
        case "M" where width > 2: readName(letter, among: CivilDate.months)
        default: readNumber(letter, width: width, touchesNextField: touchesNextField)
        }
    }

    private mutating func readZone() -> Bool {
        let text = scanner.take { !$0.isBlank }
        guard let zone = TemplateTime.Zone(text) else { return false }
        self.zone = zone
        return true
    }

    /// Reads one of `names`, or an abbreviation of at least two letters, in either case.
    private mutating func readName(_ letter: Unicode.Scalar, among names: [String]) -> Bool {
        let word = scanner.take(while: \.isLetter).lowercased()
        guard word.count > 1, let index = names.firstIndex(where: { $0.lowercased().hasPrefix(word) }) else {
            return false
        }
        values[letter] = index + 1
        return true
    }

    private mutating func readNumber(_ letter: Unicode.Scalar, width: Int, touchesNextField: Bool) -> Bool {
        // Where no separator follows, as in yyyyMMdd, only the field's width tells where it ends.
        let digits = scanner.rest.prefix(touchesNextField ? width : Self.mostDigits).prefix(while: \.isDigit)
        guard let number = Int(digits.lossyText), number <= Self.largestNumber else { return false }
        scanner.position = digits.endIndex

        switch letter {
        case "y", "Y":
            values["y"] = width == 2 ? 2000 + number : number
        case "u" where width == 4:
            // That is the year in java.time.
            values["y"] = number
        case "S":
            // The digits are a fraction of a second, so `.5` is 500 milliseconds.
            values["S"] = Int((digits.lossyText + "00").prefix(3))
        default:
            values[letter] = number
        }
        return true
    }
}
