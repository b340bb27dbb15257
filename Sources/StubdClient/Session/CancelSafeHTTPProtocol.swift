#if canImport(FoundationNetworking)
import Foundation
import FoundationNetworking

/// Foundation's own HTTP loading, without its deadlock on Linux.
///
/// Cancelling a Swift task holds that task's lock and waits for URLSession's queue. If the request ends just then,
/// its completion runs on that queue and waits for the lock. All sessions share the queue, so the process stops.
/// Two `async let` requests that both fail are enough. `EndingRelay` breaks the cycle.
final class CancelSafeHTTPProtocol: URLProtocol {
    static let native: URLProtocol.Type? = URL(string: "http://127.0.0.1/").flatMap { url in
        URLSessionConfiguration.default.protocolClasses?.compactMap { $0 as? URLProtocol.Type }
            .first { $0.canInit(with: URLRequest(url: url)) }
    }

    private var loader: URLProtocol?

    required init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
        super.init(request: request, cachedResponse: cachedResponse, client: client)
        // A cancelled task reports through this property too, so both kinds of ending pass the relay.
        self.client = self.client.map(EndingRelay.init)
    }

    private var hasEnded: Bool { (client as? EndingRelay)?.hasEnded ?? false }

    override class func canInit(with request: URLRequest) -> Bool { native?.canInit(with: request) ?? false }

    override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }

    override func startLoading() {
        guard !hasEnded, let task else { return }
        loader = loader ?? Self.native?.init(task: task, cachedResponse: cachedResponse, client: client)
        if task is URLSessionDownloadTask {
            InnerSession.forwardedLoad(of: task)?.outer.downloadLoader.withLock { $0 = loader }
        }
        loader?.startLoading()
    }

    override func stopLoading() {
        if !hasEnded { loader?.stopLoading() }
    }
}
#endif
