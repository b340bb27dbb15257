import StubdCore

/// Collects the fields of a request's fingerprint.
///
/// Tables and sweeps compare fingerprints to tell whether one request repeats another. A field maps a location in the
/// request, such as `?page` or `$.items[0].id`, to the value at that location. A fingerprint has a limited size, so in
/// a large request several values share one field.
///
/// Some values get no field: idempotency keys, which are kept separately, the ids of JSON-RPC calls, and the values
/// that the config declares volatile because they change from run to run.
struct FieldCollector {
    /// This many items of a list get fields of their own. The later items share fields, such as `$.items[*].id`.
    private static let maxSeparateItems: Int = 16
    /// Past this many fields, a value shares a field with all further values of its name, wherever they stand.
    private static let maxSeparateFields: Int = 512
    /// Past this many fields, all further values share one.
    private static let maxFields: Int = 1024
    /// A text of more bytes than this is replaced by a digest.
    private static let maxTextLength: Int = 128
    /// Starts the location of a field that is shared because there are too many fields.
    private static let overflowPrefix: String = "…"

    private(set) var fields: [String: String] = [:]
    /// The request's idempotency key. If it has several, they are combined.
    private(set) var idempotencyKey: String?
    private let hints: OperationHints
    private let context: WorkContext
    /// Caches whether a name is that of an idempotency key, since the items of a long list repeat the same few names.
    private var isKeyByName: [String: Bool] = [:]

    init(hints: OperationHints, context: WorkContext) {
        self.hints = hints
        self.context = context
    }

    /// The bytes as text, or their length and a digest if they are long or are not UTF-8.
    static func shortened(_ bytes: ArraySlice<UInt8>) -> String {
        if bytes.count <= maxTextLength, let text = bytes.exactText { return text }

        let digest = String(UInt(bitPattern: bytes.digest), radix: 36)
        return "#\(bytes.count):\(digest)"
    }

    /// The location of an item of a list, or of an XML element among those of its name.
    static func location(ofItem index: Int, in list: String) -> String {
        index < maxSeparateItems ? "\(list)[\(index)]" : "\(list)[*]"
    }

    /// Adds a value that has no name, and so can be neither an idempotency key nor declared volatile.
    mutating func addUnnamed(_ value: ArraySlice<UInt8>, at location: String) {
        store(Self.shortened(value), named: "", at: location)
    }

    /// Adds a named value. If the value is JSON, as in GraphQL's `?variables={"id":1}`, its parts are added instead.
    mutating func add(_ value: ArraySlice<UInt8>, named name: String, at location: String) {
        // This check comes first, so that an idempotency key is recorded even if the config also declares it volatile.
        if recordIfIdempotencyKey(value, named: name) { return }
        if hints.isVolatile(name: name) { return }

        if let json = parseObjectOrArray(value) {
            addJSON(json, named: name, at: location, skipping: hints.volatileOffsets(in: json), parsingStrings: false)
        } else {
            store(Self.shortened(value), named: name, at: location)
        }
    }

    /// Adds the items of a query or a form. The location of each is `prefix` and then its name.
    mutating func add(pairs: [PercentEncoding.Pair], prefix: String) {
        for pair in pairs {
            let name = Self.shortened(pair.name[...])
            add(pair.value[...], named: name, at: prefix + name)
        }
    }

    mutating func add(body: JSON, at location: String) {
        addJSON(body, named: "", at: location, skipping: hints.ignoredOffsets(inBody: body), parsingStrings: true)
    }

    /// Records the value if it is an idempotency key, and returns whether it is. An empty key protects nothing, so it
    /// does not count as one.
    @discardableResult
    mutating func recordIfIdempotencyKey(_ value: ArraySlice<UInt8>, named name: String) -> Bool {
        let isKey = isKeyByName[name] ?? hints.isIdempotencyKey(name: name)
        isKeyByName[name] = isKey
        guard isKey, !value.trimmingBlanks.isEmpty else { return false }

        idempotencyKey = Self.combined(idempotencyKey, Self.shortened(value))
        return true
    }

    /// Adds a field for each scalar and each empty container in the JSON.
    ///
    /// `skippedOffsets` names the values to leave out, by their offsets in the text that was parsed. `parsingStrings`
    /// says whether a string that holds JSON is taken apart too, which is done only one level deep.
    private mutating func addJSON(
        _ json: JSON, named name: String, at location: String, skipping skippedOffsets: Set<Int>, parsingStrings: Bool
    ) {
        switch json.value {
        case .string(let text), .number(let text):
            if recordIfIdempotencyKey(text.bytes[...], named: name) { return }
        default:
            break
        }
        guard !skippedOffsets.contains(json.offset), !hints.isVolatile(name: name) else { return }

        switch json.value {
        case .object(let members) where !members.isEmpty:
            // The members are sorted, because a client that encodes its body again for a retry may reorder them.
            for member in members.sorted(by: { $0.key < $1.key }) {
                let memberLocation = Self.shortened("\(location).\(member.key)".bytes[...])
                addJSON(
                    member.value, named: member.key, at: memberLocation, skipping: skippedOffsets,
                    parsingStrings: parsingStrings)
            }
        case .array(let items) where !items.isEmpty:
            for (index, item) in items.enumerated() {
                let itemLocation = Self.location(ofItem: index, in: location)
                addJSON(item, named: name, at: itemLocation, skipping: skippedOffsets, parsingStrings: parsingStrings)
            }
        case .string(let text) where parsingStrings:
            add(text.bytes[...], named: name, at: location)
        case .string(let text), .number(let text):
            store(Self.shortened(text.bytes[...]), named: name, at: location)
        case .null, .bool, .object, .array:
            store(json.text, named: name, at: location)
        }
    }

    private mutating func store(_ value: String, named name: String, at location: String) {
        var field = location
        if fields.count >= Self.maxSeparateFields, fields[field] == nil {
            field = Self.overflowPrefix + Self.shortened(name.bytes[...])
        }
        if fields.count >= Self.maxFields, fields[field] == nil {
            field = Self.overflowPrefix
        }
        fields[field] = Self.combined(fields[field], value)
    }

    private func parseObjectOrArray(_ value: ArraySlice<UInt8>) -> JSON? {
        guard value.first == UInt8(ascii: "{") || value.first == UInt8(ascii: "[") else { return nil }
        return try? context.parseJSON(Array(value))
    }

    /// One short text that depends on both values and on their order.
    private static func combined(_ earlier: String?, _ value: String) -> String {
        guard let earlier else { return value }
        return shortened("\(earlier)\n\(value)".bytes[...])
    }
}
