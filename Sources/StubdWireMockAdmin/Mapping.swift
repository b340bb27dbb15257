import StubdCore
import StubdFormats

/// A stub as WireMock's API shows it, and the rule that serves it.
struct Mapping {
    /// A UUID.
    let id: String
    let ruleID: String
    let isFromFile: Bool
    let json: JSON

    /// - Parameter fallbackID: For a mapping that has no id of its own.
    init(_ written: JSON, ruleID: String, isFromFile: Bool, fallbackID: @autoclosure () -> String) {
        id = Self.ownID(of: written) ?? fallbackID()
        self.ruleID = ruleID
        self.isFromFile = isFromFile

        // WireMock's clients expect every mapping to have both.
        let defaults = JSON.object([
            "request": .object(["method": .string("ANY")]), "response": .object(["status": .int(200)]),
        ])
        let ids = JSON.object(["id": .string(id), "uuid": .string(id)])
        let members = [defaults, written, ids].flatMap { $0.members ?? [] }.filter { !$0.value.isNull }
        json = JSON(.object(members.withoutRepeatedKeys))
    }

    /// The lowest wins.
    var priority: Int { json["priority"]?.int ?? 5 }

    static func ownID(of mapping: JSON) -> String? { (mapping["id"]?.string ?? mapping["uuid"]?.string)?.lowercased() }

    /// The mappings of the files, in the order in which they load. One with no id gets the same on every call.
    static func all(in setup: Setup) -> [Mapping] {
        setup.files.filter { !$0.mappings.isEmpty }.flatMap { file in
            zip(file.identifiedRules, file.mappings).map { rule, json in
                var random = SeededRandom(0, label: rule.id)
                return Mapping(json, ruleID: rule.id, isFromFile: true, fallbackID: random.uuid())
            }
        }
    }
}
