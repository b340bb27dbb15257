import StubdCore

/// Reads the items of an archive's `log.entries`. A method that returns nil has reported an error.
struct HAREntryReader {
    let translation: Translation
    /// Reads a body that was saved in a file beside the archive.
    let readFile: (String) throws -> [UInt8]

    private var reader: JSONReader { translation.reader }

    func entry(_ json: JSON) throws(Unsupported) -> HAREntry? {
        guard let request = json["request"], let method = request["method"]?.string?.uppercased(),
            let url = request["url"]?.string
        else {
            reader.reportError(
                at: json, "this entry has no request with a \"method\" and a \"url\"; repair or remove it")
            return nil
        }

        let urlParts = URLParts(url.cut(at: "#").before)
        guard let savedRequestBody = try requestBody(request["postData"]) else { return nil }
        var requestHeaders = Self.headers(request["headers"])
        let requestBody = HARBody.unpacked(savedRequestBody, updating: &requestHeaders, context: translation.context)
        let savedRequest = SavedRequest(
            entry: json, method: method, url: urlParts, body: requestBody, context: translation.context)

        func makeEntry(_ response: StubResponse, isBodyLost: Bool) -> HAREntry {
            HAREntry(
                json: json, request: savedRequest, requestBody: requestBody, response: response.wholeIfComplete,
                isBodyLost: isBodyLost)
        }

        // stubd's own export names a failure such as a dropped connection, which a status and a body cannot describe.
        if let failure = json["_failure"]?.string.map({ StubFailure($0) }), failure.breaksHTTP {
            return makeEntry(.failure(failure), isBodyLost: false)
        }

        let status = Self.status(json["response"]?["status"])
        if let reason = Self.reasonToLeaveOut(json, method: method, scheme: urlParts.scheme, status: status) {
            let shownURL = url.cut(at: "?").before.excerpt(limit: 100)
            throw Unsupported(at: json, because: "\(method.excerpt()) \(shownURL) \(reason)")
        }

        guard let saved = json["response"], let savedBody = try content(saved["content"]) else { return nil }
        var headers = Self.headers(saved["headers"])
        let body =
            method == "HEAD" ? savedBody : HARBody.unpacked(savedBody, updating: &headers, context: translation.context)
        Self.complete(&headers, from: saved, status: status, body: body)
        let allowsBody = method != "HEAD" && StubResponse.allowsBody(status)
        let response = StubResponse.recorded(
            status: status, headers: headers, body: allowsBody ? body : [], keepsLength: method == "HEAD")

        let hadBody = Self.declaredSize(of: saved["content"], headers: headers) > 0
        return makeEntry(response, isBodyLost: allowsBody && hadBody && body.isEmpty && !Self.isRedirect(status))
    }

    // MARK: Statuses

    /// The status may be in quotes, or have a fraction of zero. It is 0 if there is none.
    private static func status(_ json: JSON?) -> Int {
        let number = json?.double ?? Double(json?.string?.trimmed ?? "")
        return number.flatMap { Int(exactly: $0) } ?? 0
    }

    private static func isRedirect(_ status: Int) -> Bool { (300..<400).contains(status) }

    /// Nil if the entry has a response that can be served.
    private static func reasonToLeaveOut(_ entry: JSON, method: String, scheme: String?, status: Int) -> String? {
        // stubd's own export puts this key on a miss, such as a request that no rule matched.
        if entry["_miss"] != nil { return "was a miss" }
        if method == "CONNECT" { return "only opened a tunnel" }
        if status == 101 { return "opened a WebSocket" }
        if scheme != "http", scheme != "https" { return "is not HTTP" }
        if status == 304 { return "got a 304, which is of no use to a client with no cache" }
        if (200...999).contains(status) { return nil }

        guard let written = entry["response"]?["status"], !written.isNull, written.double ?? 1 > 0 else {
            return "got no answer"
        }
        return "has the status \(written.summary), which is not one from 200 to 999"
    }

    // MARK: Headers

