#if os(Linux) || os(macOS)
import StubdCore
import StubdEngine

/// One route of the admin API. All of them stand in one table, which a test walks against the gate.
package struct AdminRoute: Sendable {
    struct Call {
        let api: AdminAPI
        let request: HTTPRequest
        let values: [String: String]

        var server: StubServer { api.server }
        /// Nil for the main port.
        var sandbox: String? { values["{sandbox}"] }
    }

    package let method: String
    /// What follows `/_stubd/`.
    package let path: String
    let handle: @Sendable (Call) throws -> Reply

    private init(_ method: String, _ path: String, _ handle: @escaping @Sendable (Call) throws -> Reply) {
        self.method = method
        self.path = path
        self.handle = handle
    }

    /// A route that answers 204.
    private init(_ method: String, _ path: String, performing action: @escaping @Sendable (Call) throws -> Void) {
        self.init(method, path) { call in
            try action(call)
            return Reply(.status(204))
        }
    }

    package static let all: [AdminRoute] =
        ofTheDaemon + ofEachSandbox
        + ofEachSandbox.map { AdminRoute($0.method, "sandboxes/{sandbox}/" + $0.path, $0.handle) }

    private static let ofTheDaemon: [AdminRoute] = [
        AdminRoute("GET", "health") { call in
            let hosts: [JSON.Member] = call.api.ports.hostURLs.map { JSON.Member($0.host, .string($0.url)) }
            return .json(
                .object(["status": .string("ok"), "version": .string(stubdVersion), "hosts": JSON(.object(hosts))]))
        },
        AdminRoute("POST", "sandboxes") { call in
            let options: SandboxOptions =
                call.request.body.isEmpty
                ? SandboxOptions()
                : try call.server.decode(call.request.body, for: call.server.main) {
                    SandboxOptions(json: $1, reader: $0.reader)
                }
            let host: Authority = Authority(call.request.headers["Host"] ?? "")
            let made: SandboxAddress = try call.server.makeSandbox(
                options, reachedAt: host.isWellFormed ? host.name : nil)
            return .json(.object(["id": .string(made.id), "url": .string(made.url)]), status: 201)
        },
        AdminRoute("DELETE", "sandboxes/{sandbox}", performing: { try $0.server.deleteSandbox($0.sandbox ?? "") }),
    ]

    private static let ofEachSandbox: [AdminRoute] = [
        AdminRoute("GET", "rules") { call in
            .json(.object(["rules": .array(try call.server.rules(in: call.sandbox).map { try $0.encoded() })]))
        },
        AdminRoute("POST", "rules") { call in
            .json(
                .object(["ids": .strings(try call.server.addRules(in: call.request.body, to: call.sandbox))]),
                status: 201)
        },
        AdminRoute("DELETE", "rules", performing: { try $0.server.removeRule(nil, from: $0.sandbox) }),
        AdminRoute(
            "DELETE", "rules/{rule}", performing: { try $0.server.removeRule($0.values["{rule}"], from: $0.sandbox) }),
        AdminRoute("PUT", "failure", performing: { try $0.server.forceFailure(in: $0.request.body, on: $0.sandbox) }),
        AdminRoute("DELETE", "failure", performing: { try $0.server.force(nil, on: $0.sandbox) }),
        AdminRoute("GET", "journal") { call in .json(try call.server.journal(of: call.sandbox, matching: nil).json) },
        AdminRoute("POST", "journal/search") { call in
            .json(try call.server.searchJournal(for: call.request.body, of: call.sandbox).json)
        },
        AdminRoute("POST", "reset", performing: { try $0.server.reset($0.sandbox) }),
    ]

    /// The value of each `{name}`, or nil if the path is another.
    func values(in segments: [String]) -> [String: String]? {
        let expected: [Substring] = path.split(separator: "/")
        guard expected.count == segments.count else { return nil }
        var values: [String: String] = [:]
        for (part, segment) in zip(expected, segments) {
            if part.hasPrefix("{"), !segment.isEmpty {
                values[String(part)] = segment
            } else if part != segment {
                return nil
            }
        }
        return values
    }
}
#endif
