extension StubResponse {
    /// The response as a rule file writes it. Keys that have their default value are left out.
    package func encoded() throws(StubError) -> JSON {
        var headers = headers
        // This has at most one entry, since each kind of body has its own key.
        var bodyByKey: [String: JSON] = [:]

        switch body {
        case .empty:
            break
        case .unavailable(let problem):
            throw StubError(.invalidInput, problem)
        case .text(let content):
            bodyByKey["body"] = .string(content.lossyText)
        case .bytes(let bytes):
            // Bytes are written as Base64 even if they are text, because a template never fills in a Base64 body.
            bodyByKey["base64"] = .string(Base64.encode(bytes))
        case .file(let path, _), .files(let path, _), .largeFile(let path, _, _):
            bodyByKey["file"] = .string(path)
        case .pieces(let pieces, _):
            bodyByKey["pieces"] = .array(pieces.map(\.json))
        case .events(let events, _):
            bodyByKey["events"] = .array(events.map(\.json))
        case .webSocket(let socket):
            bodyByKey["webSocket"] = try socket.encoded(isTemplate: templating != nil)
        case .grpc(let call):
            bodyByKey["grpc"] = call.json
        case .json(let content):
            let text = content.lossyText
            if let value = try JSON.inline(text, isTemplate: templating != nil) {
                bodyByKey["json"] = value
            } else {
                // A `body` is served as `text/plain` by default, so the JSON `Content-Type` is written out.
                bodyByKey["body"] = .string(text)
                headers = completedHeaders
            }
        }

        return .object([
            "status": status == 200 ? nil : .int(status),
            "headers": encode(headers),
            "json": bodyByKey["json"],
            "body": bodyByKey["body"],
            "base64": bodyByKey["base64"],
            "file": bodyByKey["file"],
            "pieces": bodyByKey["pieces"],
            "events": bodyByKey["events"],
            "webSocket": bodyByKey["webSocket"],
            "grpc": bodyByKey["grpc"],
            "trailers": trailers.isEmpty ? nil : trailers.json,
            "interval": body.stream?.interval.jsonUnlessZero,
            "template": try templating?.encoded(),
            "delay": delay.jsonUnlessZero,
            "randomDelay": randomDelay?.json,
            "bandwidth": bandwidth.map { .string($0.text) },
            "dribble": dribble?.json,
            "failure": failure.map { .string($0.name) },
            "ranges": servesRanges ? nil : .bool(false),
            "gate": gate.map(JSON.string),
        ])
    }

    /// The headers as an object, or nil if there are none. A null `Content-Type` says that none is to be added.
    private func encode(_ headers: StubHeaders) -> JSON? {
        var members = headers.json.members ?? []
        if omitsContentType, headers["Content-Type"] == nil {
            members.append(JSON.Member("Content-Type", .null))
        }
        return .objectUnlessEmpty(members)
    }
}

extension JSON {
    /// A JSON body as a value, or nil if writing it that way would change its bytes.
    ///
    /// As a value, `[1, 2]` would be served as `[1,2]`, but the body must reach the client as it was given.
    static func inline(_ text: String, isTemplate: Bool) throws(StubError) -> JSON? {
        let value: JSON
        do {
            value = try JSON.parseInRule(text)
        } catch {
            // A template need not be JSON until it is filled in.
            if isTemplate { return nil }
            throw error
        }
        return value.bytes == text.bytes ? value : nil
    }
}

extension StubResponse.Templating {
    fileprivate func encoded() throws(StubError) -> JSON {
        let hasDefaultOptions = self == Self()
        if hasDefaultOptions { return .bool(true) }

        return .object([
            "escape": escaping.map { .string($0.rawValue) },
            "body": fillsBody ? nil : .bool(false),
            "parameters": try parameters.map(JSON.parseInRule),
            "status": status.map(JSON.string),
        ])
    }
}

extension StubResponse.RandomDelay {
    fileprivate var json: JSON {
        switch self {
        case .uniform(let min, let max):
            return .object(["min": min.json, "max": max.json])
        case .logNormal(let median, let sigma, let max):
            // JSON has no number for infinity or NaN. As a string, it reaches the decoder, which reports it.
            let sigmaJSON = sigma.isFinite ? JSON(.number("\(sigma)")) : JSON.string("\(sigma)")
            return .object(["median": median.json, "sigma": sigmaJSON, "max": max?.json])
        }
    }
}

extension StubResponse.Dribble {
    fileprivate var json: JSON { .object(["pieces": .int(pieces), "over": time.json]) }
}

extension StubPiece {
    fileprivate var json: JSON {
        guard let text = content.exactText else {
            return .object(["base64": .string(Base64.encode(content)), "delay": delay?.json])
        }
        guard let delay else { return .string(text) }
        return .object(["body": .string(text), "delay": delay.json])
    }
}

extension StubEvent {
    fileprivate var json: JSON {
        // An event that has nothing but data is written as a string.
        if let data, self == StubEvent(data: data) { return .string(data) }

        return .object([
            "event": name.map(JSON.string),
            "id": id.map(JSON.string),
            "data": data.map(JSON.string),
            "retry": retry?.json,
            "delay": delay?.json,
        ])
    }
}

extension Duration {
    fileprivate var json: JSON { .string(text) }
    var jsonUnlessZero: JSON? { self == .zero ? nil : json }
}
