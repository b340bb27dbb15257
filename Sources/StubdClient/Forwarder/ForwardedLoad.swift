import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// One request on its way through the forwarder, with its redirects.
///
/// It joins two tasks. The outer task is the one that the app made. The inner task is the one that stubd sends to the
/// sandbox in its place, and each redirect gets a new one.
///
/// The `Sendable` conformance is unchecked. It is safe because the state is only touched on `InnerSession.queue`.
final class ForwardedLoad: @unchecked Sendable {
    private struct Redirect {
        let nextRequest: URLRequest
        let response: HTTPURLResponse
    }

    private static let maximumRedirects: Int = 20

    let outer: OuterTask
    /// With an interceptor, this is the route of the current request.
    private var route: ForwardingRoute?
    private let interceptor: (any RequestInterceptor.Type)?
    /// The interceptor's decision on the current request, until that request has ended.
    private var interception: Interception?
    /// The request as the app sees it, with the app's URL.
    private var request: URLRequest
    private var body: Data?
    private var redirectCount: Int = 0
    private var isOver: Bool = false

    private var inner: URLSessionTask?
    /// Whether the inner task's response has been handled. One response can be reported with an authentication
    /// challenge, when its headers arrive, and again when the task completes.
    private var hasResponse: Bool = false
    /// Set if the inner task's response is a redirect, which is offered to the app once its body has arrived.
    private var redirect: Redirect?
    /// The body of that redirect, which the app gets if it declines to follow.
    private var redirectBody: Data = Data()

    init(for outer: OuterTask, route: ForwardingRoute?, interceptor: (any RequestInterceptor.Type)?) {
        self.outer = outer
        self.route = route
        self.interceptor = interceptor
        request = outer.request
    }

    // `start` and `stop` both leave the caller's queue first. On Linux, making or cancelling a task waits for that
    // queue, so doing either on it would deadlock.

    func start() {
        outer.readBody { result in
            InnerSession.queue.async {
                switch result {
                case .success(let body):
                    self.body = body
                    self.send()
                case .failure(let error):
                    self.fail(error)
                }
            }
        }
    }

    func stop() {
        InnerSession.queue.async {
            self.isOver = true
            self.inner.take()?.cancel()
            self.endInterception(.cancelled) {}
        }
    }

    // MARK: Sending

    /// Sends the current request on its way, or fails the load.
    private func send() {
        guard !isOver else { return }
        guard let interceptor else { return sendOnRoute() }

        var completeRequest = request
        for (name, value) in outer.completeHeaders(of: request) {
            completeRequest.setValue(value, forHTTPHeaderField: name)
        }
        interceptor.intercept(completeRequest, body: body) { interception in
            InnerSession.queue.async { self.carryOut(interception) }
        }
    }

    private func sendOnRoute() {
        guard let route, !route.isClosed else {
            let message =
                "\(request.url?.absoluteString.excerpt() ?? "") was asked for after its stub's scope had ended"
            return fail(StubError(.notFound, message))
        }
        // A redirect may lead to another server on this machine. Such a request keeps its URL, and goes there.
        let isForSandbox = request.url.map { ForwardingRoute.isRemote($0) || route.isSandbox($0) } ?? false
        startInnerTask(to: isForSandbox ? route : nil)
    }

    private func carryOut(_ interception: Interception) {
        self.interception = interception
        guard !isOver else { return endInterception(.cancelled) {} }

        // The timeout is applied here, since URLSession on Linux drops its fraction, and may have no socket to time.
        guard interception.longestSilence <= outer.timeout else {
            return InnerSession.queue.asyncAfter(deadline: .now() + max(0, outer.timeout)) {
                self.fail(urlErrorCode: URLError.Code.timedOut.rawValue)
            }
        }

        switch interception.destination {
        case .sandbox(let stub, let headers):
            route = stub.route
            startInnerTask(to: stub.route, adding: headers)
        case .network:
            route = nil
            startInnerTask(to: nil)
        case .nowhere(let error):
            InnerSession.queue.asyncAfter(deadline: .now() + interception.longestSilence) { self.fail(error) }
        }
    }

    /// - Parameters:
    ///   - sandboxRoute: The route to the sandbox that gets the request. With nil, the request goes to its own URL.
    ///   - addedHeaders: Headers that only the sandbox is to see.
    private func startInnerTask(to sandboxRoute: ForwardingRoute?, adding addedHeaders: StubHeaders = [:]) {
        guard let url = request.url else { return fail(URLError(.badURL)) }
        if request.opensWebSocket, interceptor == nil {
            let message =
                "stubd cannot redirect a WebSocket, and did not open \(url.absoluteString.excerpt()); "
                + "give the service stub.webSocketURL"
            return fail(StubError(.invalidInput, message))
        }
        // An interceptor's sandbox may answer for any scheme, such as an app's own.
        let isIntercepted = interceptor != nil && sandboxRoute != nil
        guard url.isHTTP || isIntercepted else {
            let message = "stubd carries only http and https, and did not send \(url.absoluteString.excerpt())"
            return fail(StubError(.invalidInput, message))
        }

        var headers = addedHeaders.filling(from: outer.completeHeaders(of: request))
        var timeout = outer.timeout
        if isIntercepted {
            headers["Range"] = nil
            // An answer that is planned to take too long has timed out already, in `carryOut`.
            timeout = timeout.rounded(.down) + 1
        }
        var innerRequest = URLRequest(
            innerRequestFor: url, method: request.httpMethod, headers: headers,
            timeout: min(route?.timeout ?? timeout, timeout))

        if let sandboxRoute {
            guard let target = url.requestTarget, innerRequest.address(to: sandboxRoute.sandbox, target: target) else {
                return fail(URLError(.badURL))
            }
            if let code = sandboxRoute.atOnceErrorCode(for: innerRequest, target: target, body: body) {
                return fail(urlErrorCode: code)
            }
        }

        hasResponse = false
        redirect = nil
        redirectBody = Data()
        inner = InnerSession.start(innerRequest, body: body, for: self)
    }

