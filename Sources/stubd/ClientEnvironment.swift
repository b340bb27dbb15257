import StubdCore
import StubdNative
import StubdServer

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// The environment of a command under `stubd run` or `stubd sweep`.
///
/// Its variables make a command that was not written for stubd use stubd as its proxy, and trust stubd's CA.
struct ClientEnvironment: Sendable {
    private static let loopbackHosts: [String] = ["127.0.0.1", "localhost", "::1"]
    private static let proxyVariables: [String] = ["http_proxy", "https_proxy", "all_proxy"]
    /// Each client's own variable is set, even if the client also reads a general one such as `SSL_CERT_FILE`. Otherwise
    /// an inherited value, or the client's config file, would hide stubd's CA.
    private static let authorityVariables: [String] = [
        "CURL_CA_BUNDLE",  // curl
        "SSL_CERT_FILE",  // OpenSSL, and so Python
        "REQUESTS_CA_BUNDLE",  // Python's requests
        "NODE_EXTRA_CA_CERTS",  // Node
        "GIT_SSL_CAINFO",  // git
        "AWS_CA_BUNDLE",  // The AWS SDKs and command
        "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",  // gRPC's C core
        "PIP_CERT",  // pip
        "npm_config_cafile", "NPM_CONFIG_CAFILE",  // npm, which reads both
        "STUBD_CA",
    ]
    /// xcodebuild passes `TEST_RUNNER_` variables to its test runner, and simctl passes `SIMCTL_CHILD_` ones to an app.
    /// Both remove the prefix.
    private static let urlVariablePrefixes: [String] = ["", "TEST_RUNNER_", "SIMCTL_CHILD_"]

    private let inherited: [String: String] = ProcessInfo.processInfo.environment
    /// The path of the CA's certificate, or nil if the CA could not be stored.
    private let authorityPath: String?

    /// The hosts in the user's own `no_proxy`, other than loopback. A `*` is dropped, because it would let every
    /// request bypass stubd.
    private var exemptHosts: [String] {
        let noProxy = inherited["no_proxy"] ?? inherited["NO_PROXY"] ?? ""
        let hosts = noProxy.split(separator: ",").map { String($0).trimmed }
        return hosts.filter { $0 != "*" && !Self.loopbackHosts.contains($0) }
    }

    /// Loads the CA, or makes it, and warns if the user's `no_proxy` sends some hosts past stubd.
    init() throws(StubError) {
        do {
            authorityPath = try CertificateAuthority(in: CertificateAuthority.defaultFolder).path
        } catch {
            // A home that cannot be written, as in some containers, need not stop a command that speaks plain HTTP.
            guard error.kind == .unavailable else { throw error }
            Process.write("stubd: warning: HTTPS will not work: \(error)\n", to: .error)
            authorityPath = nil
        }

        if !exemptHosts.isEmpty {
            let hosts = exemptHosts.listed("and").excerpt()
            Process.write(
                "stubd: warning: no_proxy sends \(hosts) past stubd; unset it to stub those too\n", to: .error)
        }
    }

    /// Returns the path of a command, found through `PATH`.
    func executable(named name: String) throws(CommandNotFound) -> String {
        let searchPath = inherited["PATH"] ?? "/usr/bin:/bin"
        guard let path = Spawn.executable(named: name, searchPath: searchPath) else {
            throw CommandNotFound(name: name)
        }
        return path
    }

    /// Returns the whole environment as `NAME=value` entries, for a command that should send its requests to `url`.
    func entries(url: String, adminURL: String) -> [String] {
        var variables = inherited
        // `ChildProcess` adds this variable for each run of a sweep. An inherited value would name an outer sweep's
        // sandbox.
        variables["STUBD_SANDBOX"] = nil

        for prefix in Self.urlVariablePrefixes {
            variables[prefix + "STUBD_URL"] = url
            variables[prefix + "STUBD_ADMIN_URL"] = adminURL
        }

        for name in Self.proxyVariables {
            variables[name] = url
            variables[name.uppercased()] = url
        }
        variables["NODE_USE_ENV_PROXY"] = "1"

        let noProxy = (exemptHosts + Self.loopbackHosts).joined(separator: ",")
        variables["no_proxy"] = noProxy
        variables["NO_PROXY"] = noProxy

        if let authorityPath {
            for name in Self.authorityVariables {
                variables[name] = authorityPath
            }
        }
        return variables.map { name, value in "\(name)=\(value)" }
    }
}
