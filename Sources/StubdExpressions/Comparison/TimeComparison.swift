import StubdCore

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// Compares a time in a request with a fixed one, or with one that is counted from now.
package struct TimeComparison: Sendable {
    private enum Expected: Sendable {
        /// An offset such as `now +3 days`.
        case fromNow(String)
        case moment(milliseconds: Int)
        /// A time with no zone. It is compared with what the clock showed in the actual time's own zone.
        case clockTime(milliseconds: Int)
    }

    /// The raw values are WireMock's names.
    private enum Truncation: String, CaseIterable {
        case minute = "first second of minute"
        case hour = "first minute of hour"
        case day = "first hour of day"
        case firstOfMonth = "first day of month"
        case firstOfNextMonth = "first day of next month"
        case lastOfMonth = "last day of month"
        case firstOfYear = "first day of year"
        case firstOfNextYear = "first day of next year"
        case lastOfYear = "last day of year"
    }

    private let test: StubText.Test
    private let expected: Expected
    private let format: String?
    private let expectedTruncation: Truncation?
    private let actualTruncation: Truncation?

    package init(_ condition: StubText) throws(StubError) {
        test = condition.test
        format = condition.option(.format)
        try TemplateTime.check(format: format)
        expectedTruncation = try Self.truncation(named: condition.option(.truncateExpected))
        actualTruncation = try Self.truncation(named: condition.option(.truncateActual))

        let text = condition.operand.trimmed
        if let time = try? TemplateTime(text, format: nil) {
            expected =
                time.hasZone ? .moment(milliseconds: time.milliseconds) : .clockTime(milliseconds: time.milliseconds)
        } else if !text.isEmpty, (try? TemplateTime(milliseconds: 0).adjusted(by: ["offset": text])) != nil {
            expected = .fromNow(text)
        } else {
            throw StubError(
                .invalidInput,
                "\(text.quoted) is not a time; write one such as 2026-03-01T10:00:00Z, now or now +3 days")
        }
    }

    /// False for a text that is not a time.
    package func matches(_ text: String) -> Bool {
        guard let parsed = try? TemplateTime(text, format: format) else { return false }
        let actual = Self.truncated(parsed, to: actualTruncation)

        let lead: Int
        switch expected {
        case .fromNow(let offset):
            let now = TemplateTime(milliseconds: Int(Date().timeIntervalSince1970 * 1000))
            // As in WireMock, the offset counts from the truncated time.
            let start = Self.truncated(now, to: expectedTruncation)
            guard let shifted = try? start.adjusted(by: ["offset": offset]) else { return false }
            lead = actual.milliseconds - shifted.milliseconds
        case .moment(let milliseconds):
            lead = actual.milliseconds - milliseconds
        case .clockTime(let milliseconds):
            lead = actual.milliseconds + actual.zone.minutes * 60_000 - milliseconds
        }

        if test == .before { return lead < 0 }
        return test == .after ? lead > 0 : lead == 0
    }

    private static func truncation(named name: String?) throws(StubError) -> Truncation? {
        guard let name else { return nil }
        if let truncation = Truncation(rawValue: name.lowercased().replacing("_", with: " ")) { return truncation }

        let advice = Spelling.advice(for: name, in: Truncation.allCases.map(\.rawValue))
        throw StubError(.invalidInput, "unknown truncation \(name.quoted); \(advice)")
    }

    /// It works in the time's own zone.
    private static func truncated(_ time: TemplateTime, to truncation: Truncation?) -> TemplateTime {
        guard let truncation else { return time }

        let (days, timeOfDay) = time.localDayAndTime
        let date = CivilDate(number: days)
        let firstOfNextMonth = CivilDate(year: date.year, month: date.month, day: 1).adding(months: 1).number
        let firstOfNextYear = CivilDate(year: date.year + 1, month: 1, day: 1).number
        let (newDays, newTimeOfDay) =
            switch truncation {
            case .minute: (days, timeOfDay - timeOfDay % 60_000)
            case .hour: (days, timeOfDay - timeOfDay % 3_600_000)
            case .day: (days, 0)
            case .firstOfMonth: (days - date.day + 1, 0)
            case .firstOfNextMonth: (firstOfNextMonth, 0)
            case .lastOfMonth: (firstOfNextMonth - 1, 0)
            case .firstOfYear: (CivilDate(year: date.year, month: 1, day: 1).number, 0)
            case .firstOfNextYear: (firstOfNextYear, 0)
            case .lastOfYear: (firstOfNextYear - 1, 0)
            }
        let shift = (newDays - days) * TemplateTime.millisecondsPerDay + newTimeOfDay - timeOfDay
        return TemplateTime(milliseconds: time.milliseconds + shift, zone: time.zone)
    }
}
