import StubdCore
import StubdEngine

/// A request from a recording or a HAR, taken apart into the values that a rule can ask for.
package struct SavedRequest: Sendable {
    package enum Body: Sendable {
        /// It was not saved, or cannot be written to disk.
        case unknown
        case empty
        case json(JSON)
        case form([PercentEncoding.Pair])
        case parts([Part])
        case other(Content)

        /// Reads a body that has been decompressed.
        package init(_ bytes: [UInt8], type: String?, context: WorkContext) {
            if bytes.isEmpty {
                self = .empty
            } else if let json = try? context.parseJSON(bytes), json.memberList != nil || json.itemList != nil {
                self = .json(json)
            } else if let parts = MultipartPart.all(in: bytes, contentType: type) {
                self = .parts(parts.map { Part(name: $0.name, fileName: $0.fileName, content: .bytes($0.content)) })
            } else if MediaType.essence(type).hasPrefix("multipart/") {
                // Each upload has a boundary of its own, so no later body would equal this one.
                self = .unknown
            } else if MediaType.essence(type) == MediaType.form, bytes.allSatisfy(\.isPrintableWithoutSpace) {
                self = .form(PercentEncoding.pairs(in: bytes))
            } else {
                self = .other(.bytes(bytes))
            }
        }
    }

    package struct Part: Sendable {
        package var name: String?
        package var fileName: String?
        /// Nil if it was not saved, or cannot be written to disk.
        package var content: Content?
    }

    package enum Content: Sendable {
        case bytes([UInt8])
        /// The SHA-256 digest of bytes that are too many to stand in a rule, or that may hide a secret.
        case digest(String)
    }

    private static let longestText: Int = 64 << 10

    package let method: String
    /// As it was sent.
    package let path: String
    /// Matches the method, the host and the path.
    package var endpoint: StubMatcher
    package var query: [PercentEncoding.Pair]
    package var body: Body
    package let headers: StubHeaders
    /// The lower-case names of the headers that hold a secret under a name that does not show it.
    package var secretHeaders: Set<String> = []
    /// In seconds since 1970. Nil if that was not saved.
    let sentAt: Double?
    let purpose: RequestPurpose

    /// - Parameter url: Its rule names a host only if this has one.
    package init(_ request: HTTPRequest, url: URLParts, body: Body, sentAt: Double?, context: WorkContext) {
        method = request.method
        path = request.path
        query = PercentEncoding.pairs(in: request.query.bytes)
        headers = request.headers
        purpose = RequestPurpose.of(request, context: context)
        self.body = body
        self.sentAt = sentAt

        endpoint = .method(.equals(method))
        endpoint.paths = [.equals(Self.pattern(ofPath: path))]
        if let scheme = url.scheme, let authority = url.authority {
            endpoint.hosts = [.equals(Self.origin(scheme: scheme, authority: Authority(authority)))]
        }
    }

    /// The pattern that matches just this path. A segment such as ":id" would get a warning that suggests "{id}", so
    /// its colon is escaped.
    package static func pattern(ofPath path: String) -> String { path.literalPath.replacing("/:", with: "/%3A") }

    var isRead: Bool { ["GET", "HEAD"].contains(method) || purpose.repeatSafety == .safe }

    /// The values of its query and its body.
    var searchableValues: [[UInt8]] {
        let inBody: [[UInt8]] =
            switch body {
            case .unknown, .empty, .other(.digest): []
            case .json(let json): [json.bytes]
            case .form(let pairs): pairs.map(\.value)
            case .parts(let parts): parts.map { $0.fileName?.bytes ?? $0.content?.bytes ?? [] }
            case .other(.bytes(let bytes)): [bytes]
            }
        return query.map(\.value) + inBody
    }

    /// Puts a digest in the place of each upload, so that neither the rule nor the memory holds that.
    /// - Parameter secretMark: An upload with this text gets no digest, since a replay's has a secret in its place.
    package mutating func digestUploads(secretMark: String? = nil) {
        func digested(_ content: Content, isFile: Bool) -> Content? {
            guard let bytes = content.bytes, Self.isUpload(bytes, isFile: isFile) else { return content }
            guard let secretMark, bytes[...].firstIndex(ofBytes: secretMark.bytes) != nil else {
                return .digest(SHA256.hex(of: bytes))
            }
            return Self.isUpload(bytes, isFile: false) ? nil : content
        }

        switch body {
        case .other(let content):
            body = digested(content, isFile: false).map(Body.other) ?? .unknown
        case .parts(let parts):
            let digestedParts = parts.map { part in
                let content = part.content.flatMap { digested($0, isFile: part.fileName != nil) }
                return Part(name: part.name, fileName: part.fileName, content: content)
            }
            body = .parts(digestedParts)
        case .unknown, .empty, .json, .form:
            break
        }
    }

    private static func isUpload(_ bytes: [UInt8], isFile: Bool) -> Bool {
        isFile || bytes.count > longestText || bytes.exactText == nil
    }

    private static func origin(scheme: String, authority: Authority) -> String {
        // A rule that named 127.0.0.1 would require the recorded port too, and stubd listens on another.
        let name = authority.isLoopback ? "localhost" : authority.name
        let defaultPort = scheme == "https" ? 443 : 80
        guard let port = authority.port, port != defaultPort else { return "\(scheme)://\(name)" }
        return "\(scheme)://\(name):\(port)"
    }
}

extension SavedRequest.Content {
    package var bytes: [UInt8]? {
        guard case .bytes(let bytes) = self else { return nil }
        return bytes
    }
}
