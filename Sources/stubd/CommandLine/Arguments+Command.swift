import StubdPages

extension Arguments {
    /// What stubd is asked to do. The raw value is the word on the command line, and serving needs no word.
    enum Command: String, CaseIterable {
        case serve = ""
        case `init`, check, failures, ca, `import`, record, run, sweep, coverage, drift, schema, completions

        /// Every command that has a name, which is all but `serve`.
        static var named: [Command] { allCases.filter { $0 != .serve } }

        /// The flags that the command takes.
        var flags: [String] {
            let fileFlags = ["--config", "--stubs", "--wiremock-global-templating"]
            let upstreamFlags = ["--upstream", "--upstream-ca", "--upstream-timeout", "--rewrite-urls"]
            let serverFlags = fileFlags + upstreamFlags + ["--http2"]
            let daemonFlags = serverFlags + ["--port", "--bind", "--alias", "--fail", "--quiet", "--log"]

            let ownFlags: [String] =
                switch self {
                case .serve: daemonFlags + ["--wiremock-admin"]
                case .record: daemonFlags + ["--out", "--force", "--redact", "--keep"]
                case .run: serverFlags + ["--port", "--alias", "--fail", "--strict", "--wiremock-admin"]
                case .sweep: serverFlags + SweepFlags.withValue + SweepFlags.switches
                case .coverage: fileFlags + ["--failures", "--min", "--report"]
                case .drift:
                    fileFlags + ["--upstream", "--upstream-ca", "--upstream-timeout", "--openapi", "--report"]
                        + DriftFlags.names
                case .check: fileFlags + ["--strict"]
                case .import: fileFlags + ["--out", "--force"]
                case .failures: fileFlags
                case .ca: ["--path", "--renew"]
                case .`init`: ["--library"]
                case .schema, .completions: []
                }
            return ownFlags + ["--help", "--version"]
        }

        /// Whether the command runs a program of the user's, which follows `--`.
        var runsProgram: Bool { self == .run || self == .sweep }

        /// If this is not empty, one of these words must follow the command's name.
        var operandChoices: [String] {
            switch self {
            case .schema: Schema.allCases.map(\.rawValue)
            case .completions: ["bash", "zsh", "fish"]
            default: []
            }
        }
    }
}
