extension StubJournalEntry {
    /// The entry as the admin API gives it. A body that is not UTF-8 is under `base64`.
    package var json: JSON {
        let bodyText = body.exactText
        return .object([
            "number": .int(number),
            "time": .string(time.text),
            "connection": .int(connection),
            "method": .string(method),
            "scheme": .string(request.scheme),
            "tls": .bool(request.isEncrypted),
            "http2": .trueOrOmitted(isHTTP2),
            "upstream": upstream.map(JSON.string),
            "host": .string(host),
            "port": .int(request.port),
            "target": .string(target),
            "headers": headers.json,
            "body": bodyText.map(JSON.string),
            "base64": bodyText == nil ? .string(Base64.encode(body)) : nil,
            "bodySize": .int(bodySize),
            "status": status.map(JSON.int) ?? .null,
            "failure": .stringOrNull(failure?.name),
            "forced": .bool(isForced),
            "rule": .stringOrNull(rule),
            "miss": .bool(miss != nil),
            "gate": gate.map(JSON.string),
            "clientLeft": .bool(clientLeft),
            "webSocket": webSocket?.json,
            "grpcStatus": grpcStatus.map { .string($0.description) },
            "reason": miss.map { .string($0.reason) },
            "nearest": miss?.nearestJSON,
            "trial": trialFacts?.json,
            "ruleAnswer": ruleAnswer?.json,
        ])
    }

    package init?(json: JSON) {
        guard let request = Self.request(in: json),
            let number = json["number"]?.int,
            let connection = json["connection"]?.int,
            let bodySize = json["bodySize"]?.int
        else { return nil }

        self.init(request: request, connection: connection)
        self.number = number
        self.bodySize = bodySize
        time = json["time"]?.string.flatMap(Duration.init(text:)) ?? .zero
        status = json["status"]?.int
        extras.failure = json["failure"]?.string.map { StubFailure($0) }
        isForced = json["forced"]?.bool ?? false
        extras.upstream = json["upstream"]?.string
        rule = json["rule"]?.string
        extras.gate = json["gate"]?.string
        clientLeft = json["clientLeft"]?.bool ?? false
        extras.webSocket = json["webSocket"].map(StubSocketLog.init(json:))
        extras.grpcStatus = json["grpcStatus"]?.string.flatMap(StubGRPCStatus.init(name:))
        extras.miss = json["reason"]?.string.map { StubMiss(reason: $0, nearestJSON: json["nearest"]) }
        trialFacts = json["trial"].map(TrialFacts.init(json:))
        ruleAnswer = json["ruleAnswer"].map(RuleAnswer.init(json:))
    }

    private static func request(in json: JSON) -> HTTPRequest? {
        guard let method = json["method"]?.string,
            let target = json["target"]?.string,
            let host = json["host"]?.string,
            let scheme = json["scheme"]?.string,
            let port = json["port"]?.int,
            let body = requestBody(in: json)
        else { return nil }

        var request = HTTPRequest(
            method: method,
            target: target,
            headers: StubHeaders(json: json["headers"]),
            body: body,
            address: HTTPRequest.Address(host: host, port: port))
        request.scheme = scheme
        request.isEncrypted = json["tls"]?.bool ?? false
        request.isHTTP2 = json["http2"]?.bool ?? false
        return request
    }

    private static func requestBody(in json: JSON) -> [UInt8]? {
        if let text = json["body"]?.string { return text.bytes }
        return json["base64"]?.string.flatMap(Base64.decode)
    }
}

extension StubJournalEntry.RuleAnswer {
    fileprivate var json: JSON {
        .object([
            "contentType": contentType.map(JSON.string),
            "size": .int(size),
            "delay": .string(delay.text),
            "base64": body.map { .string(Base64.encode($0)) },
        ])
    }

    fileprivate convenience init(json: JSON) {
        self.init(
            contentType: json["contentType"]?.string,
            size: json["size"]?.int ?? 0,
            delay: json["delay"]?.string.flatMap(Duration.init(text:)) ?? .zero,
            body: json["base64"]?.string.flatMap(Base64.decode))
    }
}
