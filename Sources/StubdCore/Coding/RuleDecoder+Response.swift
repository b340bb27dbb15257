extension RuleDecoder {
    private static let bodyKeys: [String] = ["json", "body", "base64", "file"]
    private static let responseKeys: [String] =
        ["status", "headers"] + bodyKeys + ["delay", "bandwidth", "failure", "gate"]
    /// libmicrohttpd builds the head in a 32 KiB pool that it shares with the request, and closes if that is full.
    private static let largestHead: Int = 16_384

    package func response(_ json: JSON) -> StubResponse? {
        if json.string != nil { return failureOfResponse(json).map(StubResponse.failure) }
        guard json.members != nil, let fields = reader.fields(json, "a response", keys: Self.responseKeys) else {
            return reader.mismatch(
                json, "a response", expected: "a failure's name, or an object such as {\"status\": 200}")
        }
        var response: StubResponse = StubResponse(
            status: reader.int(fields["status"], "\"status\"", in: 200...999) ?? 200,
            headers: headers(fields["headers"]), body: body(fields))
        response.delay = reader.duration(fields["delay"], "\"delay\"") ?? .zero
        response.bandwidth = fields["bandwidth"].flatMap(bandwidth)
        response.failure = failureOfResponse(fields["failure"])
        response.gate = reader.string(fields["gate"], "\"gate\"")
        if let gate = fields["gate"], response.gate?.isEmpty == true {
            reader.fault(at: gate, "\"gate\" is empty; give it a name")
        }

        if response.body != .empty {
            if let status = fields["status"], !StubResponse.allowsBody(response.status), response.failure == nil {
                reader.warn(at: status, "a \(response.status) has no body, so none is sent; remove it, or use 200")
            }
            if let headers = fields["headers"], let length = response.headers["Content-Length"],
                length != String(response.body.content.count)
            {
                reader.warn(
                    at: headers, "the body's true length replaces Content-Length; for a short body use truncated-body")
            }
        }
        return response
    }

    func checkHeaderName(_ member: JSON.Member) {
        guard !member.key.isHTTPToken else { return }
        reader.fault(atKeyOf: member, "\(member.key.quoted) is not a header name; use letters, digits and \"-\"")
    }

    private func failureOfResponse(_ json: JSON?) -> StubFailure? {
        guard let json, let failure = failure(json) else { return nil }
        guard failure != .noConnection else {
            reader.fault(
                at: json,
                "\"no-connection\" comes before any request, so a response cannot have it; "
                    + "force it on a sandbox, or use \"connection-drop\"")
            return nil
        }
        return failure
    }

    private func bandwidth(_ json: JSON) -> StubBandwidth? {
        json.string.flatMap(StubBandwidth.init(text:))
            ?? reader.mismatch(
                json, "\"bandwidth\"", expected: "a speed such as \"50KB/s\", or \"gprs\", \"edge\", \"3g\" or \"wifi\""
            )
    }

    private func headers(_ json: JSON?) -> StubHeaders {
        var headers: StubHeaders = [:]
        for member in reader.members(json, "\"headers\"") {
            checkHeaderName(member)
            for item in reader.list(member.value) {
                guard let value = reader.scalarText(item, "the header \(member.key.quoted)") else { continue }
                if value.utf8.contains(where: { ($0 < 0x20 && $0 != 0x09) || $0 == 0x7F }) {
                    reader.fault(
                        at: item, "a header cannot hold a line break or control character; use a list to repeat it")
                } else if member.key.equalsIgnoringCase("Transfer-Encoding"), !value.equalsIgnoringCase("chunked") {
                    reader.fault(
                        at: item, "Transfer-Encoding can only be \"chunked\"; use Content-Encoding for \(value.quoted)")
                }
                headers.append(member.key, value)
            }
        }
        if let json, headers.byteCount > Self.largestHead {
            reader.fault(at: json, "the headers take \(headers.byteCount) bytes; shorten them to \(Self.largestHead)")
        }
        return headers
    }

    private func body(_ fields: JSONReader.Fields) -> StubResponse.Body {
        let given: [(key: String, json: JSON)] = Self.bodyKeys.compactMap { key in fields[key].map { (key, $0) } }
        if given.count > 1 {
            reader.fault(at: given[1].json, "a response has one body; keep \(given.map(\.key.quoted).listed("or"))")
        }
        return given.map { body($0.key, $0.json) }.first.flatMap { $0 } ?? .empty
    }

    private func body(_ key: String, _ json: JSON) -> StubResponse.Body? {
        if key == "json" { return .json(json.text) }
        guard let text = json.string else {
            return reader.mismatch(
                json, key.quoted, expected: key == "body" ? "a string (or use \"json\")" : "a string")
        }
        switch key {
        case "body": return .text(text)
        case "base64":
            return Base64.decode(text).map(StubResponse.Body.bytes)
                ?? reader.mismatch(json, "\"base64\"", expected: "Base64, such as \"aGk=\"")
        default:
            do {
                return .file(path: text, content: try loadFixture(text))
            } catch {
                reader.fault(at: json, "\(error)")
                return nil
            }
        }
    }
}