    static func headers(_ json: JSON?) -> StubHeaders {
        var headers: StubHeaders = [:]
        for item in json?.items ?? [] {
            // This skips HTTP/2's pseudo-headers, such as ":status", whose names are not tokens.
            guard let name = item["name"]?.string, name.isHTTPToken else { continue }
            guard let value = item["value"], !value.isNull else { continue }

            // Browsers join the values of a repeated header with line breaks.
            let lines = (value.string ?? value.text).bytes.split(separator: UInt8(ascii: "\n"))
            if lines.isEmpty { headers.append(name, "") }
            for line in lines { headers.append(name, line.filter(\.fitsInHeader).lossyText) }
        }
        return headers
    }

    private static func complete(_ headers: inout StubHeaders, from response: JSON, status: Int, body: [UInt8]) {
        if let target = response["redirectURL"]?.string, !target.isEmpty, isRedirect(status) {
            headers = headers.filling(from: ["Location": target])
        }
        if !body.isEmpty { correctContentType(in: &headers, body: body, content: response["content"]) }
    }

    /// Takes a missing type from `mimeType`, and corrects a charset that no longer holds. Text in an archive has been
    /// decoded, so it is served as UTF-8 whatever it once was.
    private static func correctContentType(in headers: inout StubHeaders, body: [UInt8], content: JSON?) {
        guard let type = headers["Content-Type"] else {
            if let type = content?["mimeType"]?.string, type.contains("/"), type.utf8.allSatisfy(\.fitsInHeader) {
                headers["Content-Type"] = type
            }
            return
        }

        let isDecodedText = content?["_file"] == nil && content?["_isBinary"]?.bool != true && !isBase64(content)
        let lowercased = type.lowercased()
        guard isDecodedText, lowercased.contains("charset="), !lowercased.contains("utf-8") else { return }
        // ASCII text has the same bytes in the usual charsets, except in UTF-16.
        if lowercased.contains("utf-16") || body.contains(where: { $0 >= 0x80 }) {
            headers["Content-Type"] = MediaType.essence(type) + "; charset=utf-8"
        }
    }

    // MARK: Bodies

    /// The format gives a request's body no `encoding`, so stubd's own export writes `_encoding` there.
    static func isBase64(_ content: JSON?) -> Bool {
        let encoding = content?["encoding"] ?? content?["_encoding"]
        return encoding?.string?.lowercased() == "base64"
    }

    /// The size that the archive gives for a response's body. `Content-Length` counts too if no text was saved.
    private static func declaredSize(of content: JSON?, headers: StubHeaders) -> Int {
        let size = content?["size"]?.int ?? 0
        guard content?["text"] == nil, let length = Int(headers["Content-Length"] ?? "") else { return size }
        return max(size, length)
    }

    /// The bytes of a response's `content` or a request's `postData`.
    private func content(_ json: JSON?) throws(Unsupported) -> [UInt8]? {
        if let file = json?["_file"], let path = file.string {
            do {
                return try readFile(path)
            } catch {
                throw Unsupported(at: file, because: "its body cannot be read (\(error))")
            }
        }
        guard let field = json?["text"], let text = field.string else { return [] }
        if let decoded = HARBody.ofPolly(text, content: json) { return decoded }
        guard Self.isBase64(json) else { return text.bytes }
        return Base64.decode(text)
            ?? reader.reportMismatch(field, "text whose \"encoding\" is base64", expected: "Base64")
    }

    /// A form may be saved as a list of `params` in place of its text.
    private func requestBody(_ postData: JSON?) throws(Unsupported) -> [UInt8]? {
        guard let body = try content(postData) else { return nil }
        let isMultipart = MediaType.essence(postData?["mimeType"]?.string).hasPrefix("multipart/")
        guard body.isEmpty, !isMultipart else { return body }

        let params = postData?["params"]?.items ?? []
        let pairs = params.map { Self.formEncoded($0["name"]) + "=" + Self.formEncoded($0["value"]) }
        return pairs.joined(separator: "&").bytes
    }

    /// Browsers save a form's fields still encoded, and some proxies save them decoded. Keeping `%` and `+` suits both.
    private static func formEncoded(_ json: JSON?) -> String {
        PercentEncoding.encode((json?.string ?? "").utf8) { $0.isUnreserved || "%+".utf8.contains($0) }
    }
}
