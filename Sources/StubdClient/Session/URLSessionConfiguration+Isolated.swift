import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension URLSessionConfiguration {
    /// A configuration with its own cookies and credentials, no cache and no proxy.
    static func isolated(timeout: TimeInterval) -> URLSessionConfiguration {
        let configuration: URLSessionConfiguration = .ephemeral
        configuration.timeoutIntervalForRequest = timeout
        // With the usual six, held requests would keep later ones from ever being sent.
        configuration.httpMaximumConnectionsPerHost = 1024
        configuration.goStraightToLoopback()
        return configuration
    }

    func goStraightToLoopback() {
        ProxyBypass.coverLoopback()
        urlCache = nil
        connectionProxyDictionary = [:]
        #if canImport(FoundationNetworking)
        // It takes the place of Foundation's own, so that the app's protocols keep their turn before it.
        var classes: [AnyClass] = (protocolClasses ?? []).filter { $0 != CancelSafeHTTPProtocol.self }
        classes.insert(
            CancelSafeHTTPProtocol.self, at: classes.firstIndex { $0 == CancelSafeHTTPProtocol.native } ?? classes.count
        )
        protocolClasses = classes
        #endif
    }
}
