import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Takes a request for another machine, such as a hard-coded https URL, and sends it to a sandbox as plain HTTP.
///
/// The class itself has no route. It is what a session gets after its stub is gone, and it fails every such request.
class Forwarder: URLProtocol {
    private var load: ForwardedLoad?

    class var route: ForwardingRoute? { ForwarderClasses.route(of: self) }

    #if canImport(FoundationNetworking)
    required init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
        super.init(request: request, cachedResponse: cachedResponse, client: client)
        self.client = self.client.map(EndingRelay.init)
    }
    #endif

    override class func canInit(with request: URLRequest) -> Bool {
        request.url.map { route?.takes($0) ?? ForwardingRoute.leavesMachine($0) } ?? false
    }

    override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }

    override func startLoading() {
        guard load == nil else { return }
        load = ForwardedLoad(for: OuterTask(self, route: Self.route), route: Self.route)
        load?.start()
    }

    override func stopLoading() {
        #if canImport(FoundationNetworking)
        // Here this is also how a task is suspended, and the load then carries on.
        if task?.state == .suspended { return }
        #endif
        load?.stop()
    }
}
