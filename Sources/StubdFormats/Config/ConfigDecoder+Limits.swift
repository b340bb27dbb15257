import StubdCore

extension ConfigDecoder {
    /// A key of `"limits"` whose value is a whole number.
    private struct CountLimit {
        let key: String
        let field: WritableKeyPath<Config.Limits, Int>
        let allowed: ClosedRange<Int>
    }

    func readLimits(_ json: JSON, into limits: inout Config.Limits) {
        let counts = [
            CountLimit(key: "journalEntries", field: \.journalEntries, allowed: 0 ... .max),
            CountLimit(key: "rules", field: \.rules, allowed: 1 ... .max),
            CountLimit(key: "sandboxes", field: \.sandboxes, allowed: 0 ... .max),
            CountLimit(key: "connections", field: \.connections, allowed: 1...10_000_000),
            CountLimit(key: "streams", field: \.streams, allowed: 1...1_000_000),
            CountLimit(key: "resetsPerSecond", field: \.resetsPerSecond, allowed: 1...1_000_000_000),
            CountLimit(key: "jsonDepth", field: \.work.jsonDepth, allowed: WorkLimits.jsonDepths),
            CountLimit(key: "regexSteps", field: \.work.regexSteps, allowed: 1...4_000_000_000),
            CountLimit(key: "jsonPathSteps", field: \.work.jsonPathSteps, allowed: 1...1 << 40),
            CountLimit(key: "xPathSteps", field: \.work.xPathSteps, allowed: 1...1 << 40),
            CountLimit(key: "templateSteps", field: \.work.templateSteps, allowed: 1...1 << 40),
            CountLimit(key: "schemaSteps", field: \.work.schemaSteps, allowed: 1...1 << 40),
        ]
        let sizes: KeyValuePairs<String, WritableKeyPath<Config.Limits, Int>> = [
            "journalBytes": \.journalBytes,
            "bodyBytes": \.bodyBytes,
            "headerBytes": \.headerBytes,
            "templateBytes": \.work.templateBytes,
            "yamlAliasBytes": \.work.yamlAliasBytes,
            "schemaBytes": \.work.schemaBytes,
        ]
        let keys: [String] = counts.map(\.key) + sizes.map(\.key) + ["sandboxIdle", "upstreamTimeout"]
        let fields = reader.fields(json, "\"limits\"", keys: keys) ?? [:]

        for limit in counts {
            guard let count = reader.int(fields[limit.key], limit.key.quoted, in: limit.allowed) else { continue }
            limits[keyPath: limit.field] = count
        }
        for (key, field) in sizes {
            if let size = size(fields[key], key.quoted) { limits[keyPath: field] = size }
        }
        if let json = fields["headerBytes"], limits.headerBytes > 16 << 20 {
            reader.reportError(at: json, "each connection sets aside this much; keep \"headerBytes\" within 16MiB")
        }

        if let idle = positiveDuration(fields["sandboxIdle"], "\"sandboxIdle\"") { limits.sandboxIdle = idle }
        if let timeout = positiveDuration(fields["upstreamTimeout"], "\"upstreamTimeout\"") {
            limits.upstreamTimeout = timeout
        }
    }

    private func positiveDuration(_ json: JSON?, _ name: String) -> Duration? {
        guard let json, let duration = reader.duration(json, name) else { return nil }
        guard duration > .zero else { return reader.reportMismatch(json, name, expected: "above zero") }
        return duration
    }

    private func size(_ json: JSON?, _ name: String) -> Int? {
        guard let json else { return nil }
        if let bytes = json.int ?? json.string.flatMap(ByteCount.parse), (0..<1 << 50).contains(bytes) { return bytes }
        return reader.reportMismatch(json, name, expected: "a number of bytes, or a size such as \"16MiB\"")
    }
}
