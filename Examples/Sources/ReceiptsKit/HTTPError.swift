import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Everything that can go wrong with a call, in the app's own words.
public enum HTTPError: Error, Equatable {
    case invalidRequest
    case invalidCredentials
    case notFound
    case serverError
    case timeout
    case noConnection
    case invalidResponse

    init(status: Int) {
        switch status {
        case 401, 403: self = .invalidCredentials
        case 404: self = .notFound
        case 408, 504: self = .timeout
        case 400..<500: self = .invalidRequest
        case 500...: self = .serverError
        default: self = .invalidResponse
        }
    }

    init(transportError error: any Error) {
        switch (error as? URLError)?.code {
        case .timedOut?: self = .timeout
        case .cannotConnectToHost?, .cannotFindHost?, .networkConnectionLost?, .notConnectedToInternet?:
            self = .noConnection
        default: self = .invalidResponse
        }
    }
}
