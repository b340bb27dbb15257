import StubdCore
import StubdEngine

extension SavedRequest {
    /// - Parameter body: The bytes of the request's `postData`.
    init(entry: JSON, method: String, url: URLParts, body: [UInt8], context: WorkContext) {
        let postData = entry["request"]?["postData"]
        var headers = HAREntryReader.headers(entry["request"]?["headers"])
        // The body has been saved decompressed, and only the header is sure to have the boundary of its parts.
        headers["Content-Encoding"] = nil
        if let type = postData?["mimeType"]?.string,
            MediaType.parameter("boundary", in: headers["Content-Type"] ?? "") == nil,
            !type.isEmpty
        {
            headers["Content-Type"] = type
        }

        let startTime = entry["startedDateTime"]?.string.flatMap { Token.all(in: $0.bytes[...]).first?.time }
        self.init(
            HTTPRequest(method: method, target: url.target, headers: headers, body: body), url: url,
            body: Self.body(body, postData: postData, headers: headers, context: context), sentAt: startTime?.seconds,
            context: context)
    }

    private static func body(_ bytes: [UInt8], postData: JSON?, headers: StubHeaders, context: WorkContext) -> Body {
        let body = Body(bytes, type: headers["Content-Type"], context: context)
        let params = postData?["params"]?.items ?? []
        let isExact = HAREntryReader.isBase64(postData) || postData?["_file"] != nil

        switch body {
        case .parts(let parts):
            return isExact ? body : .parts(parts.map(withoutDoubtfulFile))
        case .empty where !params.isEmpty, .unknown where !params.isEmpty:
            let parts = params.map { param in
                let content = Content.bytes((param["value"]?.string ?? "").bytes)
                return Part(name: param["name"]?.string, fileName: param["fileName"]?.string, content: content)
            }
            return .parts(parts.map(withoutDoubtfulFile))
        case .empty where Int(headers["Content-Length"] ?? "") ?? 0 > 0 || postData?["comment"] != nil:
            return .unknown
        default:
            return body
        }
    }

    /// Browsers leave out the content of a file, or damage what is not ASCII, or write `(binary)` in its place.
    private static func withoutDoubtfulFile(_ part: Part) -> Part {
        let content = part.content?.bytes ?? []
        let isPlainText = !content.isEmpty && content.allSatisfy { $0.isPrintableASCII || $0.isBlank }
        let isDoubtful = content == "(binary)".bytes || (part.fileName != nil && !isPlainText)
        return isDoubtful ? Part(name: part.name, fileName: part.fileName, content: nil) : part
    }
}
