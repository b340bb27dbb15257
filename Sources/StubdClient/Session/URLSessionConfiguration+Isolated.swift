import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension URLSessionConfiguration {
    /// A configuration with its own cookies and credentials, no cache and no proxy.
    static func isolated(timeout: TimeInterval) -> URLSessionConfiguration {
        ProxyBypass.coverLoopback()
        let configuration: URLSessionConfiguration = .ephemeral
        configuration.urlCache = nil
        configuration.timeoutIntervalForRequest = timeout
        configuration.connectionProxyDictionary = [:]
        // With the usual six, held requests would keep later ones from ever being sent.
        configuration.httpMaximumConnectionsPerHost = 64
        #if canImport(FoundationNetworking)
        configuration.protocolClasses = [CancelSafeHTTPProtocol.self] + (configuration.protocolClasses ?? [])
        #endif
        return configuration
    }
}
