import StubdCore
import StubdFormats

extension Arguments {
    /// Overrides the config's settings with what the command needs, and then with the flags.
    func apply(to config: inout Config) {
        if command.runsProgram {
            // The config's own ports stay free for a daemon that may be running.
            config.port = 0
            config.bind = nil
            config.hosts = []
        }
        if command == .sweep {
            config.bind = "127.0.0.1"
            config.limits.sandboxIdle = nil
        }
        if command == .record {
            // If a recording were loaded while it is made, its rules would answer the requests still to be recorded.
            config.watchesFiles = false
        }

        if let port { config.port = port }
        if let bind { config.bind = bind }
        if !aliases.isEmpty { config.aliases = aliases }
        if !upstreams.isEmpty { config.upstreams = upstreams }
        if let upstreamCA { config.upstreamCA = Location(upstreamCA, from: .workingFolder) }
        if has("--rewrite-urls") { config.rewritesURLs = true }
        if has("--wiremock-admin") { config.servesWireMockAdmin = true }
        if has("--http2") { config.prefersHTTP2 = true }
        if command == .drift { config.rewritesURLs = false }
        if let upstreamTimeout { config.limits.upstreamTimeout = upstreamTimeout }
    }
}
