import StubdCore
import StubdEngine

/// The settings of a daemon.
package struct Config: Sendable {
    /// An extra port, on which every request counts as a request to `host`.
    package struct HostPort: Sendable, Equatable {
        package let host: String
        package let port: Int
    }

    /// Bounds on the daemon's memory, connections and work.
    package struct Limits: Sendable, Equatable {
        package var journalEntries: Int = 10_000
        package var journalBytes: Int = 16 << 20
        package var bodyBytes: Int = 64 << 20
        package var headerBytes: Int = 24 << 10
        package var rules: Int = 1_000_000
        package var sandboxes: Int = 20_000
        package var connections: Int = 100_000
        /// How many streams one HTTP/2 connection may have open.
        package var streams: Int = 1000
        /// How many streams the client of one HTTP/2 connection may reset within a second.
        package var resetsPerSecond: Int = 2000
        /// Bounds on what one regex, template, JSON text or schema may cost.
        var work: WorkLimits = WorkLimits()
        package var upstreamTimeout: Duration = .seconds(30)
        /// How long a sandbox may go with no request, admin call or waiting reply before it is deleted. Nil for ever.
        package var sandboxIdle: Duration? = .seconds(30 * 60)
    }

    package var port: Int = 8080
    /// Nil for loopback, both IPv4 and IPv6.
    package var bind: String?
    package var hosts: [HostPort] = []
    /// Further host names that stand for stubd itself, such as that of its container.
    package var aliases: Set<String> = []
    /// The token for admin calls. It is used only if `bind` is not loopback. Nil for a random one.
    package var token: String?
    /// The folders from which sandboxes may load files, in addition to the one in which the daemon started.
    package var allow: [Location] = []
    package var limits: Limits = Limits()
    package var seed: Int = 0
    /// The config's `accept`: the verdicts, such as `swallowed`, that the user accepts for some requests.
    package var acceptances: [StubAcceptance] = []
    package var upstreams: [Upstream] = []
    package var upstreamCA: Location?
    /// Whether an upstream's own URLs in a body are changed to lead to stubd.
    package var rewritesURLs: Bool = false
    /// Names that a recording treats as secret, in addition to the built-in ones.
    package var redactedNames: [String] = []
    /// Names that a recording does not treat as secret, although they look so.
    package var keptNames: [String] = []
    package var servesWireMockAdmin: Bool = false
    /// Whether a TLS client that offers both HTTP/2 and HTTP/1.1 gets HTTP/2.
    package var prefersHTTP2: Bool = false
    package var watchesFiles: Bool = true
    var corsOrigins: [String] = []
    var stubs: [Location] = []
    var failures: [CustomFailure] = []
    var errorBody: JSON?
    var isThorough: Bool = false
    package internal(set) var operationHints: OperationHints = OperationHints()
    /// The status for a miss, which is a request that no rule matches.
    var missStatus: Int = 404
    var wireMockGlobalTemplating: Bool = false

    package init() {}

    /// The keys that have changed since `old`, and that a running daemon cannot apply.
    package func keysNeedingRestart(since old: Config) -> [String] {
        let changes: KeyValuePairs<String, Bool> = [
            "port": port != old.port, "bind": bind != old.bind, "hosts": hosts != old.hosts,
            "token": token != old.token, "limits": limits != old.limits, "upstreams": upstreams != old.upstreams,
            "upstreamCA": upstreamCA != old.upstreamCA, "aliases": aliases != old.aliases,
            "rewriteURLs": rewritesURLs != old.rewritesURLs,
            "wiremockAdmin": servesWireMockAdmin != old.servesWireMockAdmin,
            "http2": prefersHTTP2 != old.prefersHTTP2,
        ]
        return changes.filter(\.value).map(\.key)
    }
}
