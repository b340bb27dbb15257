import StubdCore

extension WireMockFile {
    private typealias Escaping = StubResponse.Templating.Escaping

    private static let responseKeys: [String] = [
        "status", "statusMessage", "headers", "body", "jsonBody", "base64Body", "bodyFileName", "fault",
        "fixedDelayMilliseconds", "delayDistribution", "chunkedDribbleDelay", "transformers", "transformerParameters",
        "proxyBaseUrl", "proxyUrlPrefixToRemove", "additionalProxyRequestHeaders", "removeProxyRequestHeaders",
        "fromConfiguredStub",
    ]
    /// See https://wiremock.org/docs/simulating-faults/.
    private static let failureByFault: [String: StubFailure] = [
        "CONNECTION_RESET_BY_PEER": .connectionDrop,
        "EMPTY_RESPONSE": .emptyReply,
        "MALFORMED_RESPONSE_CHUNK": .badChunk,
        "RANDOM_DATA_THEN_CLOSE": .garbage,
    ]

    /// Translates a mapping's `"response"`.
    /// - Parameter mayAnswerHEAD: Whether to keep a `Content-Length` that has no body, as a response to HEAD needs.
    func response(_ json: JSON?, mayAnswerHEAD: Bool) throws(Unsupported) -> StubResponse {
        let fields = fields(json, "\"response\"", keys: Self.responseKeys)
        try rejectUnsupported(["proxyBaseUrl"], in: fields)
        let status = try status(fields["status"])
        if let message = fields["statusMessage"] {
            reader.reportWarning(at: message, "\"statusMessage\" is not sent; the status line has the usual words")
        }

        let isTemplate = asksForTemplate(fields["transformers"]) || usesGlobalTemplating
        let content: StubResponse.Body
        do {
            content = try body(fields, isTemplate: isTemplate)
        } catch {
            reader.reportWarning(
                at: fields["bodyFileName"] ?? .null, "\(error); until then the answer is a 500, as in WireMock")
            return .text("the body file \(fields["bodyFileName"]?.text ?? "") could not be read\n", status: 500)
        }

        var response = StubResponse.recorded(
            status: status, headers: headers(fields["headers"]), body: [],
            keepsLength: mayAnswerHEAD && content == .empty)
        if StubResponse.allowsBody(status) { response.body = content }
        // WireMock sends a Content-Type only if the mapping has one.
        response.omitsContentType = response.body != .empty && response.headers["Content-Type"] == nil

        if isTemplate { enableTemplating(of: &response, parameters: fields["transformerParameters"]) }
        // WireMock ignores `Range`. This is only written for a response in which a rule would heed that.
        response.servesRanges = status != 200 || response.body == .empty || response.templating != nil
        readTiming(fields, into: &response)
        if let fault = fields["fault"] { response.failure = failure(fault) }
        return response
    }

    /// A status that is missing, zero or negative means 200.
    private func status(_ json: JSON?) throws(Unsupported) -> Int {
        guard let status = int(json, "\"status\""), status > 0 else { return 200 }
        guard (200...999).contains(status) else { throw Unsupported("the status \(status)", at: json ?? .null) }
        return status
    }

    private func failure(_ fault: JSON) -> StubFailure? {
        if let name = fault.string, let failure = Self.failureByFault[name.uppercased()] { return failure }
        return reader.reportMismatch(fault, "\"fault\"", expected: Self.failureByFault.keys.sorted().listed("or"))
    }

    private func headers(_ json: JSON?) -> StubHeaders {
        // An empty list is accepted in place of an empty object.
        if json?.items?.isEmpty == true { return [:] }

        var headers: StubHeaders = [:]
        for member in reader.members(json, "\"headers\"") {
            for item in reader.list(member.value) where !item.isNull {
                if let value = text(item, "the header \(member.key.quoted)") { headers.append(member.key, value) }
            }
        }
        return headers
    }

