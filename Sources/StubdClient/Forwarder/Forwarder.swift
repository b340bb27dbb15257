import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Takes a request for another machine, such as a hard-coded https URL, and sends it to a sandbox as plain HTTP.
///
/// Each stub has a subclass of its own, from `ForwarderClasses`, whose `route` says where requests go. This base class
/// has no route, and fails every request for another machine. A session gets it if its stub is deleted already.
class Forwarder: URLProtocol {
    private var load: ForwardedLoad?

    class var route: ForwardingRoute? { ForwarderClasses.route(of: self) }
    /// Set in place of `route` for the forwarder that belongs to no one stub.
    class var interceptor: (any RequestInterceptor.Type)? { nil }

    #if canImport(FoundationNetworking)
    required init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
        super.init(request: request, cachedResponse: cachedResponse, client: client)
        // The relay avoids the deadlock that `CancelSafeHTTPProtocol` describes.
        self.client = self.client.map(CompletionRelay.init)
    }
    #endif

    override class func canInit(with request: URLRequest) -> Bool {
        guard let url = request.url else { return false }
        guard let route else { return ForwardingRoute.isRemote(url) }
        // A `URLProtocol` cannot carry a WebSocket, so one to the stub is left to URLSession.
        if request.opensWebSocket, route.isSandbox(url) { return false }
        return route.shouldForward(url)
    }

    override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }

    override func startLoading() {
        guard load == nil else { return }
        let outer = OuterTask(self, cookieStorage: Self.interceptor == nil ? Self.route?.cookieStorage : .shared)
        load = ForwardedLoad(for: outer, route: Self.route, interceptor: Self.interceptor)
        load?.start()
    }

    override func stopLoading() {
        #if canImport(FoundationNetworking)
        // On Linux this method is also called to suspend a task. The load carries on in that case.
        if task?.state == .suspended { return }
        #endif
        load?.stop()
    }
}

extension URLRequest {
    /// Whether it belongs to a `URLSessionWebSocketTask`. Darwin shows such a request with the scheme http or https.
    var opensWebSocket: Bool {
        let hasOwnScheme = ["ws", "wss"].contains(url?.scheme?.lowercased())
        return hasOwnScheme || value(forHTTPHeaderField: "Upgrade")?.lowercased() == "websocket"
    }
}
