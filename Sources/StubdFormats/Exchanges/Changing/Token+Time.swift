import StubdCore

extension Token {
    /// The moment that a token names.
    struct Time {
        /// Since 1970. A time with no zone is read as UTC.
        let seconds: Double
        let hasZone: Bool
    }

    /// Foundation's `JSONEncoder` writes a date as the seconds since 2001.
    private static let appleEpoch: Double = 978_307_200
    /// How many of a clock's units make a second, by the number of digits that the present has in those units.
    private static let unitsPerSecondByDigits: [Int: Double] = [10: 1, 13: 1e3, 16: 1e6, 19: 1e9]

    /// Nil unless the token is a date with a time, or a number of the size that a clock gives.
    var time: Time? {
        switch kind {
        case .dateAndTime: timeOfDate
        case .number: timeOfNumber
        case .uuid, .word: nil
        }
    }

    private var timeOfNumber: Time? {
        let digitCount = bytes.prefix(while: \.isDigit).count
        guard let number = Double(bytes.lossyText) else { return nil }

        let hasFraction = digitCount < bytes.count
        if digitCount == 9, hasFraction { return Time(seconds: number + Self.appleEpoch, hasZone: true) }
        guard let unitsPerSecond = Self.unitsPerSecondByDigits[digitCount], "12".utf8.contains(bytes.first ?? 0) else {
            return nil
        }
        return Time(seconds: number / unitsPerSecond, hasZone: true)
    }

    private var timeOfDate: Time? {
        var rest = bytes
        func takeNumber(digits count: Int) -> Int {
            rest = rest.drop { !$0.isDigit }
            defer { rest = rest.dropFirst(count) }
            return Int(rest.prefix(count).lossyText) ?? 0
        }

        let year = takeNumber(digits: 4)
        let month = takeNumber(digits: 2)
        let day = takeNumber(digits: 2)
        let hour = takeNumber(digits: 2)
        let minute = takeNumber(digits: 2)
        let second = takeNumber(digits: 2)
        guard (1...12).contains(month) else { return nil }

        let fraction = rest.prefix { $0.isDigit || $0 == UInt8(ascii: ".") }
        rest = rest[fraction.endIndex...]
        let hasZone = !rest.isEmpty
        let zoneSign = rest.first == UInt8(ascii: "-") ? -1 : 1
        let zoneHours = takeNumber(digits: 2)
        let zoneMinutes = takeNumber(digits: 2)

        let days = CivilDate(year: year, month: month, day: day).number
        let minutes = (days * 24 + hour) * 60 + minute - zoneSign * (zoneHours * 60 + zoneMinutes)
        return Time(seconds: Double(minutes * 60 + second) + (Double("0" + fraction.lossyText) ?? 0), hasZone: hasZone)
    }
}