    /// Throws if the body is in a file that cannot be read.
    private func body(_ fields: JSONReader.Fields, isTemplate: Bool) throws(StubError) -> StubResponse.Body {
        if let json = fields["body"] { return .text(utf8: text(json, "\"body\"")?.bytes ?? []) }
        if let json = fields["jsonBody"] {
            // WireMock serializes the JSON before it reads the template's tags, so a tag includes the backslashes of
            // JSON escapes. stubd reads tags that way only in a text body.
            let hasTagsAndEscapes = isTemplate && json.text.holdsTemplateTag && json.text.contains("\\")
            return hasTagsAndEscapes ? .text(utf8: json.text.bytes) : .json(utf8: json.text.bytes)
        }
        if let json = fields["base64Body"] {
            if let bytes = json.string.flatMap(Base64.decode) { return .bytes(bytes) }
            return reader.reportMismatch(json, "\"base64Body\"", expected: "Base64") ?? .empty
        }

        guard let path = text(fields["bodyFileName"], "\"bodyFileName\"") else { return .empty }
        if isTemplate, path.holdsTemplateTag {
            return .files(
                path: path, contents: try loader.fixtures(fitting: path, from: bodyFolder, inside: bodyFolder))
        }
        return try loader.body(path, from: bodyFolder, inside: bodyFolder, needsContent: isTemplate)
    }

    // MARK: Templates

    /// Whether `response-template` is among the transformers. Any other gets a warning.
    private func asksForTemplate(_ transformers: JSON?) -> Bool {
        let names = items(transformers, "\"transformers\"")
        for other in names where other.string != "response-template" {
            reader.reportWarning(
                at: other, "the transformer \(other.summary) is not run, as in a WireMock that lacks its Java extension"
            )
        }
        return names.contains { $0.string == "response-template" }
    }

    /// Makes the response a template, unless it has no tag. See https://wiremock.org/docs/response-templating/.
    private func enableTemplating(of response: inout StubResponse, parameters: JSON?) {
        var templating = StubResponse.Templating()
        switch response.body {
        case .file, .files: templating.fillsBody = !isTrue(parameters?["disableBodyFileTemplating"])
        default: break
        }
        guard Self.hasTags(response, searchingBody: templating.fillsBody) else { return }

        // WireMock 3 escapes nothing. stubd still escapes inside a JSON string, where an unescaped value could only
        // break the JSON or change its meaning.
        let isInlineJSON = if case .json = response.body { true } else { false }
        let isJSON = isInlineJSON || MediaType.isJSON(response.headers["Content-Type"])
        templating.escaping = isJSON ? Escaping.jsonStrings : Escaping.none
        templating.parameters = parameters?.text
        response.templating = templating
    }

    private static func hasTags(_ response: StubResponse, searchingBody: Bool) -> Bool {
        if response.headers.contains(where: \.value.holdsTemplateTag) { return true }
        // This kind of body has a tag in its path.
        if case .files = response.body { return true }
        return searchingBody && response.body.content.firstRange(of: "{{".utf8) != nil
    }

    // MARK: Delays

    private func readTiming(_ fields: JSONReader.Fields, into response: inout StubResponse) {
        response.delay = milliseconds("fixedDelayMilliseconds", in: fields) ?? .zero
        if let json = fields["chunkedDribbleDelay"] { response.dribble = dribble(json) }
        if let json = fields["delayDistribution"] { readDelayDistribution(json, into: &response) }
    }

    private func dribble(_ json: JSON) -> StubResponse.Dribble {
        let fields = fields(json, "\"chunkedDribbleDelay\"", keys: ["numberOfChunks", "totalDuration"])
        let allowed = StubResponse.Dribble.pieceCounts
        let pieces = int(fields["numberOfChunks"], "\"numberOfChunks\"") ?? 1
        return StubResponse.Dribble(
            pieces: min(max(pieces, allowed.lowerBound), allowed.upperBound),
            time: milliseconds("totalDuration", in: fields) ?? .zero)
    }

    private func readDelayDistribution(_ json: JSON, into response: inout StubResponse) {
        let keys = ["type", "lower", "upper", "median", "sigma", "maxValue", "milliseconds"]
        let fields = fields(json, "\"delayDistribution\"", keys: keys)
        switch fields["type"]?.string {
        case "uniform":
            response.randomDelay = .uniform(
                min: milliseconds("lower", in: fields) ?? .zero, max: milliseconds("upper", in: fields) ?? .zero)
        case "lognormal":
            response.randomDelay = .logNormal(
                median: milliseconds("median", in: fields) ?? .zero,
                sigma: text(fields["sigma"], "\"sigma\"").flatMap(Double.init) ?? 0,
                max: milliseconds("maxValue", in: fields))
        case "fixed": response.delay += milliseconds("milliseconds", in: fields) ?? .zero
        default: reader.reportError(at: json, "a delay's \"type\" must be \"uniform\", \"lognormal\" or \"fixed\"")
        }
    }

    /// A negative time counts as zero.
    private func milliseconds(_ key: String, in fields: JSONReader.Fields) -> Duration? {
        guard let count = int(fields[key], key.quoted) else { return nil }
        return .milliseconds(max(0, count))
    }
}
