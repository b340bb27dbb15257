import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

extension URLRequest {
    /// The request that a response sends the client on to (RFC 9110, section 15.4), or nil if it does not.
    func redirected(by response: HTTPURLResponse) -> URLRequest? {
        let status: Int = response.statusCode
        guard [301, 302, 303, 307, 308].contains(status), let location = response.value(forHTTPHeaderField: "Location"),
            let destination = URL(string: location, relativeTo: url)?.absoluteURL
        else { return nil }
        var next: URLRequest = self
        next.url = destination
        if (status == 303 && httpMethod != "HEAD") || (status < 303 && httpMethod == "POST") {
            (next.httpMethod, next.httpBody) = ("GET", nil)
            next.setValue(nil, forHTTPHeaderField: "Content-Type")
        }
        if destination.host != url?.host { next.setValue(nil, forHTTPHeaderField: "Cookie") }
        return next
    }
}

enum SetCookieLines {
    /// Undoes URLSession's joining of `Set-Cookie` lines with commas. A comma in a date is not followed by `name=`.
    static func split(_ joined: String) -> [String] {
        joined.components(separatedBy: ",").reduce(into: []) { lines, piece in
            let (name, value): (String, String?) = piece.trimmed.cut(at: "=")
            if lines.isEmpty || (value != nil && name.isHTTPToken) {
                lines.append(piece.trimmed)
            } else {
                lines[lines.count - 1] += "," + piece
            }
        }
    }
}
