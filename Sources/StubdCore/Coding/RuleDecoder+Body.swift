extension RuleDecoder {
    /// The keys that give a response its body. A response may have only one of them.
    static let bodyKeys: [String] = [
        "json", "body", "base64", "file", "message", "pieces", "events", "webSocket", "grpc",
    ]

    private static let pieceBodyKeys: [String] = ["body", "json", "base64"]
    private static let eventKeys: [String] = ["data", "event", "id", "retry", "delay"]

    /// A response that has only its body so far. With the key `message`, it also has the saved status and headers.
    func responseWithBody(_ fields: JSONReader.Fields, isTemplate: Bool) -> StubResponse {
        let given = entries(of: fields, for: Self.bodyKeys)
        if given.count > 1 {
            reader.reportError(
                at: given[1].value, "a response has one body; keep \(given.map(\.key.quoted).listed("or"))")
        }

        let interval = reader.duration(fields["interval"], "\"interval\"") ?? .zero
        if let json = fields["interval"], entries(of: fields, for: ["pieces", "events", "grpc"]).isEmpty {
            reader.reportError(
                at: json, "\"interval\" is the time between \"pieces\" or \"events\"; add those, or remove it")
        }

        // Only the first body is used, but all are read so that their mistakes are reported too.
        let responses: [StubResponse?] = given.map { key, json in
            switch key {
            case "message": savedResponse(json)
            case "pieces": .pieces(nonEmptyList(json, key).compactMap(piece), interval: interval)
            case "events": .events(nonEmptyList(json, key).compactMap(event), interval: interval)
            case "webSocket": webSocket(json).map { StubResponse(body: .webSocket($0)) }
            case "grpc": grpc(json, interval: interval).map { StubResponse(body: .grpc($0)) }
            default: body(json, key: key, isTemplate: isTemplate).map { StubResponse(body: $0) }
            }
        }
        guard let first = responses.first, let response = first else { return StubResponse() }
        return response
    }

    func base64(_ json: JSON) -> [UInt8]? {
        if let text = json.string, let bytes = Base64.decode(text) { return bytes }
        return reader.reportMismatch(json, "\"base64\"", expected: "Base64, such as \"aGk=\"")
    }

    /// Those of `keys` that the object has, each with its value, in the order of `keys`.
    private func entries(of fields: JSONReader.Fields, for keys: [String]) -> [(key: String, value: JSON)] {
        keys.compactMap { key in
            guard let value = fields[key] else { return nil }
            return (key, value)
        }
    }

    /// Reads the value of `json`, `body`, `base64`, `file` or `message`.
    /// - Parameter needsContent: Whether a file is read into memory even if it is large.
    func body(_ json: JSON, key: String, isTemplate: Bool = false, needsContent: Bool = false) -> StubResponse.Body? {
        if key == "json" { return .json(utf8: json.text.bytes) }
        guard let text = json.string else {
            let expected = key == "body" ? "a string (or use \"json\")" : "a string"
            return reader.reportMismatch(json, key.quoted, expected: expected)
        }
        if key == "body" { return .text(utf8: text.bytes) }
        if key == "base64" { return base64(json).map(StubResponse.Body.bytes) }

        // The other keys hold the path of a fixture.
        do {
            if isTemplate, text.holdsTemplateTag {
                return .files(path: text, contents: try fixtures.loadAll(text))
            }
            return try fixtures.loadOne(text, needsContent || isTemplate)
        } catch {
            reader.reportError(at: json, "\(error)")
            return nil
        }
    }

    /// Reads the value of `message`, which is the path of a response that `curl -is` wrote.
    private func savedResponse(_ json: JSON) -> StubResponse? {
        guard case .file(let path, let content) = body(json, key: "message", needsContent: true) else { return nil }

        let saved: SavedResponse
        do {
            saved = try SavedResponse(content)
        } catch {
            reader.reportError(at: json, "cannot read the saved response \(path.quoted): \(error)")
            return nil
        }

        if !saved.hasHead {
            reader.reportWarning(
                at: json,
                "\(path.quoted) starts with no status line, so all of it is served as the body; "
                    + "save it with `curl -is`, or use \"file\"")
        }
        for (name, value) in saved.response.headers {
            report(RuleChecks.finding(inHeader: name, value: value), at: json)
        }
        return saved.response
    }

    private func piece(_ json: JSON) -> StubPiece? {
        if let text = json.string { return .text(text) }
        let keys = Self.pieceBodyKeys + ["delay"]
        guard let fields = reader.fields(json, "a piece that is not a string", keys: keys) else { return nil }

        let contents = entries(of: fields, for: Self.pieceBodyKeys).map { key, value in
            body(value, key: key)?.content ?? []
        }
        if contents.count != 1 {
            reader.reportError(at: json, "a piece has just one of \(Self.pieceBodyKeys.map(\.quoted).listed("or"))")
        }
        return StubPiece(content: contents.first ?? [], delay: reader.duration(fields["delay"], "\"delay\""))
    }

    private func event(_ json: JSON) -> StubEvent? {
        if let text = json.string { return StubEvent(data: text) }
        guard let fields = reader.fields(json, "an event that is not a string", keys: Self.eventKeys) else {
            return nil
        }

        // Data that is not a string is sent as its JSON text.
        let data = fields["data"].map { $0.string ?? $0.text }
        return StubEvent(
            data: data,
            name: singleLine(fields["event"], key: "event"),
            id: singleLine(fields["id"], key: "id"),
            retry: reader.duration(fields["retry"], "\"retry\""),
            after: reader.duration(fields["delay"], "\"delay\""))
    }

    private func singleLine(_ json: JSON?, key: String) -> String? {
        guard let json, let text = reader.scalarText(json, key.quoted) else { return nil }
        if text.utf8.contains(where: \.isLineEnd) {
            return reader.reportMismatch(json, key.quoted, expected: "one line")
        }
        return text
    }
}
