import Dispatch
import StubdCore
import StubdEngine

/// Serves `/_stubd/` on the main port. Each request must pass `AdminGuard`, and then goes to its `AdminRoute`.
struct AdminAPI: Sendable {
    /// Ends an admin call, from any thread. Its argument builds the reply, and is run on the call's own queue.
    typealias Finish = @Sendable (_ makeReply: @escaping @Sendable () -> Reply) -> Void

    /// How the root of every admin API starts. It spares nearly every request a closer look.
    static let commonPrefix: String = "/_"
    private static let root: String = "/_stubd"

    let server: StubServer
    let ports: DaemonPorts
    let pages: AdminPages?
    var foreign: (any ForeignAdmin)?

    /// Whether the request is for this API or for the foreign one.
    func handles(_ request: HTTPRequest) -> Bool {
        Self.isUnder(Self.root, request) || foreignAdmin(for: request) != nil
    }

    private func foreignAdmin(for request: HTTPRequest) -> (any ForeignAdmin)? {
        guard let foreign, Self.isUnder(foreign.root, request) else { return nil }
        return foreign
    }

    /// Whether the request's path is the root or lies under it.
    private static func isUnder(_ root: String, _ request: HTTPRequest) -> Bool {
        guard request.target.hasPrefix(root) else { return false }
        guard let next = request.target.utf8.dropFirst(root.utf8.count).first else { return true }
        return next == UInt8(ascii: "/") || next == UInt8(ascii: "?")
    }

    /// Answers off the transport's thread, since a call may read files or write out a whole journal.
    /// - Parameter client: The request's connection. A call that waits ends early if its client leaves.
    func answer(
        _ request: HTTPRequest, proxiedTo authorities: [Authority], from client: Connection? = nil,
        then deliver: @escaping @Sendable (Reply) -> Void
    ) {
        // A queue of its own gets a thread even when the shared pool is full.
        let queue = DispatchQueue(label: "stubd.admin")
        let finish: Finish = { makeReply in
            queue.async {
                var reply = makeReply()
                reply.headers["Cache-Control"] = "no-store"
                deliver(reply)
            }
        }

        queue.async {
            let mainPort = Authority(URLParts(ports.url).authority ?? "").port
            let adminGuard = AdminGuard(token: ports.token, port: mainPort)
            let foreign = foreignAdmin(for: request)
            if let refusal = adminGuard.refusal(of: foreign?.normalized(request) ?? request, proxiedTo: authorities) {
                finish { tokenPrompt(replacing: refusal, of: request) ?? refusal }
            } else if let foreign {
                finish { foreign.answer(request) }
            } else if let errorReply = startRoute(for: request, from: client, finish: finish) {
                finish { errorReply }
            }
        }
    }

    /// The dashboard as the body of a 401, or nil if `refusal` is not a 401 for the dashboard.
    ///
    /// A browser cannot send a token when it opens a page. The dashboard's HTML holds no data, so it is safe to send.
    /// It then asks the user for the token.
    private func tokenPrompt(replacing refusal: Reply, of request: HTTPRequest) -> Reply? {
        let asksForDashboard = request.method == "GET" && [Self.root, Self.root + "/"].contains(request.path)
        guard refusal.status == 401, asksForDashboard, let pages else { return nil }

        var page = pages.dashboardReply(status: refusal.status)
        page.headers = page.headers.filling(from: refusal.headers)
        return page
    }

    /// Hands the request to its route. Returns the error to answer with, or nil if the route will call `finish`.
    private func startRoute(for request: HTTPRequest, from client: Connection?, finish: @escaping Finish) -> Reply? {
        let segments = Self.segments(of: request.path)
        let matches: [(route: AdminRoute, parameters: [String: String])] = AdminRoute.all.compactMap { route in
            guard let parameters = route.parameters(in: segments) else { return nil }
            return (route, parameters)
        }
        guard !matches.isEmpty else { return Self.notFound(request, segments: segments) }

        let method = request.method == "HEAD" ? "GET" : request.method
        guard let match = matches.first(where: { $0.route.method == method }) else {
            return Self.methodNotAllowed(request, allowed: matches.map(\.route.method))
        }

        do {
            let call = AdminRoute.Call(
                api: self, request: request, client: client, parameters: match.parameters, finish: finish)
            try match.route.start(call)
            return nil
        } catch {
            let status = (error as? StubError)?.kind.status ?? 500
            return .error(status, "\(error)")
        }
    }

    /// The percent-decoded segments that follow `/_stubd`. There are none for `/_stubd/`.
    private static func segments(of path: String) -> [String] {
        guard path != root + "/" else { return [] }
        let parts = path.bytes.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false)
        // The first two parts are the empty one before the leading slash, and `_stubd`.
        return parts.dropFirst(2).map { PercentEncoding.decode($0).lossyText }
    }

    private static func notFound(_ request: HTTPRequest, segments: [String]) -> Reply {
        let advice = Spelling.advice(
            for: segments.joined(separator: "/"), in: AdminRoute.all.map(\.path),
            otherwise: "\(root)/openapi.json lists them")
        return .error(404, "there is no admin route \(request.path.quoted); \(advice)")
    }

    private static func methodNotAllowed(_ request: HTTPRequest, allowed methods: [String]) -> Reply {
        var reply = Reply.error(
            405, "\(request.path.quoted) does not take \(request.method.excerpt()); use \(methods.listed("or"))")
        reply.headers["Allow"] = methods.joined(separator: ", ")
        return reply
    }
}
