import StubdCore

extension Setup {
    /// Warnings about things that load but are probably mistakes. They are slow to find, so only `stubd check` asks.
    package var checkWarnings: [Diagnostic] { shadowedRules + brokenFixtures + unusedFixtures }

    /// An error for each path of the stubs that gives no rule, because all that it holds was left out.
    package var pathsWithAllLeftOut: [Diagnostic] {
        config.stubs.compactMap { root in
            let ownFiles = files.filter { Location($0.source, from: base).isInside(root) }
            guard ownFiles.contains(where: { $0.leftOut > 0 }), ownFiles.allSatisfy(\.rules.isEmpty) else { return nil }
            return Diagnostic(
                source: root.shown(from: base), message: "this gives no rule, since all of its stubs are left out")
        }
    }

    /// The rules that can never win, because another rule wins every request that they match.
    private var shadowedRules: [Diagnostic] {
        let winnerByLoser: [String: String] = Dictionary(rules.shadowedRules) { first, _ in first }
        return files.flatMap { file in
            zip(file.identifiedRules, file.rules).compactMap { identified, located -> Diagnostic? in
                guard let winner = winnerByLoser[identified.id] else { return nil }
                return Diagnostic(
                    source: file.source, line: located.line,
                    message: "this rule can never win: \(winner.printable) takes all of its requests; "
                        + "remove one, tell them apart, or change a \"priority\"", isWarning: true)
            }
        }
    }

    private var brokenFixtures: [Diagnostic] {
        let resolvedBase = base.resolved
        let jsonFixtures = inventory.fixtures
            .filter { $0.key.pathExtension == "json" }
            .map { (source: $0.key.shown(from: resolvedBase), content: $0.value) }
            .sorted { $0.source < $1.source }

        return jsonFixtures.flatMap { fixture -> [Diagnostic] in
            let reader = JSONReader(
                fixture.content, source: fixture.source, depthLimit: options.context.limits.jsonDepth)
            // A template need not be JSON until it is filled in.
            guard reader.root() == nil, !fixture.content.lossyText.holdsTemplateTag else { return [] }
            return reader.diagnostics.map {
                Diagnostic(
                    source: $0.source, line: $0.line, column: $0.column,
                    message: "this fixture is not JSON, and is served as it is: \($0.message)", isWarning: true)
            }
        }
    }

    private var unusedFixtures: [Diagnostic] {
        // A stub that did not load may be the one that uses a fixture.
        guard errors.isEmpty else { return [] }
        let paths = inventory.unusedFixtures.map { $0.shown(from: base) }.sorted()
        return paths.map {
            Diagnostic(
                source: $0, message: "no rule uses this fixture; name it in a \"file\", or remove it", isWarning: true)
        }
    }
}
