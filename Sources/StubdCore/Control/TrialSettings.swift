/// The parts of a config that affect how a failure table or a sweep is run and judged.
///
/// Only the server reads the config, and it may be another process. So it sends these to the harness as JSON.
package struct TrialSettings: Sendable {
    /// Whether the config has `"thorough": true`, which adds failures and makes verdicts stricter.
    package let isThorough: Bool
    /// Whether the config has an `errorBody`. If not, the report of a client that crashed on an error suggests one.
    package let hasErrorBody: Bool
    /// A summary of each failure that the config defines: its name, its status and its `Retry-After`.
    private let customFailures: [CustomFailureOutline]

    package init(isThorough: Bool = false, hasErrorBody: Bool = false, customFailures: [CustomFailureOutline] = []) {
        self.isThorough = isThorough
        self.hasErrorBody = hasErrorBody
        self.customFailures = customFailures
    }

    /// The failures that the config defines.
    package var configuredFailures: [StubFailure] { customFailures.map { StubFailure(customName: $0.name) } }

    /// What the harness must know of a failure, such as whether it stalls.
    ///
    /// A failure from the config wins over a built-in failure of the same name.
    package func traits(of failure: StubFailure) -> FailureTraits {
        if customFailures.isEmpty { return FailureTraits(ofBuiltIn: failure) }

        // Users may write `card_declined` for `card-declined`, so the name is first brought to the config's spelling.
        let configuredName = StubFailure(failure.name, custom: customFailures.map(\.name)).name
        if let custom = customFailures.first(where: { $0.name == configuredName }) {
            return FailureTraits(ofCustom: custom)
        }
        return FailureTraits(ofBuiltIn: failure)
    }

    init(json: JSON) {
        isThorough = json["thorough"]?.bool ?? false
        hasErrorBody = json["errorBody"]?.bool ?? false
        customFailures = (json["failures"]?.items ?? []).map(CustomFailureOutline.init(json:))
    }

    var json: JSON {
        .object([
            "thorough": .bool(isThorough),
            "errorBody": .bool(hasErrorBody),
            "failures": .array(customFailures.map(\.json)),
        ])
    }
}
