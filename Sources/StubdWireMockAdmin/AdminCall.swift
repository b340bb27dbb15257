import StubdCore
import StubdEngine
import StubdFormats
import StubdServer

/// One call to WireMock's admin API. Extensions hold the routes for mappings, requests and scenarios.
struct AdminCall {
    let request: HTTPRequest
    let server: StubServer
    let setup: Setup
    var state: AdminState

    init(request: HTTPRequest, server: StubServer, state: AdminState) {
        self.request = request
        self.server = server
        setup = server.daemonSetup

        let generation = server.withMainResponder { $0.generation }
        self.state = state.generation == generation ? state : AdminState(generation: generation)
    }

    /// A copy, which can be read slowly without holding up requests.
    var responder: Responder { server.withMainResponder { $0 } }

    static var done: Reply { Reply(.status(200)) }

    /// - Parameter segments: Those after `/__admin`.
    mutating func route(_ method: String, _ segments: [String]) throws(StubError) -> Reply {
        let rest = Array(segments.dropFirst())
        let reply: Reply?
        switch (method, segments.first ?? "mappings") {
        case (_, "mappings"): reply = try routeMappings(method, rest)
        case (_, "requests"): reply = try routeRequests(method, rest)
        case (_, "scenarios"): reply = try routeScenarios(method, rest)
        case ("POST", "near-misses") where rest == ["request-pattern"]: reply = try nearMissesOfPattern()
        case ("POST", "reset") where rest.isEmpty:
            try server.reset(nil)
            reply = Self.done
        case ("GET", "health") where rest.isEmpty:
            reply = .json(.object(["status": .string("healthy"), "message": .string("stubd \(stubdVersion) is ok")]))
        default: reply = nil
        }

        let advice = "it has the routes for mappings, requests, scenarios and resets, and its own API under /_stubd/"
        return reply ?? WireMockAdmin.errorReply(501, "\(request.requestName) is not supported by stubd; \(advice)")
    }

    func parameter(_ name: String) -> String? {
        PercentEncoding.pairs(in: request.query.bytes).first { $0.name == name.bytes }?.value.lossyText
    }

    /// The value of a query item such as `limit`.
    func count(_ name: String) throws(StubError) -> Int? {
        guard let text = parameter(name) else { return nil }
        guard let number = Int(text), number >= 0 else {
            throw StubError(.invalidInput, "\(name.quoted) must be a whole number from 0, found \(text.quoted)")
        }
        return number
    }

    func bodyJSON() throws(StubError) -> JSON {
        let reader = JSONReader(request.body.isEmpty ? "{}".bytes : request.body, source: "body")
        guard let root = reader.root(as: .foreign) else { throw StubError(reader.diagnostics) }
        return root
    }
}

extension HTTPRequest {
    fileprivate var requestName: String { "\(method) \(path)".excerpt() }
}
