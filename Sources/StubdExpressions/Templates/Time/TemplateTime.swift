import StubdCore

/// A point in time, with the zone and the format in which a template writes it.
package struct TemplateTime {
    /// A fixed offset from UTC. Zones such as `Europe/Paris` are not supported, because they would need the machine's
    /// time zone files.
    struct Zone {
        static let utc: Zone = Zone(name: "UTC", minutes: 0)

        let name: String
        let minutes: Int
    }

    static let millisecondsPerDay: Int = 86_400_000
    /// Times are clamped to this many milliseconds either side of 1970, so that arithmetic on them cannot overflow.
    private static let farthestFromEpoch: Int = 1 << 50
    private static let defaultFormat: String = "yyyy-MM-dd'T'HH:mm:ssXXX"
    /// The formats that are tried, in order, on text that comes with no format.
    private static let recognizedFormats: [String] = [
        "yyyy-MM-dd'T'HH:mm:ss.SXXX",
        "yyyy-MM-dd'T'HH:mm:ssXXX",
        "yyyy-MM-dd'T'HH:mm:ss.S",
        "yyyy-MM-dd'T'HH:mm:ss",
        "yyyy-MM-dd'T'HH:mmXXX",
        "yyyy-MM-dd'T'HH:mm",
        "yyyy-MM-dd",
        "EEE, d MMM yyyy HH:mm:ss z",
        "EEE, dd-MMM-yy HH:mm:ss z",
        "d MMM yyyy HH:mm:ss z",
    ]
    /// The units of an offset that have a fixed length.
    private static let millisecondsPerUnit: [Substring: Int] = [
        "millisecond": 1, "second": 1000, "minute": 60_000, "hour": 3_600_000, "day": millisecondsPerDay,
        "week": 7 * millisecondsPerDay,
    ]

    /// Since 1970.
    let milliseconds: Int
    private(set) var zone: Zone
    /// False for a time that was read from a text with no zone. Its zone is then UTC.
    let hasZone: Bool
    private var format: String = defaultFormat

    init(milliseconds: Int, zone: Zone? = .utc) {
        self.milliseconds = min(max(milliseconds, -Self.farthestFromEpoch), Self.farthestFromEpoch)
        self.zone = zone ?? .utc
        hasZone = zone != nil
    }

    /// Parses a time. If `format` is nil, the text may be ISO 8601 or an HTTP date.
    init(_ text: String, format: String?) throws(StubError) {
        guard let time = try Self.parse(text, format: format) else {
            throw StubError(.invalidInput, "\(text.quoted) is not a time in \(format?.quoted ?? "ISO 8601")")
        }
        self = time
    }

    /// Throws if the format is not supported.
    static func check(format: String?) throws(StubError) {
        guard let format, unitOfNumericFormat(format) == nil else { return }
        _ = try TimeFormat(format)
    }

    /// Applies the options `offset`, `timezone` and `format`.
    func adjusted(by options: [String: String]) throws(StubError) -> TemplateTime {
        var time = self
        if let offset = options["offset"] {
            time = TemplateTime(milliseconds: try shifted(by: offset), zone: zone)
        }
        if let name = options["timezone"] {
            guard let zone = Zone(name) else {
                throw StubError(
                    .invalidInput, "the time zone \(name.quoted) is not supported; use UTC or one such as +02:00")
            }
            time.zone = zone
        }
        time.format = options["format"] ?? format
        try Self.check(format: time.format)
        return time
    }

    /// In its zone: the days since 1970, and the milliseconds since midnight.
    var localDayAndTime: (days: Int, milliseconds: Int) {
        let localMilliseconds = milliseconds + zone.minutes * 60_000
        let (days, timeOfDay) = localMilliseconds.flooredDivision(by: Self.millisecondsPerDay)
        return (days, timeOfDay)
    }

    var text: String {
        if let unit = Self.unitOfNumericFormat(format) { return String(milliseconds / unit) }
        return (try? TimeFormat(format).text(of: self)) ?? ""
    }

    /// The formats `epoch` and `unix` are a count since 1970. Returns their unit in milliseconds, or nil for others.
    private static func unitOfNumericFormat(_ format: String) -> Int? {
        switch format {
        case "epoch": 1
        case "unix": 1000
        default: nil
        }
    }

    private static func parse(_ text: String, format: String?) throws(StubError) -> TemplateTime? {
        guard let format else {
            // Java writes the zone's name after the offset, as in `+02:00[Europe/Paris]`.
            let withoutZoneName = text.hasSuffix("]") ? text.cut(at: "[").before : text
            for candidate in recognizedFormats {
                if let time = try TimeFormat(candidate).time(in: withoutZoneName) { return time }
            }
            return nil
        }
        guard let unit = unitOfNumericFormat(format) else { return try TimeFormat(format).time(in: text) }
        guard let count = Int(text) else { return nil }
        let (milliseconds, overflow) = count.multipliedReportingOverflow(by: unit)
        return overflow ? nil : TemplateTime(milliseconds: milliseconds)
    }

    /// The milliseconds since 1970 after applying an offset such as `3 days` or `now -1 hours`.
    private func shifted(by offset: String) throws(StubError) -> Int {
        var badOffset: StubError {
            StubError(.invalidInput, "\(offset.quoted) is not an offset; write one such as '3 days' or '-1 hours'")
        }

        let words: ArraySlice<Substring> = offset.lowercased().split(separator: " ").drop { $0 == "now" }
        guard let amountWord = words.first, let unitWord = words.last else { return milliseconds }
        guard words.count == 2, let amount = Int32(amountWord).map(Int.init) else { throw badOffset }
        let unit = unitWord.last == "s" ? unitWord.dropLast() : unitWord
        if let length = Self.millisecondsPerUnit[unit] { return milliseconds + amount * length }

        // Months and years vary in length, so they are added on the calendar.
        guard unit == "month" || unit == "year", abs(amount) < 1_000_000 else { throw badOffset }
        let months = unit == "year" ? amount * 12 : amount
        let (days, timeOfDay) = milliseconds.flooredDivision(by: Self.millisecondsPerDay)
        let date = CivilDate(number: days).adding(months: months)
        return date.number * Self.millisecondsPerDay + timeOfDay
    }
}

extension TemplateTime.Zone {
    /// Parses a name for UTC, an offset such as `+02:00`, `-0530` or `+2`, or both, as in `GMT+2`.
    init?(_ text: String) {
        var scanner = Scanner(text)
        let startsWithUTC = ["Etc/UTC", "UTC", "GMT", "Z"].contains { scanner.take($0) }
        if startsWithUTC, scanner.next == nil {
            self.init(name: text == "GMT" ? text : "UTC", minutes: 0)
            return
        }

        let isNegative = scanner.take("-")
        guard isNegative || scanner.take("+") else { return nil }
        let digits: [UInt8] = scanner.rest.filter { $0 != UInt8(ascii: ":") }
        guard digits.count <= 4, let number = UInt16(digits.lossyText).map(Int.init) else { return nil }

        let hasMinutes = digits.count > 2
        let hours = hasMinutes ? number / 100 : number
        let minutes = hasMinutes ? number % 100 : 0
        let totalMinutes = hours * 60 + minutes
        self.init(name: "GMT", minutes: isNegative ? -totalMinutes : totalMinutes)
    }
}
