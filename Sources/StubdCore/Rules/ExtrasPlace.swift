/// A part of a request in which a rule can refuse what it does not ask for. The raw value is its key under `extras` in
/// a rule file.
package enum ExtrasPlace: String, CaseIterable, Sendable {
    case query, form, multipart
}

extension StubMatcher {
    /// The names in this place on which the matcher has conditions, each with the number of values that it asks for.
    package func valueCounts(in place: ExtrasPlace) -> [(name: String, count: Int)] {
        switch place {
        case .query: named.filter { $0.place == .query }.map { ($0.name, $0.values.texts.count) }
        case .form: named.filter { $0.place == .form }.map { ($0.name, $0.values.texts.count) }
        case .multipart: parts.map { ($0.name, $0.parts.count) }
        }
    }
}