    // MARK: Events of the inner task

    func handleResponse(_ response: URLResponse?, from task: URLSessionTask) {
        guard task === inner, !hasResponse, let innerResponse = response as? HTTPURLResponse else { return }
        hasResponse = true

        // A daemon reports an at-once failure in a header.
        if let value = innerResponse.value(forHTTPHeaderField: Forwarding.errorHeader), let code = Int(value) {
            return fail(urlErrorCode: code)
        }
        let present = interception?.present ?? { $0 }
        guard let url = request.url, let outerResponse = Self.copy(of: innerResponse, withURL: url).flatMap(present)
        else { return fail(URLError(.badServerResponse)) }
        if let error = outer.errorIfUnsupported(outerResponse) {
            return fail(error)
        }

        storeCookies(of: outerResponse, for: url)
        if var nextRequest = request.redirected(by: outerResponse) {
            // OHHTTPStubs sends no credentials after any redirect, even to the same host.
            if interceptor != nil { nextRequest.setValue(nil, forHTTPHeaderField: "Authorization") }
            redirect = Redirect(nextRequest: nextRequest, response: outerResponse)
        } else {
            outer.deliver(outerResponse)
        }
    }

    func handleData(_ data: Data, from task: URLSessionTask) {
        guard task === inner else { return }

        if redirect == nil {
            outer.deliver(data)
        } else {
            redirectBody.append(data)
        }
    }

    func handleCompletion(of task: URLSessionTask, error: (any Error)?) {
        // A download reports no response before it completes.
        if error == nil {
            handleResponse(task.response, from: task)
        }
        guard task === inner else { return }
        inner = nil

        if let urlError = error as? URLError {
            fail(urlErrorCode: urlError.code.rawValue, describedLike: urlError)
        } else if let error {
            fail(error)
        } else if let redirect {
            endInterception(.redirected(to: redirect.nextRequest)) { self.offer(redirect) }
        } else {
            finish()
        }
    }

    private static func copy(of response: HTTPURLResponse, withURL url: URL) -> HTTPURLResponse? {
        var fields: [String: String] = [:]
        for (name, value) in response.allHeaderFields {
            fields["\(name)"] = "\(value)"
        }
        return HTTPURLResponse(url: url, statusCode: response.statusCode, httpVersion: "HTTP/1.1", headerFields: fields)
    }

    private func storeCookies(of response: HTTPURLResponse, for url: URL) {
        guard request.httpShouldHandleCookies, let storage = outer.cookieStorage else { return }
        guard let joinedLines = response.value(forHTTPHeaderField: "Set-Cookie") else { return }

        let cookies: [HTTPCookie] = SetCookieLines.split(joinedLines).flatMap { line in
            HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": line], for: url)
        }
        storage.setCookies(cookies, for: url, mainDocumentURL: nil)
        route?.trackCookies(cookies, storedIn: storage)
    }

    // MARK: Redirects

    /// Lets the app follow the redirect, change it or decline it.
    private func offer(_ redirect: Redirect) {
        guard !isOver else { return }
        redirectCount += 1
        guard redirectCount <= Self.maximumRedirects else {
            return fail(urlErrorCode: URLError.Code.httpTooManyRedirects.rawValue)
        }

        let response = redirect.response
        outer.offerRedirect(to: redirect.nextRequest, after: response) { chosenRequest in
            InnerSession.queue.async {
                if let chosenRequest {
                    self.followRedirect(to: chosenRequest)
                } else {
                    self.finish(withDeclinedRedirect: response)
                }
            }
        }
    }

    private func followRedirect(to nextRequest: URLRequest) {
        if nextRequest.httpMethod != request.httpMethod {
            body = nil
        }
        request = nextRequest
        send()
    }

    private func finish(withDeclinedRedirect response: HTTPURLResponse) {
        outer.deliver(response)
        if !redirectBody.isEmpty {
            outer.deliver(redirectBody)
        }
        finish()
    }

    // MARK: Ending the load

    private func finish() {
        guard !isOver else { return }
        isOver = true
        endInterception(.finished) { self.outer.finish() }
    }

    func fail(_ error: any Error) {
        guard !isOver else { return }
        isOver = true
        inner.take()?.cancel()
        endInterception(.failed(error)) { self.outer.fail(error) }
    }

    /// Tells the interceptor how the current request has ended, if there is an interceptor, and then calls `next`.
    private func endInterception(_ ending: Interception.Ending, then next: @escaping @Sendable () -> Void) {
        guard let interception = interception.take() else { return next() }
        interception.end(ending) { InnerSession.queue.async(execute: next) }
    }

    /// Fails with an error that names the app's URL, and not the sandbox's.
    private func fail(urlErrorCode code: Int, describedLike original: URLError? = nil) {
        var userInfo: [String: Any] = [:]
        userInfo[NSURLErrorFailingURLErrorKey] = request.url
        userInfo[NSLocalizedDescriptionKey] = original?.localizedDescription

        // The cast lets this compile whether or not the platform's initializer can fail.
        if let knownCode = URLError.Code(rawValue: code) as URLError.Code? {
            fail(URLError(knownCode, userInfo: userInfo))
        } else {
            fail(NSError(domain: NSURLErrorDomain, code: code, userInfo: userInfo))
        }
    }
}
