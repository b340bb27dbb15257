import Foundation

// Each method calls an endpoint of the admin API. A nil sandbox stands for the main port.
extension AdminConnection: SandboxControl {
    func health() async throws -> StubHealth {
        try await call("GET", ["health"]) { json in
            guard let version = json["version"]?.string, let hosts = json["hosts"]?.members else { return nil }

            var urls: [String: URL] = [:]
            for host in hosts where urls[host.key] == nil {
                guard let address = host.value.string else { continue }
                urls[host.key] = URL(string: address)
            }
            return StubHealth(version: version, hosts: urls)
        }
    }

    package func makeSandbox(_ options: SandboxOptions) async throws -> SandboxAddress {
        try await call("POST", ["sandboxes"], body: options.json, decode: SandboxAddress.init(json:))
    }

    package func deleteSandbox(_ sandbox: String) async throws {
        try await send("DELETE", path(sandbox))
    }

    package func add(_ rules: [StubRule], to sandbox: String?) async throws -> [String] {
        try await call("POST", path(sandbox, "rules"), body: StubRule.ruleFile(rules)) { json in
            json["ids"]?.items?.compactMap(\.string)
        }
    }

    package func rules(in sandbox: String?) async throws -> [StubListedRule] {
        try await call("GET", path(sandbox, "rules")) { json in
            guard let items = json["rules"]?.items else { return nil }
            let rules = items.compactMap(StubListedRule.init(json:))
            return rules.count == items.count ? rules : nil
        }
    }

    package func removeRule(_ id: String?, from sandbox: String?) async throws {
        guard let id else { return try await send("DELETE", path(sandbox, "rules")) }
        try await send("DELETE", path(sandbox, "rules", id))
    }

    package func force(_ failure: ForcedFailure?, on sandbox: String?) async throws {
        guard let failure else { return try await send("DELETE", path(sandbox, "failure")) }
        try await send("PUT", path(sandbox, "failure"), body: failure.encoded())
    }

    package func journal(of sandbox: String?) async throws -> StubJournal {
        try await call("GET", path(sandbox, "journal"), decode: StubJournal.init(json:))
    }

    package func search(_ query: JournalQuery, in sandbox: String?) async throws -> StubJournal {
        try await call(
            "POST", path(sandbox, "journal", "search"), body: query.encoded(), extraTime: query.timeout,
            decode: StubJournal.init(json:))
    }

    package func operate(_ command: GateCommand, in sandbox: String?) async throws {
        try await send("POST", path(sandbox, "gates", command.gate, command.verb.rawValue), body: command.encoded())
    }

    package func send(_ command: WebSocketCommand, in sandbox: String?) async throws -> Int {
        try await call("POST", path(sandbox, "websockets", "send"), body: command.encoded()) { $0["sockets"]?.int }
    }

    package func state(of sandbox: String?) async throws -> [String: String] {
        try await call("GET", path(sandbox, "state")) { json in
            guard let members = json.members else { return nil }

            var state: [String: String] = [:]
            for member in members {
                state[member.key] = member.value.string
            }
            return state
        }
    }

    package func changeState(_ changes: StateChanges, in sandbox: String?) async throws {
        try await send("PUT", path(sandbox, "state"), body: changes.json)
    }

    package func reset(_ sandbox: String?) async throws {
        try await send("POST", path(sandbox, "reset"))
    }

    /// Returns the path segments of an endpoint: `sandboxes/ID/rules` in a sandbox, and `rules` on the main port.
    private func path(_ sandbox: String?, _ route: String...) -> [String] {
        guard let sandbox else { return route }
        return ["sandboxes", sandbox] + route
    }
}
