extension StubMatcher {
    /// Either side matches.
    public static func || (left: StubMatcher, right: StubMatcher) -> StubMatcher {
        StubMatcher { $0.anyOf = left.alternatives + right.alternatives }
    }

    /// The matcher does not match.
    public static prefix func ! (matcher: StubMatcher) -> StubMatcher {
        StubMatcher { $0.noneOf = [matcher] }
    }

    /// Both sides match.
    public static func && (left: StubMatcher, right: StubMatcher) -> StubMatcher {
        // The rule index, and the choice of the most specific rule, only look at the top level of a matcher. So each
        // condition of `right` goes to the top level, unless `left` has a condition on the same part of the request.
        // In `.path("/a/*") && .path("/*/b")`, the second path is therefore nested under `allOf`.
        var merged = left
        var nested = StubMatcher.any

        func merge<Field: Equatable>(_ field: WritableKeyPath<StubMatcher, Field>) {
            let isUnsetInLeft = left[keyPath: field] == StubMatcher.any[keyPath: field]
            if isUnsetInLeft {
                merged[keyPath: field] = right[keyPath: field]
            } else {
                nested[keyPath: field] = right[keyPath: field]
            }
        }

        merge(\.methods)
        merge(\.schemes)
        merge(\.hosts)
        merge(\.paths)
        merge(\.rawMethod)
        merge(\.rawPath)
        merge(\.target)
        merge(\.url)
        merge(\.body)
        merge(\.json)
        merge(\.jsonContains)
        merge(\.graphQL)
        merge(\.anyOf)

        for condition in right.named {
            let isNameTaken = left.named.contains { $0.place == condition.place && $0.name == condition.name }
            if isNameTaken {
                nested.named.append(condition)
            } else {
                merged.named.append(condition)
            }
        }

        for condition in right.parts {
            if left.parts.contains(where: { $0.name == condition.name }) {
                nested.parts.append(condition)
            } else {
                merged.parts.append(condition)
            }
        }

        merged.extras.merge(right.extras, uniquingKeysWith: +)

        // Every item of these lists must hold, so they can simply be joined.
        merged.bodyTests += right.bodyTests
        merged.noneOf += right.noneOf
        merged.allOf += right.allOf

        if nested != .any { merged.allOf.append(nested) }
        return merged
    }

    /// What this matcher adds to an `anyOf`: itself, or its items if it is only an `anyOf`.
    ///
    /// That keeps `a || b || c` flat.
    private var alternatives: [StubMatcher] {
        let isOnlyAnyOf = !anyOf.isEmpty && self == StubMatcher({ $0.anyOf = anyOf })
        return isOnlyAnyOf ? anyOf : [self]
    }
}
