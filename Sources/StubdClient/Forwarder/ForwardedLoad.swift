import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// One request on its way through the forwarder, with its redirects.
///
/// Unchecked because its state is only touched on `InnerSession.queue`.
final class ForwardedLoad: @unchecked Sendable {
    let outer: OuterTask
    private let route: ForwardingRoute?
    /// The request as the app sees it, with the app's URL.
    private var request: URLRequest
    private var body: Data?
    private var inner: URLSessionTask?
    private var redirect: (request: URLRequest, response: HTTPURLResponse)?
    /// The body of a redirect, which the app gets if it declines to follow.
    private var redirectBody: Data = Data()
    private var hasResponse: Bool = false
    private var redirects: Int = 0
    private var isOver: Bool = false

    init(for outer: OuterTask, route: ForwardingRoute?) {
        self.outer = outer
        self.route = route
        request = outer.request
    }

    // Both leave the caller's queue first. On Linux it is the one that making or cancelling a task waits for.
    func start() {
        outer.readBody { result in
            InnerSession.queue.async {
                switch result {
                case .success(let body):
                    self.body = body
                    self.send()
                case .failure(let error): self.fail(error)
                }
            }
        }
    }

    func stop() {
        InnerSession.queue.async {
            self.isOver = true
            self.inner.take()?.cancel()
        }
    }

    private func send() {
        guard !isOver, let url = request.url, let parts = URLComponents(url: url, resolvingAgainstBaseURL: true) else {
            return fail(URLError(.badURL))
        }
        guard let route, !route.isClosed else {
            return fail(
                StubError(.notFound, "\(url.absoluteString.excerpt()) was asked for after its stub's scope had ended"))
        }
        guard let scheme = parts.scheme?.lowercased(), ["http", "https"].contains(scheme) else {
            return fail(
                StubError(
                    .invalidInput, "stubd carries only http and https, and did not send \(url.absoluteString.excerpt())"
                ))
        }
        var carried: URLRequest = URLRequest(url: url)
        carried.httpMethod = request.httpMethod
        carried.httpShouldHandleCookies = false
        carried.timeoutInterval = min(route.timeout, outer.timeout)
        for (name, value) in headers(for: url) { carried.setValue(value, forHTTPHeaderField: name) }

        // A redirect may lead to another server on this machine, which is not ours to stand in for.
        if ForwardingRoute.leavesMachine(url) || route.isSandbox(url) {
            let target: String =
                (parts.percentEncodedPath.isEmpty ? "/" : parts.percentEncodedPath)
                + (parts.percentEncodedQuery.map { "?\($0)" } ?? "")
            let authority: String = URLParts(url.absoluteString.cut(at: "#").before).authority ?? ""
            carried.url = URL(string: route.sandbox.absoluteString + target)
            carried.setValue("\(scheme)://\(authority)", forHTTPHeaderField: Forwarding.originHeader)
            if route.mayFailAtOnce {
                let asSent: HTTPRequest = HTTPRequest(
                    method: carried.httpMethod ?? "GET", target: target,
                    headers: StubHeaders(carried.allHTTPHeaderFields ?? [:]),
                    body: Array(body ?? Data()))
                if let code = route.urlErrorCode(asSent.unforwarded) { return fail(code: code) }
            }
        }
        guard carried.url != nil else { return fail(URLError(.badURL)) }
        (hasResponse, redirect, redirectBody) = (false, nil, Data())
        inner = InnerSession.start(carried, body: body, for: self)
    }

    private func headers(for url: URL) -> StubHeaders {
        var headers: StubHeaders = StubHeaders(request.allHTTPHeaderFields ?? [:])
        if request.httpShouldHandleCookies, outer.sendsCookies, let cookies = outer.cookieStorage?.cookies(for: url),
            !cookies.isEmpty
        {
            headers["Cookie"] = HTTPCookie.requestHeaderFields(with: cookies)["Cookie"]
        }
        if let parts = URLComponents(url: url, resolvingAgainstBaseURL: true), let user = parts.user,
            headers["Authorization"] == nil
        {
            headers["Authorization"] = "Basic " + Base64.encode("\(user):\(parts.password ?? "")".bytes)
        }
        headers["Content-Length"] = nil
        return headers.filling(from: outer.additionalHeaders)
    }

    // MARK: What the inner task reports

    func received(_ response: URLResponse?, from task: URLSessionTask) {
        guard task === inner, !hasResponse, let response = response as? HTTPURLResponse else { return }
        hasResponse = true
        if let code = response.value(forHTTPHeaderField: Forwarding.errorHeader).flatMap({ Int($0) }) {
            return fail(code: code)
        }
        let fields: [String: String] = response.allHeaderFields.reduce(into: [:]) { $0["\($1.key)"] = "\($1.value)" }
        guard let url = request.url,
            let own = HTTPURLResponse(
                url: url, statusCode: response.statusCode, httpVersion: "HTTP/1.1", headerFields: fields)
        else { return fail(URLError(.badServerResponse)) }
        if let problem = outer.cannotCarry(own) { return fail(problem) }

        if request.httpShouldHandleCookies, let storage = outer.cookieStorage,
            let line = own.value(forHTTPHeaderField: "Set-Cookie")
        {
            let cookies: [HTTPCookie] = SetCookieLines.split(line).flatMap {
                HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": $0], for: url)
            }
            storage.setCookies(cookies, for: url, mainDocumentURL: nil)
            route?.noteStored(cookies, in: storage)
        }
        if let next = request.redirected(by: own) { redirect = (next, own) } else { outer.deliver(own) }
    }

    func received(_ data: Data, from task: URLSessionTask) {
        guard task === inner else { return }
        if redirect == nil { outer.deliver(data) } else { redirectBody.append(data) }
    }

    func completed(_ task: URLSessionTask, error: (any Error)?) {
        if error == nil { received(task.response, from: task) }
        guard task === inner else { return }
        inner = nil
        if let error { return (error as? URLError).map { fail(code: $0.code.rawValue, like: $0) } ?? fail(error) }
        guard let (next, response) = redirect else { return finish() }
        redirects += 1
        guard redirects <= 20 else { return fail(code: URLError.Code.httpTooManyRedirects.rawValue) }
        outer.offerRedirect(to: next, after: response) { chosen in
            InnerSession.queue.async {
                guard let chosen else {
                    self.outer.deliver(response)
                    if !self.redirectBody.isEmpty { self.outer.deliver(self.redirectBody) }
                    return self.finish()
                }
                if chosen.httpMethod != self.request.httpMethod { self.body = nil }
                self.request = chosen
                self.send()
            }
        }
    }

    func fail(_ error: any Error) {
        guard !isOver else { return }
        isOver = true
        inner.take()?.cancel()
        outer.fail(error)
    }

    private func finish() {
        guard !isOver else { return }
        isOver = true
        outer.finish()
    }

    /// The error names the app's URL, and not the sandbox's.
    private func fail(code: Int, like original: URLError? = nil) {
        var info: [String: Any] = [:]
        info[NSURLErrorFailingURLErrorKey] = request.url
        info[NSLocalizedDescriptionKey] = original?.localizedDescription
        let error: NSError = NSError(domain: NSURLErrorDomain, code: code, userInfo: info)
        fail((URLError.Code(rawValue: code) as URLError.Code?).map { URLError($0, userInfo: info) } ?? error)
    }
}
