import Foundation
import StubdTrials

/// The environment variables that steer a test run.
enum HarnessEnvironment {
    /// `STUBD_ROW`: the name of the only failure or row to run.
    static var onlyRow: String? { value(of: "STUBD_ROW") }

    /// `STUBD_SKIP_ROWS`: the names of the failures or rows to leave out, with commas between them.
    /// It is read only once, because every row asks for it.
    static let skipList: String? = value(of: "STUBD_SKIP_ROWS")

    static var skippedRows: Set<String> {
        guard let list = skipList else { return [] }
        // A row's name may hold a comma, so the whole value counts as a name too.
        return Set(list.split(separator: ",").map { String($0).trimmed } + [list])
    }

    /// What a run prints while rows are being left out, so that nobody takes it for a whole run.
    static var noteOnSkippedRows: String? {
        skipList.map { "STUBD_SKIP_ROWS leaves out \($0.printable)" }
    }

    /// `STUBD_SHARD`: the part of the rows that this process runs, such as `2/4`.
    static func shard() throws -> Shard? {
        guard let text = value(of: "STUBD_SHARD") else { return nil }
        return try Shard(text, from: "STUBD_SHARD")
    }

    /// `STUBD_COVERAGE`: the path of the coverage file.
    static var coveragePath: String? { value(of: "STUBD_COVERAGE") }
    static var updatesBaselines: Bool { isOn("STUBD_UPDATE_BASELINE") }
    static var printsMatrix: Bool { isOn("STUBD_MATRIX") }

    private static func isOn(_ name: String) -> Bool {
        guard let value = value(of: name) else { return false }
        return !["0", "false", "no"].contains(value.lowercased())
    }

    /// Nil if the variable is unset or empty.
    private static func value(of name: String) -> String? {
        guard let value = ProcessInfo.processInfo.environment[name], !value.isEmpty else { return nil }
        return value
    }
}
