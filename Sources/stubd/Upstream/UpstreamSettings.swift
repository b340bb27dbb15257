import StubdCore
import StubdEngine
import StubdFormats

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// What all exchanges with upstreams have in common.
struct UpstreamSettings: Sendable {
    /// Sees each request with its upstream's answer, or with the reason why there is none to keep. It is called before
    /// the client has the end of the answer. `stubd record` writes its files from this.
    typealias Observer = @Sendable (UpstreamCall, Result<StubResponse, StubError>) -> Void

    let limits: Config.Limits
    let context: WorkContext
    /// A file of the authorities to trust, or nil for the system's.
    let caFile: String?
    /// Whether an upstream's URLs in a body are rewritten.
    let rewritesURLs: Bool
    let observer: Observer?
    let warn: @Sendable (String) -> Void
    /// This daemon's `Via` value. A request that arrives with it has come back here in a loop.
    /// See https://www.rfc-editor.org/rfc/rfc9110#section-7.6.3.
    let via: String = "1.1 stubd-\(String(UInt32.random(in: 0 ... .max), radix: 16))"
    /// The warning about an upstream's URL in a body is given once.
    let hasWarnedOfURL: Locked<Bool> = Locked(false)

    init(_ setup: Setup, observer: Observer?, warn: @escaping @Sendable (String) -> Void) throws(StubError) {
        let config = setup.config
        if let file = config.upstreamCA, !FileManager.default.isReadableFile(atPath: file.path) {
            throw StubError(.invalidInput, "cannot read the upstream's CA at \(file.path.printable); check the path")
        }

        limits = config.limits
        context = setup.rules.context
        caFile = config.upstreamCA?.path ?? Self.caFileFromEnvironment
        rewritesURLs = config.rewritesURLs
        self.observer = observer
        self.warn = warn
    }

    private static var caFileFromEnvironment: String? {
        let environment = ProcessInfo.processInfo.environment
        for name in ["CURL_CA_BUNDLE", "SSL_CERT_FILE"] {
            if let path = environment[name], !path.isEmpty { return path }
        }
        return nil
    }
}
