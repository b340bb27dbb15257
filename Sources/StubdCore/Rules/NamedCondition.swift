/// A rule's condition on one query item, header, cookie, form field or path parameter, such as `page` is `2`.
///
/// A request may have the same name several times, as in `?tag=a&tag=b`.
package struct NamedCondition: Sendable, Hashable {
    /// The part of the request that has the name. The raw value is its key in a rule file.
    package enum Place: String, CaseIterable {
        case query, headers, cookies, form, pathParameters
    }

    package enum Values: Hashable {
        /// At least one of the request's values meets the condition.
        case any(StubText)
        /// The request has exactly one value for each condition, in any order.
        case exactly([StubText])

        package var texts: [StubText] {
            switch self {
            case .any(let text): [text]
            case .exactly(let texts): texts
            }
        }
    }

    package let place: Place
    package let name: String
    package let values: Values

    package init(_ place: Place, _ name: String, _ values: Values) {
        self.place = place
        self.name = name
        self.values = values
    }

    /// Turns a query or a form, such as `page=2&tag=a&tag=b`, into one condition for each name.
    ///
    /// A single value means the same as `"page": "2"` in a rule file, and several mean the same as `"tag": ["a", "b"]`.
    package static func all(in encoded: [UInt8], place: Place) -> [NamedCondition] {
        let pairs = PercentEncoding.pairs(in: encoded)
        var pairsByName = Dictionary(grouping: pairs, by: \.name)

        // Each name yields its condition where it first occurs, so the conditions keep the order of the text.
        return pairs.compactMap { pair in
            guard let pairsOfName = pairsByName.removeValue(forKey: pair.name) else { return nil }
            let texts = pairsOfName.map { StubText.bytes($0.value) }
            let values: Values = texts.count == 1 ? .any(texts[0]) : .exactly(texts)
            return NamedCondition(place, pair.name.lossyText, values)
        }
    }
}
