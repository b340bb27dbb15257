import StubdCore
import StubdEngine
import StubdFormats

extension AdminRoute {
    /// Every route. They are in one table so that a test can check that each stands behind `AdminGuard`.
    ///
    /// A route that acts on a sandbox is listed twice: `journal` is for the main port, and
    /// `sandboxes/{sandbox}/journal` is for any other sandbox.
    package static let all: [AdminRoute] = daemonRoutes + sandboxRoutes + sandboxRoutes.map(\.underSandboxPath)

    private static let sandboxRoutes: [AdminRoute] =
        ruleRoutes + forcingRoutes + stateRoutes + journalRoutes + [resetRoute] + gateRoutes + webSocketRoutes

    private var underSandboxPath: AdminRoute {
        AdminRoute(method: method, path: "sandboxes/{sandbox}/" + path, start: start)
    }

    private static let daemonRoutes: [AdminRoute] = [
        page("") { pages, _ in pages.dashboardReply() },
        page("openapi.json") { pages, _ in pages.documentReply("openapi.json") },
        page("schemas/{name}") { pages, call in pages.documentReply(call.parameters["{name}"] ?? "") },
        json("GET", "overview") { call in call.server.overview },
        json("GET", "health") { call in
            let hosts = call.api.ports.hostURLs.map { JSON.Member($0.host, .string($0.url)) }
            return .object(["status": .string("ok"), "version": .string(stubdVersion), "hosts": JSON(.object(hosts))])
        },
        json("POST", "sandboxes", status: 201) { call in
            let options: SandboxOptions = try call.server.decode(call.body, for: call.server.main) { decoder, json in
                SandboxOptions(json: json, reader: decoder.reader)
            }
            let host = Authority(call.request.headers["Host"] ?? "")
            let address = try call.server.makeSandbox(options, reachedAt: host.isWellFormed ? host.name : nil)
            return address.json
        },
        action("DELETE", "sandboxes/{sandbox}") { call in try call.server.deleteSandbox(call.sandboxID ?? "") },
    ]

    private static let ruleRoutes: [AdminRoute] = [
        json("GET", "rules") { call in
            let rules = try call.server.rules(in: call.sandboxID)
            return .object(["rules": .array(try rules.map { try $0.encoded() })])
        },
        json("GET", "rules/outline") { call in .object(["rules": try call.sandbox().ruleOutlines]) },
        json("POST", "rules", status: 201) { call in
            let ids = try call.server.addRules(in: call.body, to: call.sandboxID)
            return .object(["ids": .strings(ids)])
        },
        action("DELETE", "rules") { call in try call.server.removeRule(nil, from: call.sandboxID) },
        action("DELETE", "rules/{rule}") { call in
            try call.server.removeRule(call.parameters["{rule}"], from: call.sandboxID)
        },
    ]

    private static let forcingRoutes: [AdminRoute] = [
        action("PUT", "failure") { call in try call.server.forceFailure(in: call.body, on: call.sandboxID) },
        action("DELETE", "failure") { call in try call.server.force(nil, on: call.sandboxID) },
        action("PUT", "speed") { call in try call.server.forceSpeed(in: call.body, on: call.sandboxID) },
        action("DELETE", "speed") { call in try call.sandbox().withResponder { try $0.force(speed: nil) } },
    ]

    private static let stateRoutes: [AdminRoute] = [
        json("GET", "state") { call in
            let state: StateChanges = try call.server.state(of: call.sandboxID)
            return state.json
        },
        action("PUT", "state") { call in try call.server.changeState(in: call.body, of: call.sandboxID) },
        action("DELETE", "state") { call in try call.sandbox().withResponder { $0.rules.clearState() } },
    ]

    private static let journalRoutes: [AdminRoute] = [
        json("GET", "journal") { call in try call.server.journal(of: call.sandboxID).json },
        json("GET", "journal.har") { call in
            let entries = try call.sandbox().responder.journal.entries()
            return HARExport.json(of: entries, start: try call.sandbox().start, context: try call.sandbox().context)
        },
        json("GET", "traffic") { call in
            try call.sandbox().trafficRows(after: call.afterParameter(), id: call.sandboxID)
        },
        json("GET", "traffic/{number}") { call in
            try call.sandbox().exchangeDetails(number: call.parameters["{number}"] ?? "")
        },
        AdminRoute(method: "POST", path: "journal/search") { call in
            call.server.search(in: call.body, of: call.sandboxID, for: call.client) { result in
                call.finish {
                    switch result {
                    case .success(let journal): .json(journal.json)
                    case .failure(let error): .error(error.kind.status, error.description)
                    }
                }
            }
        },
    ]

    private static let resetRoute: AdminRoute = action("POST", "reset") { call in
        try call.server.reset(call.sandboxID)
    }

    private static let gateRoutes: [AdminRoute] = GateCommand.Verb.allCases.map { verb in
        action("POST", "gates/{gate}/\(verb.rawValue)") { call in
            try call.server.operate(verb, gate: call.parameters["{gate}"] ?? "", body: call.body, in: call.sandboxID)
        }
    }

    private static let webSocketRoutes: [AdminRoute] = WebSocketCommand.Verb.allCases.map { verb in
        json("POST", "websockets/\(verb.rawValue)") { call in
            .object(["sockets": .int(try call.server.send(verb, body: call.body, in: call.sandboxID))])
        }
    }
}
