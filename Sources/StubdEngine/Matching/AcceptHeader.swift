import StubdCore

/// The media types that a client takes (https://www.rfc-editor.org/rfc/rfc9110#section-12.5.1).
struct AcceptHeader {
    /// A type, or a range such as `text/*`.
    private struct Item {
        let essence: String
        /// Those other than the weight and the charset, as `name=value`.
        let parameters: Set<String>
        let weight: Double

        init(_ text: String) {
            essence = MediaType.essence(text)
            weight = MediaType.parameter("q", in: text).flatMap(Double.init) ?? 1
            let all = text.lowercased().split(separator: ";").dropFirst().map { $0.filter { !" \"".contains($0) } }
            parameters = Set(all.filter { !$0.hasPrefix("q=") && !$0.hasPrefix("charset=") }.map { String($0) })
        }

        /// How closely it names the offer. Nil if it does not cover that.
        func closeness(to offer: Item) -> Int? {
            guard offer.parameters.isEmpty || parameters.isSubset(of: offer.parameters) else { return nil }
            if essence == offer.essence { return parameters == offer.parameters ? 3 : 2 }
            if essence == offer.essence.cut(at: "/").before + "/*" { return 1 }
            return essence == "*/*" ? 0 : nil
        }
    }

    private let items: [Item]

    init(_ text: String) { items = text.split(separator: ",").map { Item(String($0)) } }

    /// The offer with the highest weight, then the one that is named most closely, and then the first.
    func choice(among offers: [String]) -> String? {
        let scored: [(offer: String, weight: Double, closeness: Int)] = offers.compactMap { text in
            let offer = Item(text)
            let covering = items.compactMap { item in
                item.closeness(to: offer).map { (weight: item.weight, closeness: $0) }
            }
            guard let closest = covering.max(by: { $0.closeness < $1.closeness }), closest.weight > 0 else {
                return nil
            }
            return (text, closest.weight, closest.closeness)
        }
        return scored.max { ($0.weight, $0.closeness) < ($1.weight, $1.closeness) }?.offer
    }
}
