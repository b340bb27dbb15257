import StubdCore

extension RequestView {
    private static let longestOperationName: Int = 100
    /// A body counts as a form only if its first name has at most this many bytes.
    private static let longestFirstFormName: Int = 256

    /// A small summary of what the request asks for, by which tables and sweeps recognize a repeated request.
    func makeFingerprint(hints: OperationHints) -> RequestFingerprint {
        let jsonBody = body.isEmpty ? nil : try? json.get()
        let isForm = jsonBody == nil && hasFormBody
        let purpose = self.purpose

        // Headers get no fields of their own. Here they are only searched for idempotency keys.
        var collector = FieldCollector(hints: hints, context: context)
        let keyHeaders = request.headers.filter { hints.isIdempotencyKey(name: $0.name) }
        for header in keyHeaders.sorted(by: { $0.name.lowercased() < $1.name.lowercased() }) {
            collector.recordIfIdempotencyKey(header.value.bytes[...], named: header.name)
        }

        for index in 0..<segmentCount {
            collector.addUnnamed(segment(index), at: RequestFingerprint.field(ofSegment: index))
        }
        // The operation needs a field of its own, because AWS and SOAP may name it only in a header.
        if let name = purpose.name {
            collector.addUnnamed(name.bytes[...], at: "operation")
        }
        collector.add(pairs: query.sortedByName, prefix: "?")

        if let jsonBody {
            collector.add(body: jsonBody, at: "$")
        } else if isForm {
            collector.add(pairs: form.sortedByName, prefix: "form:")
        } else if !body.isEmpty {
            addOtherBody(to: &collector)
        }

        return RequestFingerprint(
            fields: collector.fields,
            segmentCount: segmentCount,
            operation: purpose.name?.excerpt(limit: Self.longestOperationName),
            idempotencyKey: collector.idempotencyKey,
            repeatSafety: purpose.repeatSafety,
            isGraphQL: purpose.isGraphQL)
    }

    var purpose: RequestPurpose {
        let jsonBody = body.isEmpty ? nil : try? json.get()
        let isForm = jsonBody == nil && hasFormBody
        return RequestPurpose.detect(in: self, json: jsonBody, parameters: isForm ? query + form : query)
    }

    private var mediaType: String { MediaType.essence(request.headers["Content-Type"]) }

    /// Whether the body is a URL-encoded form.
    ///
    /// curl, urllib and URLSession label any body as a form unless they are told otherwise. So the content type is not
    /// enough, and the body must also start with `name=`.
    private var hasFormBody: Bool {
        guard mediaType == MediaType.form || mediaType.isEmpty else { return false }

        let firstName = body.prefix(Self.longestFirstFormName).prefix { $0.isUnreserved || "%[]+$".utf8.contains($0) }
        return !firstName.isEmpty && body.dropFirst(firstName.count).first == UInt8(ascii: "=")
    }

    /// Adds a body that is neither one JSON value nor a form: multipart, XML, lines of JSON, or else plain bytes.
    private func addOtherBody(to collector: inout FieldCollector) {
        if let parts {
            collector.add(parts: parts)
        } else if body.first(where: { !$0.isBlank }) == UInt8(ascii: "<") {
            collector.add(xml: body)
        } else if let lines = jsonLines {
            for (index, line) in lines.enumerated() {
                collector.add(body: line, at: FieldCollector.location(ofItem: index, in: "$"))
            }
        } else {
            collector.addUnnamed(body[...], at: "body")
        }
    }

    /// The lines of the body, if it starts with an object and each line is JSON.
    private var jsonLines: [JSON]? {
        guard body.first == UInt8(ascii: "{") else { return nil }
        return try? body.split(whereSeparator: \.isLineEnd).map { try context.parseJSON(Array($0)) }
    }
}

extension [PercentEncoding.Pair] {
    /// The sort is stable, so the values of one name keep their order.
    fileprivate var sortedByName: [PercentEncoding.Pair] {
        sorted { $0.name.lexicographicallyPrecedes($1.name) }
    }
}
