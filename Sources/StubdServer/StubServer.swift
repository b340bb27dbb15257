import StubdCore
import StubdEngine
import StubdFormats

/// The server, as the daemon runs it and as tests embed it.
///
/// It listens on no port until `openPorts` or `makeSandbox` is called.
package final class StubServer: Sendable {
    /// Where the server reports each request and each warning.
    package struct Output: Sendable {
        let request: (@Sendable (StubJournalEntry) -> Void)?
        package let warning: @Sendable (String) -> Void

        package init(
            request: (@Sendable (StubJournalEntry) -> Void)? = nil,
            warning: @escaping @Sendable (String) -> Void = { _ in }
        ) {
            self.request = request
            self.warning = warning
        }
    }

    /// A sandbox, and the timer that deletes it when it has been idle for too long.
    private struct RegisteredSandbox {
        let sandbox: Sandbox
        var expiryTimer: EventLoop.Registration?
    }

    /// What changes while the server runs.
    private struct State {
        var sandboxes: [String: RegisteredSandbox] = [:]
        var listeners: [Listener] = []
        var isStopped: Bool = false
    }

    /// The config that the server started with. A reload does not change it.
    let config: Config
    /// The addresses to listen on. There is at least one, and sandboxes use only the first.
    let addresses: [IPAddress]
    let network: Network
    /// The sandbox that answers on the main port and on the ports of the config's hosts.
    let main: Sandbox
    let validatedRules: ValidatedRuleCache = ValidatedRuleCache()
    let files: SandboxFiles
    private let upstreamTransport: (any UpstreamTransport)?
    private let workers: WorkerPool = WorkerPool()
    private let output: Output
    private let state: Locked<State> = Locked(State())

    /// A server inside a test process, where sandboxes may load any file and never expire.
    package static func embedded(
        on transport: any Transport.Type, warning: @escaping @Sendable (String) -> Void
    ) throws(StubError) -> StubServer {
        var setup = Setup(options: FormatOptions(context: transport.workContext))
        setup.config.limits.sandboxIdle = nil
        return try StubServer(setup, on: transport, confinesFiles: false, output: Output(warning: warning))
    }

    /// - Parameters:
    ///   - setup: The config and the rules.
    ///   - transport: The HTTP implementation.
    ///   - confinesFiles: Whether sandboxes may load only from the allowed folders.
    ///   - upstreamTransport: Sends requests to upstreams. Without one, the config's upstreams are not used.
    ///   - output: Where requests and warnings are reported.
    package init(
        _ setup: Setup, on transport: any Transport.Type, confinesFiles: Bool = true,
        upstreamTransport: (any UpstreamTransport)? = nil, output: Output
    ) throws(StubError) {
        self.upstreamTransport = upstreamTransport
        self.output = output
        addresses = try Self.listeningAddresses(for: setup.config.bind)
        config = setup.config
        files = SandboxFiles(daemonSetup: setup, isConfined: confinesFiles, warn: output.warning)
        main = Sandbox(
            rules: setup.rules, usesDaemonFiles: true, config: config, keepsAlive: true,
            upstreams: config.upstreams, upstreamTransport: upstreamTransport, workers: workers, log: output.request)
        network = try Network(transport: transport, limits: config.limits, warn: output.warning)
    }

    private static func listeningAddresses(for bind: String?) throws(StubError) -> [IPAddress] {
        guard let bind, bind != "localhost" else { return [.loopback4, .loopback6] }
        guard let address = IPAddress(bind) else {
            throw StubError(.invalidInput, "cannot bind to \(bind.quoted); give an IP address, such as 127.0.0.1")
        }
        return [address]
    }

    /// The host by which a client on this machine reaches the server.
    var urlHost: String { addresses[0].isWildcard ? IPAddress.loopback4.urlHost : addresses[0].urlHost }

    /// Closes every port and connection. It is safe to call twice.
    package func stop() {
        let previous = state.withLock { state in
            let previous = state
            state = State(isStopped: true)
            return previous
        }
        guard !previous.isStopped else { return }

        for listener in previous.listeners { listener.close() }
        for registered in previous.sandboxes.values { registered.sandbox.close() }
        main.close()
        network.stop()
    }

    /// Takes ownership of a listener, so that `stop` closes it.
    func adopt(_ listener: Listener) { state.withLock { $0.listeners.append(listener) } }

    // MARK: Sandboxes

    /// Calls `body` with every sandbox but the main one. None is added or deleted while it runs.
    func withSandboxes<Value>(_ body: ([(id: String, sandbox: Sandbox)]) -> Value) -> Value {
        state.withLock { state in
            body(state.sandboxes.map { id, registered in (id: id, sandbox: registered.sandbox) })
        }
    }

    /// The sandbox with this id, or the main one for nil.
    func sandbox(_ id: String?) throws(StubError) -> Sandbox {
        guard let id else { return main }
        guard let sandbox = state.withLock({ $0.sandboxes[id]?.sandbox }) else { throw Self.noSuchSandbox(id) }
        return sandbox
    }

    /// Makes a sandbox on a port of its own.
    ///
    /// `host` is the name by which the caller reached the server. The sandbox's URL uses that name if the server
    /// listens on every interface.
    func makeSandbox(_ options: SandboxOptions, reachedAt host: String?) throws(StubError) -> SandboxAddress {
        let rules = try files.rules(for: options)
        let usesDaemonFiles = options.stubs == nil && options.config == nil
        // A test that brings its own files expects an unmatched request to be a miss, so it gets no upstreams.
        let upstreams = usesDaemonFiles ? config.upstreams : []
        let sandbox = Sandbox(
            rules: rules, usesDaemonFiles: usesDaemonFiles, config: config, keepsAlive: options.keepAlive,
            isTrial: options.isTrial, upstreams: upstreams, upstreamTransport: upstreamTransport, workers: workers,
            log: output.request)

        let socket = try bindSandboxPort()
        let listener = network.listener(on: socket, address: addresses[0], for: PortDestination(sandbox: sandbox))
        sandbox.adopt(listener)

        // Ids are random, so that a client which outlives a restart of the daemon cannot control another's sandbox.
        let id = randomHex(words: 1)
        do throws(StubError) {
            let failure = options.failure.map { ForcedFailure(StubFailure($0.name, custom: sandbox.customFailures)) }
            // This also starts the listener, unless the failure is one that closes the port.
            try sandbox.force(failure)
            try register(sandbox, as: id, madeWith: rules)
        } catch {
            sandbox.close()
            throw error
        }

        let sandboxHost = if addresses[0].isWildcard, let host { host } else { urlHost }
        return SandboxAddress(
            id: id, url: "http://\(sandboxHost):\(listener.port)", needsForwarding: rules.needsForwarding,
            isThorough: rules.isThorough, trialSettings: options.isTrial ? rules.trialSettings : nil)
    }

    package func deleteSandbox(_ id: String) throws(StubError) {
        guard let registered = state.withLock({ $0.sandboxes.removeValue(forKey: id) }) else {
            throw Self.noSuchSandbox(id)
        }
        if let timer = registered.expiryTimer { network.loop.cancel(timer) }
        registered.sandbox.close()
    }

    private func bindSandboxPort() throws(StubError) -> Socket {
        do {
            return try PortPool.shared.take(on: addresses[0])
        } catch {
            throw StubError(.unavailable, "cannot open a port for a sandbox: \(error)")
        }
    }

    private func register(_ sandbox: Sandbox, as id: String, madeWith rules: RuleSet) throws(StubError) {
        try state.withLock { (state) throws(StubError) in
            guard !state.isStopped else { throw StubError(.unavailable, "the server is stopping") }
            guard state.sandboxes.count < config.limits.sandboxes else {
                throw StubError(
                    .unavailable,
                    "there are \(state.sandboxes.count) sandboxes, which is the limit; "
                        + "delete some, or raise limits.sandboxes in the config")
            }

            // A reload reaches only registered sandboxes. If one has happened since `rules` were read, apply it now.
            if sandbox.usesDaemonFiles {
                let newest = files.daemonSetup.rules
                if newest !== rules {
                    sandbox.replaceFiles(ReloadMapping(from: rules, to: newest))
                }
            }

            let timer = scheduleExpiry(of: id, idleSince: .now)
            state.sandboxes[id] = RegisteredSandbox(sandbox: sandbox, expiryTimer: timer)
        }
    }

    /// Starts the timer that deletes an idle sandbox. Returns nil if sandboxes never expire.
    private func scheduleExpiry(of id: String, idleSince: ContinuousClock.Instant) -> EventLoop.Registration? {
        guard let idleLimit = config.limits.sandboxIdle else { return nil }
        return network.loop.at(idleSince + idleLimit) {
            guard let sandbox = try? self.sandbox(id) else { return }
            // Using a sandbox does not move its timer, so the timer checks for a later use, and starts again.
            let lastUse = sandbox.idleSince
            if lastUse + idleLimit > .now {
                self.state.withLock { $0.sandboxes[id]?.expiryTimer = self.scheduleExpiry(of: id, idleSince: lastUse) }
            } else {
                try? self.deleteSandbox(id)
            }
        }
    }

    private static func noSuchSandbox(_ id: String) -> StubError {
        StubError(.notFound, "there is no sandbox \(id.quoted); it was deleted, or it expired, so make a new one")
    }
}
