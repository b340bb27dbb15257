/// How many requests each rule has answered in one sandbox.
struct HitCounts: Sendable {
    private static let rulesPerPage: Int = 256

    /// The counts of the files' rules, in file order. Every request changes one, and an index is quicker than a hash.
    /// A page stays empty until one of its rules answers, so a sandbox pays little for the rules that it does not use.
    private var pages: [[Int]] = []
    private var countsOfAddedRules: [ObjectIdentifier: Int] = [:]

    subscript(rule: CompiledRule) -> Int {
        guard rule.isFromFile else { return countsOfAddedRules[ObjectIdentifier(rule)] ?? 0 }

        let (page, slot) = rule.order.quotientAndRemainder(dividingBy: Self.rulesPerPage)
        guard page < pages.count, !pages[page].isEmpty else { return 0 }
        return pages[page][slot]
    }

    mutating func add(_ count: Int, to rule: CompiledRule) {
        guard rule.isFromFile else {
            countsOfAddedRules[ObjectIdentifier(rule), default: 0] += count
            return
        }

        let (page, slot) = rule.order.quotientAndRemainder(dividingBy: Self.rulesPerPage)
        while pages.count <= page {
            pages.append([])
        }
        if pages[page].isEmpty {
            pages[page] = Array(repeating: 0, count: Self.rulesPerPage)
        }
        pages[page][slot] += count
    }

    mutating func forget(addedRule rule: CompiledRule) {
        countsOfAddedRules[ObjectIdentifier(rule)] = nil
    }

    /// Passes the counts of the rules that a reload left unchanged on to their new versions, and drops the others.
    mutating func carryOver(from oldFiles: RuleSet, through reload: ReloadMapping) {
        let oldPages = pages
        pages = []
        for (page, counts) in oldPages.enumerated() {
            for (slot, count) in counts.enumerated() where count > 0 {
                let oldRule = oldFiles.index.rules[page * Self.rulesPerPage + slot]
                if let newRule = reload.newVersion(ofUnchangedRule: oldRule) { add(count, to: newRule) }
            }
        }
    }
}
