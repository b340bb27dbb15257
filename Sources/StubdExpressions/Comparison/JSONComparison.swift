import StubdCore

/// Compares expected JSON with actual JSON by value. The order of keys and the spelling of numbers are ignored.
package struct JSONComparison: Sendable {
    /// An unordered list with no more expected items than this is compared without an index of the actual items.
    private static let longestUnindexedList: Int = 8

    /// The actual JSON must contain the expected JSON.
    package static let subset: JSONComparison = JSONComparison(allowsExtras: true)

    /// Whether the actual JSON may hold more keys and list items than the expected JSON. Unless order is ignored, the
    /// extra items must be at the end of their list.
    package let allowsExtras: Bool
    private let ignoresOrder: Bool
    /// The placeholders in the expected JSON, by the bytes of the string that spells each.
    private var placeholders: [[UInt8]: Placeholder] = [:]

    /// A comparison without placeholders. If it allows extras, it also ignores the order of list items.
    package init(allowsExtras: Bool) {
        self.allowsExtras = allowsExtras
        ignoresOrder = allowsExtras
    }

    /// A comparison with the options of `condition`. It compiles the placeholders in `expected`, such as `${any}`.
    package init(like condition: StubText, placeholdersIn expected: JSON, context: WorkContext) throws(StubError) {
        allowsExtras = condition.has(.ignoreExtras)
        ignoresOrder = condition.has(.ignoreOrder)

        var pending = [expected]
        while let json = pending.popLast() {
            if let text = json.string { placeholders[text.bytes] = try Placeholder(text, context: context) }
            pending += json.children
        }
    }

    /// The first place at which the actual JSON differs from the expected JSON.
    package struct Difference {
        var path: String = ""
        let expected: JSON?
        let actual: JSON?

        package var text: String {
            let expectedText = expected?.text.excerpt() ?? "nothing"
            let actualText = actual?.text.excerpt() ?? "nothing"
            return "at $\(path.excerpt()), expected \(expectedText), got \(actualText)"
        }

        /// The same difference as seen from the parent, which reaches it by `step`.
        func under(_ step: String) -> Difference { Difference(path: step + path, expected: expected, actual: actual) }
    }

    /// Whether a placeholder holds a regex.
    package var hasRegex: Bool { placeholders.values.contains(where: \.isRegex) }

    /// The leaves that any JSON must have in order to match `expected`.
    package func requiredLeaves(of expected: JSON) -> [JSONLeaf] {
        var leaves: [JSONLeaf] = []
        expected.forEachLeaf { leaf in
            if placeholder(leaf.scalar) == nil { leaves.append(leaf) }
        }
        return leaves
    }

    /// Returns nil if `actual` matches `expected`.
    /// - Parameter tables: Those of the document that `actual` is part of, if it is compared more than once.
    package func difference(_ expected: JSON, _ actual: JSON, tables: JSONKeyTables? = nil) -> Difference? {
        if let placeholder = placeholder(expected) {
            return placeholder.accepts(actual) ? nil : Difference(expected: expected, actual: actual)
        }

        // This function recurses once for each level of nesting, so its stack frame must stay small. At the largest
        // `jsonDepth`, the recursion takes most of the stack under `make sanitize`. Run that after a change here.
        if let left = expected.memberList, actual.memberList != nil {
            return difference(left, in: actual, tables: tables)
        }

        let isSame: Bool
        if let left = expected.itemList, let right = actual.itemList {
            if !allowsItemCount(right.count, expecting: left.count) {
                isSame = false
            } else if ignoresOrder {
                isSame = canPair(left, with: right, groups: offerGroups(for: left, among: right)) {
                    difference($0, $1, tables: tables) == nil
                }
            } else {
                return differenceInOrder(left, right, tables: tables)
            }
        } else {
            isSame = Self.areSameScalar(expected, actual)
        }
        return isSame ? nil : Difference(expected: expected, actual: actual)
    }

    private static func areSameScalar(_ expected: JSON, _ actual: JSON) -> Bool {
        switch (expected.value, actual.value) {
        case (.null, .null): true
        case (.bool(let left), .bool(let right)): left == right
        case (.string(let left), .string(let right)): left.utf8.elementsEqual(right.utf8)
        case (.number(let left), .number(let right)): left == right || ExactNumber(left) == ExactNumber(right)
        default: false
        }
    }

    /// `actual` must have at least as many items as `expected`.
    private func differenceInOrder(_ expected: JSON.Items, _ actual: JSON.Items, tables: JSONKeyTables?) -> Difference?
    {
        for index in expected.indices {
            if let found = difference(expected[index], actual[index], tables: tables) {
                return found.under("[\(index)]")
            }
        }
        return nil
    }

    /// Narrows down the actual items that each expected item may match: those that have its rarest leaf.
    @inline(never) private func offerGroups(for expected: JSON.Items, among actual: JSON.Items) -> OfferGroups? {
        guard expected.count > Self.longestUnindexedList else { return nil }

        // Each distinct leaf of the expected items gets a group.
        var groups: [[Int]] = []
        var groupOfLeaf: [Int: Int] = [:]
        let possibleGroups: [[Int]] = expected.map { item in
            requiredLeaves(of: item).map(\.hash).map { hash in
                if let group = groupOfLeaf[hash] { return group }
                groupOfLeaf[hash] = groups.count
                groups.append([])
                return groups.count - 1
            }
        }

        for (index, item) in actual.enumerated() {
            item.forEachLeaf { leaf in
                guard let group = groupOfLeaf[leaf.hash], groups[group].last != index else { return }
                groups[group].append(index)
            }
        }
        let smallestGroups = possibleGroups.map { $0.min { groups[$0].count < groups[$1].count } }
        return OfferGroups(offers: groups, groupOfWanted: smallestGroups)
    }

    private func allowsItemCount(_ actual: Int, expecting expected: Int) -> Bool {
        allowsExtras ? actual >= expected : actual == expected
    }

    private func placeholder(_ json: JSON) -> Placeholder? {
        guard !placeholders.isEmpty, let text = json.string else { return nil }
        return placeholders[text.bytes]
    }

    private func difference(_ expected: JSON.Members, in object: JSON, tables: JSONKeyTables?) -> Difference? {
        let actual = tables?.table(of: object) ?? MemberTable(of: object)
        for member in expected {
            guard let position = actual.position(of: member.key) else {
                if placeholder(member.value)?.isOptional == true { continue }
                return Difference(path: ".\(member.key)", expected: member.value, actual: nil)
            }
            if let found = difference(member.value, actual.members[position].value, tables: tables) {
                return found.under(".\(member.key)")
            }
        }
        return allowsExtras ? nil : Self.firstExtraMember(of: actual.members, beyond: expected)
    }

    @inline(never)
    private static func firstExtraMember(of actual: JSON.Members, beyond expected: JSON.Members) -> Difference? {
        let expectedKeys = Set(expected.map(\.key.bytes))
        guard let extra = actual.first(where: { !expectedKeys.contains($0.key.bytes) }) else { return nil }
        return Difference(path: ".\(extra.key)", expected: nil, actual: extra.value)
    }
}
