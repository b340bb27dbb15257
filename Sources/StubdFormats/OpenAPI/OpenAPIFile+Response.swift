import StubdCore

extension OpenAPIFile {
    /// What one media type of a Response Object translates to.
    struct Responses {
        /// Empty if there is no body.
        var type: String = ""
        /// The response that is served unless the request names an example with `Prefer: example=NAME`.
        let first: StubResponse
        /// A response for each example, if there are several to choose from.
        var named: [(name: String, response: StubResponse)] = []
    }

    /// A value that the document gives, or that was generated from a schema.
    private struct Example {
        var name: String?
        let value: JSON
        /// The bytes of the file that `externalValue` names, which are served as they are.
        var bytes: [UInt8]?
    }

    /// The values that have been generated for one response, by the text of their schemas. Its types mostly share one.
    private typealias GeneratedValues = [String: JSON]

    /// These describe the body, so they come from the body that is served and not from the document.
    private static let bodyHeaders: [String] = ["Content-Type", "Content-Encoding", "Content-Length"]

    /// Translates one member of an operation's `"responses"`, with its usual media type first. Nil after an error.
    func responses(_ member: JSON.Member, of operation: OpenAPIOperation) throws(Unsupported) -> [Responses]? {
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
        let mediaTypes = try mediaTypes(of: json, in: operation)
        let usualType = mediaTypes.first { MediaType.isJSON($0.key) } ?? mediaTypes.first
        guard StubResponse.allowsBody(status), let usualType else {
            return [Responses(first: .recorded(status: status, headers: headers, body: []))]
        }

        var generated = GeneratedValues()
        var all: [Responses] = []
        for media in [usualType] + mediaTypes.filter({ $0.key != usualType.key && Self.canBeChosen($0) }) {
            let examples = try examples(of: media.value, generator, generated: &generated)
            guard let responses = try responses(with: examples, of: media, status: status, headers: headers) else {
                return nil
            }
            all.append(responses)
        }
        return all
    }

    /// A range cannot be asked for. A type such as Protobuf needs an example, since stubd cannot write a value in it.
    private static func canBeChosen(_ media: JSON.Member) -> Bool {
        let essence = MediaType.essence(media.key)
        guard !essence.contains("*") else { return false }

        let isWritable =
            essence.hasPrefix("text/") || ["json", "xml", "yaml", "urlencoded"].contains(where: essence.hasSuffix)
        let isFile = ["string", "file"].contains(media.value["schema"]?["type"]?.string)
        return isWritable || isFile || media.value["example"] != nil || media.value["examples"] != nil
    }

    private func responses(with examples: [Example], of media: JSON.Member, status: Int, headers: StubHeaders)
        throws(Unsupported) -> Responses?
    {
        func response(with example: Example?) -> StubResponse {
            let type = Self.contentType(forKey: media.key, value: example?.value)
            return .recorded(
                status: status, headers: headers.filling(from: ["Content-Type": type]),
                body: example?.bytes ?? body(example?.value, type: type, schema: media.value["schema"]))
        }

        var named: [(name: String, response: StubResponse)] = []
        for example in examples {
            let response = response(with: example)
            let spent: Void? = try reportingProblems { () throws(Problem) in
                try document.spend(bytes: response.body.size, at: media.value)
            }
            guard spent != nil else { return nil }
            named.append((example.name ?? "", response))
        }
        return Responses(
            type: media.key, first: named.first?.response ?? response(with: nil), named: named.count > 1 ? named : [])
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
        for member in try resolvedMembers(response["headers"], "\"headers\"") {
            guard !Self.bodyHeaders.contains(where: member.key.equalsIgnoringCase), member.key.isHTTPToken else {
                continue
            }
            // In Swagger 2 a header is its own schema.
            let header: JSON = document.isSwagger ? .object(["schema": member.value]) : member.value
            var generated = GeneratedValues()
            guard let value = try examples(of: header, generator, generated: &generated).first?.value, !value.isNull
            else { continue }

            let text = value.itemsOrSelf.map(\.stringOrText).joined(separator: ",")
            // A response that takes its status from `Prefer` is a template, so a `{{…}}` in a header would be run.
            guard !text.holdsTemplateTag else { continue }
            headers[member.key] = text.utf8.filter(\.fitsInHeader).lossyText
        }
        return headers
    }

    // MARK: Examples

    /// The examples of a media type or a header, or else one value that fits its schema.
    private func examples(of json: JSON, _ generator: SchemaGenerator, generated: inout GeneratedValues)
        throws(Unsupported) -> [Example]
    {
        if let single = Self.singleExample(of: json) {
            guard let value = try exampleValue(single, schema: json["schema"]) else { return [] }
            return [Example(value: value)]
        }

        let named = try namedExamples(of: json)
        guard named.isEmpty, let schema = json["schema"] else { return named }

        if let value = generated[schema.text] { return [Example(value: value)] }

        guard let (value, fits) = try reportingProblems({ () throws(Problem) in try generator.value(for: schema) })
        else { return [] }
        if !fits {
            reader.reportWarning(
                at: schema, "no value was found that fits all of this schema, so the nearest is served; add an example")
        }
        generated[schema.text] = value
        return [Example(value: value)]
    }

    /// `"example"`, or else the first of `"examples"` where that is a list in place of an object.
    private static func singleExample(of json: JSON) -> JSON? {
        if let example = json["example"] { return example }
        guard let first = json["examples"]?.items?.first else { return nil }
        return first["value"] ?? first
    }

    private func namedExamples(of json: JSON) throws(Unsupported) -> [Example] {
        var examples: [Example] = []
        let written = json["examples"].flatMap { $0.members == nil ? nil : $0 }
        for member in try resolvedMembers(written, "\"examples\"") {
            if let given = member.value["value"] {
                guard let value = try exampleValue(given, schema: json["schema"]) else { continue }
                examples.append(Example(name: member.key, value: value))
            } else if let bytes = externalValue(of: member.value) {
                examples.append(Example(name: member.key, value: .string(bytes.lossyText), bytes: bytes))
            }
        }
        return examples
    }

    /// Warns and returns nil if the example has no file that can be read.
    private func externalValue(of example: JSON) -> [UInt8]? {
        guard let field = example["externalValue"], let path = field.string else {
            reader.reportWarning(at: example, "this example has no \"value\", so it is not used")
            return nil
        }
        do throws(Problem) {
            return try document.files.content(of: document.files.file(named: path, at: field), namedAt: field)
        } catch {
            reader.reportWarning(at: field, "\(error.message), so this \"externalValue\" is not used")
            return nil
        }
    }

    private func exampleValue(_ json: JSON, schema: JSON?) throws(Unsupported) -> JSON? {
        guard let value = try reportingProblems({ () throws(Problem) in try document.example(json) }) else {
            return nil
        }

        // An example is served even if its schema is broken.
        guard let schema, let set = try? SchemaSet([schema], from: document) else { return value }
        return (try? document.fitted(value, to: set, dropsWriteOnly: false)) ?? value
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
