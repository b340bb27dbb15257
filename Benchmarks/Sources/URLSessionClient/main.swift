// Makes one request with a plain URLSession, and prints what came of it, for the manual's table of clients.
import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

let configuration: URLSessionConfiguration = .ephemeral
configuration.timeoutIntervalForRequest = 1
guard let url = URL(string: (ProcessInfo.processInfo.environment["STUBD_URL"] ?? "") + "/receipts") else { exit(2) }
do {
    let (_, response): (Data, URLResponse) = try await URLSession(configuration: configuration).data(from: url)
    print((response as? HTTPURLResponse)?.statusCode ?? 0)
} catch {
    print("URLError \((error as NSError).code)")
}
