import StubdCore
import StubdEngine
import StubdServer

extension AdminCall {
    private static let initialState: String = "Started"

    /// Nil for a route that is not supported.
    func routeScenarios(_ method: String, _ segments: [String]) throws(StubError) -> Reply? {
        if method == "GET", segments.isEmpty { return .json(.object(["scenarios": .array(scenarios)])) }

        if method == "POST", segments == ["reset"] {
            resetScenarios()
        } else if method == "PUT", segments.count == 2, segments[1] == "state" {
            try setState(ofScenario: segments[0])
        } else {
            return nil
        }
        return Self.done
    }

    func resetScenarios() { server.withMainResponder { $0.rules.clearState() } }

    private var mappingsByScenario: [String: [Mapping]] {
        Dictionary(grouping: mappings.filter { $0.json["scenarioName"] != nil }) {
            $0.json["scenarioName"]?.string ?? ""
        }
    }

    private var scenarios: [JSON] {
        let states = responder.rules.state
        return mappingsByScenario.sorted { $0.key < $1.key }.map { name, mappings in
            .object([
                "id": .string(name), "name": .string(name), "state": .string(states[name] ?? Self.initialState),
                "possibleStates": .strings(Self.states(of: mappings).sorted()),
                "mappings": .array(mappings.map(\.json)),
            ])
        }
    }

    private static func states(of mappings: [Mapping]) -> Set<String> {
        Set(
            mappings.flatMap { [$0.json["requiredScenarioState"], $0.json["newScenarioState"]] }.compactMap {
                $0?.string
            })
    }

    /// With no state in the body, the scenario starts again.
    private func setState(ofScenario name: String) throws(StubError) {
        guard let mappings = mappingsByScenario[name] else {
            throw StubError(.notFound, "there is no scenario \(name.quoted)")
        }

        let newState = try bodyJSON()["state"]?.string
        let possibleStates = Self.states(of: mappings).union([Self.initialState]).sorted()
        if let newState, !possibleStates.contains(newState) {
            let advice = Spelling.advice(for: newState, in: possibleStates)
            throw StubError(.invalidInput, "the scenario \(name.quoted) has no state \(newState.quoted); \(advice)")
        }
        try server.changeState([name: newState], in: nil)
    }
}
