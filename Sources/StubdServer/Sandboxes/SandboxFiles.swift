#if os(Linux) || os(macOS)
import StubdCore
import StubdEngine
import StubdFormats

/// Loads the files that a sandbox names. A suite makes thousands of sandboxes from the same ones, so it keeps them.
final class SandboxFiles: Sendable {
    private struct Key: Hashable {
        let config: String?
        let stubs: [String]?
    }

    private static let keptSetups: Int = 16

    private let daemon: Setup
    private let base: Location = .workingFolder
    private let isConfined: Bool
    private let kept: Locked<[Key: Setup]> = Locked([:])

    init(daemon: Setup, isConfined: Bool) {
        self.daemon = daemon
        self.isConfined = isConfined
    }

    func rules(for options: SandboxOptions) throws(StubError) -> RuleSet {
        guard options.config != nil || options.stubs != nil else { return daemon.rules }
        let key: Key = Key(config: options.config, stubs: options.stubs)
        if let setup = kept.withLock({ $0[key] }), setup.stamps.areCurrent { return setup.rules }
        let setup: Setup = try Setup(
            configPath: options.config, stubs: options.stubs, base: base,
            allowedFolders: isConfined ? [base] + daemon.config.allow : nil, fallback: daemon.config)
        kept.withLock { kept in
            if kept.count >= Self.keptSetups { kept = [:] }
            kept[key] = setup
        }
        return setup.rules
    }
}
#endif
