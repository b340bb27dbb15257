#if !canImport(FoundationNetworking)
import Foundation

/// The app's side of a forwarded request, on Apple platforms. There the URL loading system puts the session's
/// headers and an upload's body into the request, and makes files, progress and redirects from what it is told.
///
/// Unchecked because the client is only called on the run loop that started the load.
final class OuterTask: @unchecked Sendable {
    let request: URLRequest
    let isUpload: Bool
    let cookieStorage: HTTPCookieStorage?
    let needsDownloadedFile: Bool = false
    let sendsCookies: Bool = true
    let additionalHeaders: StubHeaders = [:]

    private weak var forwarder: URLProtocol?
    private let runLoop: CFRunLoop = CFRunLoopGetCurrent()

    init(_ forwarder: URLProtocol, route: ForwardingRoute?) {
        self.forwarder = forwarder
        request = forwarder.request
        isUpload = forwarder.task is URLSessionUploadTask
        cookieStorage = route?.cookieStorage
    }

    var timeout: TimeInterval { request.timeoutInterval }

    func readBody(then deliver: @escaping @Sendable (Result<Data?, any Error>) -> Void) {
        if request.httpBodyStream != nil {
            // A stream may block until the app writes to it.
            Thread.detachNewThread { deliver(Result { try self.request.httpBodyStream?.readToEnd() }) }
        } else if isUpload, request.httpBody == nil {
            deliver(.failure(StubError(.unavailable, "stubd cannot see this upload's body; give the service stub.url")))
        } else {
            deliver(.success(request.httpBody))
        }
    }

    func cannotCarry(_: HTTPURLResponse) -> StubError? { nil }
    func reportUpload(_: Int64, sofar _: Int64, of _: Int64) {}
    func reportDownload(_: Int64, sofar _: Int64, of _: Int64) {}

    func deliver(_ response: HTTPURLResponse) {
        tell { $0.urlProtocol($1, didReceive: response, cacheStoragePolicy: .notAllowed) }
    }
    func deliver(_ data: Data) { tell { $0.urlProtocol($1, didLoad: data) } }
    func fail(_ error: any Error) { tell { $0.urlProtocol($1, didFailWithError: error) } }
    func finish() { tell { $0.urlProtocolDidFinishLoading($1) } }

    /// If the app follows the redirect, the system stops this load and starts another. If not, this one's ending counts.
    func offerRedirect(
        to next: URLRequest, after response: HTTPURLResponse, follow: @escaping @Sendable (URLRequest?) -> Void
    ) {
        tell { $0.urlProtocol($1, wasRedirectedTo: next, redirectResponse: response) }
        follow(nil)
    }

    private func tell(_ event: @escaping @Sendable (any URLProtocolClient, URLProtocol) -> Void) {
        CFRunLoopPerformBlock(runLoop, CFRunLoopMode.defaultMode.rawValue) {
            if let forwarder = self.forwarder, let client = forwarder.client { event(client, forwarder) }
        }
        CFRunLoopWakeUp(runLoop)
    }
}
#endif
