import StubdCore

extension OpenAPIFile {
    /// What one Response Object translates to.
    struct Responses {
        /// The response that is served unless the request names an example with `Prefer: example=NAME`.
        let first: StubResponse
        /// A response for each example, if there are several to choose from.
        var named: [(name: String, response: StubResponse)] = []
    }

    /// A value that the document gives, or that was generated from a schema.
    private struct Example {
        var name: String?
        let value: JSON
    }

    /// These describe the body, so they come from the body that is served and not from the document.
    private static let bodyHeaders: [String] = ["Content-Type", "Content-Encoding", "Content-Length"]

    /// Translates one member of an operation's `"responses"`. Nil after an error.
    func responses(_ member: JSON.Member, of operation: OpenAPIOperation) throws(Unsupported) -> Responses? {
        guard let status = Self.status(forKey: member.key), (100...599).contains(status) else {
            reader.reportError(
                atKeyOf: member, "\(member.key.quoted) is not a status; write one such as 200, 4XX or default")
            return nil
        }
        guard status >= 200 else { throw Unsupported("the status \(status)", at: member.value) }
        guard let json = try resolved(member.value) else { return nil }
        // Spending 0 bytes throws if earlier responses have passed `limits.schemaBytes`, so no more are generated.
        try reportingProblems { () throws(Problem) in try document.spend(bytes: 0, at: json) }

        // The label seeds the generated values, so that they stay the same when other operations change.
        let label = "\(operation.method) \(operation.path) \(member.key)"
        let generator = SchemaGenerator(document: document, random: SeededRandom(seed, label: label))
        let headers = try headers(of: json, generator)
        let mediaTypes = mediaTypes(of: json, in: operation)
        let media = mediaTypes.first { MediaType.isJSON($0.key) } ?? mediaTypes.first
        guard StubResponse.allowsBody(status), let media else {
            return Responses(first: .recorded(status: status, headers: headers, body: []))
        }

        let examples = try examples(of: media.value, generator)
        let size = examples.reduce(0) { $0 + $1.value.bytes.count }
        let spent: Void? = try reportingProblems { () throws(Problem) in try document.spend(bytes: size, at: json) }
        guard spent != nil else { return nil }

        func response(with value: JSON?) -> StubResponse {
            let type = Self.contentType(forKey: media.key, value: value)
            return .recorded(
                status: status, headers: headers.filling(from: ["Content-Type": type]),
                body: body(value, type: type, schema: media.value["schema"]))
        }
        guard examples.count > 1 else { return Responses(first: response(with: examples.first?.value)) }
        let named = examples.map { (name: $0.name ?? "", response: response(with: $0.value)) }
        return Responses(first: named[0].response, named: named)
    }

    /// A range such as `4XX` gives its first status, and `default` gives 200.
    private static func status(forKey key: String) -> Int? {
        let key = key.uppercased()
        if key == "DEFAULT" { return 200 }
        if key.hasSuffix("XX") { return Int(String(key.dropLast(2)) + "00") }
        return Int(key)
    }

    private func headers(of response: JSON, _ generator: SchemaGenerator) throws(Unsupported) -> StubHeaders {
        var headers: StubHeaders = [:]
        for member in reader.members(response["headers"], "\"headers\"") {
            guard !Self.bodyHeaders.contains(where: member.key.equalsIgnoringCase), member.key.isHTTPToken else {
                continue
            }
            guard let header = try resolved(member.value) else { continue }
            guard let value = try examples(of: header, generator).first?.value, !value.isNull else { continue }

            let text = value.itemsOrSelf.map(\.stringOrText).joined(separator: ",")
            // A response that takes its status from `Prefer` is a template, so a `{{…}}` in a header would be run.
            guard !text.holdsTemplateTag else { continue }
            headers[member.key] = text.utf8.filter(\.fitsInHeader).lossyText
        }
        return headers
    }

    // MARK: Examples

    /// The examples of a media type or a header, or else one value that fits its schema.
    private func examples(of json: JSON, _ generator: SchemaGenerator) throws(Unsupported) -> [Example] {
        if let single = Self.singleExample(of: json) {
            guard let value = try exampleValue(single) else { return [] }
            return [Example(value: value)]
        }

        let named = try namedExamples(of: json)
        guard named.isEmpty, let schema = json["schema"] else { return named }

        let generated = try reportingProblems { () throws(Problem) in try generator.value(for: schema) }
        guard let generated else { return [] }
        if !generated.fits {
            reader.reportWarning(
                at: schema, "no value was found that fits all of this schema, so the nearest is served; add an example")
        }
        return [Example(value: generated.value)]
    }

    /// `"example"`, or else the first of `"examples"` where that is a list in place of an object.
    private static func singleExample(of json: JSON) -> JSON? {
        if let example = json["example"] { return example }
        guard let first = json["examples"]?.items?.first else { return nil }
        return first["value"] ?? first
    }

    private func namedExamples(of json: JSON) throws(Unsupported) -> [Example] {
        var examples: [Example] = []
        for member in json["examples"]?.members ?? [] {
            guard let example = try resolved(member.value) else { continue }
            guard let written = example["value"] else {
                reader.reportWarning(
                    at: example, "this example has no \"value\", so it is not used; \"externalValue\" is not fetched")
                continue
            }
            if let value = try exampleValue(written) { examples.append(Example(name: member.key, value: value)) }
        }
        return examples
    }

    private func exampleValue(_ json: JSON) throws(Unsupported) -> JSON? {
        try reportingProblems { () throws(Problem) in try document.example(json) }
    }

    // MARK: Bodies

    /// Chooses a real type where the document gives a range such as `*/*`.
    private static func contentType(forKey key: String, value: JSON?) -> String {
        guard key.contains("*") else { return key }
        if key.hasPrefix("image/") { return "image/png" }
        return value?.string == nil ? MediaType.json : MediaType.text
    }

    private func body(_ value: JSON?, type: String, schema: JSON?) -> [UInt8] {
        guard let value else { return MediaType.isJSON(type) ? "{}".bytes : [] }
        if MediaType.isJSON(type) { return jsonBody(value, schema: schema) }
        if let text = value.string { return text.bytes }

        let essence = MediaType.essence(type)
        if essence.hasSuffix("xml") {
            return SchemaXML(document: document).text(of: value, schema: schema, name: nil).bytes
        }
        if essence == MediaType.events { return StubResponse.events([StubEvent(data: value.text)]).body.content }
        if essence == MediaType.form { return Self.formBody(value) }
        return value.bytes
    }

    /// Examples are often pasted in as a string that holds the JSON. Unless the schema asks for a string, a string
    /// that holds an object or a list with something in it is served as that JSON.
    private func jsonBody(_ value: JSON, schema: JSON?) -> [UInt8] {
        let resolvedSchema = schema.flatMap { try? document.resolved($0) }
        guard resolvedSchema?["type"]?.string != "string", let text = value.string,
            let pasted = try? JSON.parse(text.bytes), !pasted.children.isEmpty
        else { return value.bytes }
        return pasted.bytes
    }

    private static func formBody(_ value: JSON) -> [UInt8] {
        func encoded(_ text: String) -> String { PercentEncoding.encode(text.utf8, keeping: \.isUnreserved) }
        let pairs = (value.members ?? []).map { encoded($0.key) + "=" + encoded($0.value.stringOrText) }
        return pairs.joined(separator: "&").bytes
    }
}
