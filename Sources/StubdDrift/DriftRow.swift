import StubdCore

/// What became of holding one rule against the real service or a spec.
package struct DriftRow {
    /// What stands in the place of a secret, here and in a recording.
    static let hiddenText: String = "REDACTED"

    /// The raw value is its name in reports.
    package enum Outcome: String {
        case same, drifted, unchecked
        /// The service gave no answer.
        case error
    }

    /// One way in which the stub is not like the real thing. It names types and keys, and never a value of the service.
    package struct Difference {
        /// A note fails nothing.
        let isNote: Bool
        let message: String
        /// The JSON path, if the difference is in the body.
        var path: String?
        /// Where the value stands in the stub's body.
        var offset: Int?
        /// The fixture and its line, such as `fixtures/me.json:3`.
        var fixture: String?

        static func drift(_ message: String, at path: String? = nil, offset: Int? = nil) -> Difference {
            Difference(isNote: false, message: message, path: path, offset: offset)
        }

        static func note(_ message: String, at path: String? = nil, offset: Int? = nil) -> Difference {
            Difference(isNote: true, message: message, path: path, offset: offset)
        }
    }

    let file: String
    let line: Int
    /// Such as `GET /users/{id}`.
    let request: String
    let outcome: Outcome
    private(set) var differences: [Difference] = []
    /// Why it is unchecked, or what the error is.
    private(set) var reason: String?

    init(_ stub: CheckedRule, differences: [Difference]) {
        self.init(stub, outcome: differences.allSatisfy(\.isNote) ? .same : .drifted)
        self.differences = differences
    }

    init(_ stub: CheckedRule, outcome: Outcome, reason: String? = nil) {
        file = stub.file
        line = stub.line
        request = stub.name
        self.outcome = outcome
        self.reason = reason
    }

    /// The row with these texts hidden. A service may use a credential as a key of its answer.
    func hiding(_ secrets: [String]) -> DriftRow {
        func hidden(_ text: String) -> String { secrets.reduce(text) { $0.replacing($1, with: Self.hiddenText) } }

        var row = self
        row.reason = reason.map(hidden)
        row.differences = differences.map { difference in
            Difference(
                isNote: difference.isNote, message: hidden(difference.message), path: difference.path.map(hidden),
                offset: difference.offset, fixture: difference.fixture)
        }
        return row
    }
}

/// Thrown for a rule that cannot be checked.
struct Unchecked: Error {
    let reason: String

    init(_ reason: String) { self.reason = reason }
}

extension [[DriftRow.Difference]] {
    /// Of the differences to several candidates, those with the fewest that are drift.
    var nearest: [DriftRow.Difference]? {
        self.min { $0.count { !$0.isNote } < $1.count { !$0.isNote } }
    }
}

extension String {
    /// This JSON path, followed by a key.
    func appending(key: String) -> String {
        let isPlain = !key.isEmpty && key.utf8.allSatisfy { $0.isLetter || $0.isDigit || "_-".utf8.contains($0) }
        return isPlain ? "\(self).\(key)" : "\(self)['\(key)']"
    }
}

extension JSON {
    /// Its type, as a message names it.
    var typeName: String {
        switch value {
        case .null: "null"
        case .bool: "a Boolean"
        case .number: "a number"
        case .string: "a string"
        case .array: "a list"
        case .object: "an object"
        }
    }
}
