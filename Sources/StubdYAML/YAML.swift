import StubdCore

/// Reads a YAML document as JSON.
///
/// It follows the core schema of YAML 1.2, in which `no` and `2026-01-31` are strings.
/// See https://yaml.org/spec/1.2.2/#103-core-schema.
///
/// libyaml goes first. It reads most documents of version 1.2, and forgives slips that many files have, such as a comment
/// with no space before it. libfyaml, which is strict and has faults of its own, reads the rest.
package struct YAML {
    /// A value, with the size and height that it has when every alias in it is written out. A small document can nest
    /// aliases so that it expands to gigabytes, and these two numbers let the reader refuse it.
    private struct Node {
        let json: JSON
        /// Roughly the number of bytes.
        var size: Int = 1
        /// How many levels of lists and mappings it has.
        var height: Int = 0
        /// A scalar's text, which is what it means as a key: `01234` is not `1234` there.
        var text: String?
        /// Whether it is a `<<` with no quotes.
        var isMergeKey: Bool = false
    }

    private static let deepestNesting: Int = 200
    private static let mergeKey: String = "<<"

    private let events: any YAMLParser
    private let aliasBytesLimit: Int
    private var anchors: [String: Node] = [:]
    /// How much the aliases so far have added to the document.
    private var aliasBytes: Int = 0

    @Sendable package static func parse(_ bytes: [UInt8], limits: WorkLimits) -> Result<JSON, JSONSyntaxError> {
        if let error = YAMLText.unreadableCharacter(in: bytes) { return .failure(error) }
        func read(with parser: any YAMLParser) -> Result<JSON, JSONSyntaxError> {
            Result { () throws(JSONSyntaxError) in try readDocument(from: parser, limits: limits) }
        }

        let first = read(with: LibYAMLParser(bytes))
        guard case .failure(let firstError) = first else { return first }

        let secondParser = LibFYAMLParser(bytes)
        let second = read(with: secondParser)
        if case .success = second, let misreading = secondParser.misreading { return .failure(misreading) }
        return second.mapError { secondError in
            // The parser that got further has found the real fault.
            let error = secondParser.hasFailed && firstError.offset > secondError.offset ? firstError : secondError
            return YAMLText.cause(of: error, in: bytes) ?? error
        }
    }

    private static func readDocument(from parser: any YAMLParser, limits: WorkLimits) throws(JSONSyntaxError) -> JSON {
        var reader = YAML(events: parser, aliasBytesLimit: limits.yamlAliasBytes)
        let root = try reader.readNode(depth: 0)?.json ?? .null

        // Skip the end of the document. An empty document may follow, as it does after a final `---`.
        _ = try reader.events.next()
        if let second = try reader.readNode(depth: 0)?.json, !second.isNull {
            throw JSONSyntaxError(
                offset: second.offset, message: "a second YAML document starts here; give it a file of its own")
        }
        return root
    }

    // MARK: Nodes

    /// Reads the next value. It returns nil at the end of a list, a mapping or the document.
    private mutating func readNode(depth: Int) throws(JSONSyntaxError) -> Node? {
        let event = try events.next()
        guard depth <= Self.deepestNesting else { throw Self.nestingError(at: event.offset) }

        let node: Node
        switch event.kind {
        case .collectionEnd, .documentEnd:
            return nil
        case .scalar(let text, let isPlain):
            let value = isPlain ? Self.value(ofPlainScalar: text) : .string(text)
            node = Node(
                json: JSON(value, offset: event.offset), size: 1 + text.utf8.count, text: text,
                isMergeKey: isPlain && text == Self.mergeKey)
        case .unknownTag(let tag):
            throw JSONSyntaxError(
                offset: event.offset, message: "the tag \(tag.quoted) is not part of YAML; put its value here")
        case .alias(let name):
            node = try resolveAlias(name, at: event.offset, depth: depth)
        case .sequenceStart, .mappingStart:
            var children: [Node] = []
            while let child = try readNode(depth: depth + 1) {
                children.append(child)
            }
            node = try Self.collection(of: children, startedBy: event)
        }

        if let anchor = event.anchor {
            anchors[anchor] = node
        }
        return node
    }

    private mutating func resolveAlias(_ name: String, at offset: Int, depth: Int) throws(JSONSyntaxError) -> Node {
        guard let node = anchors[name] else {
            throw JSONSyntaxError(
                offset: offset,
                message: "no value before this has the anchor \(name.quoted); add it, or put this text in quotes")
        }

        aliasBytes += node.size
        guard aliasBytes <= aliasBytesLimit else {
            throw JSONSyntaxError(
                offset: offset,
                message: "aliases add more than \(aliasBytesLimit) bytes to the document; "
                    + "use $ref, or raise limits.yamlAliasBytes")
        }
        guard depth + node.height <= Self.deepestNesting else { throw Self.nestingError(at: offset) }
        return node
    }

    private static func nestingError(at offset: Int) -> JSONSyntaxError {
        JSONSyntaxError(offset: offset, message: "values nest more than \(deepestNesting) deep; flatten them")
    }

    // MARK: Lists and mappings

    private static func collection(of children: [Node], startedBy event: YAMLEvent) throws(JSONSyntaxError)
        -> Node
    {
        let value: JSON.Value
        if case .sequenceStart = event.kind {
            value = .array(children.map(\.json))
        } else {
            value = .object(try members(fromKeysAndValues: children))
        }

        let childrenSize = children.reduce(0) { $0 + $1.size }
        let childrenHeight = children.map(\.height).max() ?? 0
        return Node(json: JSON(value, offset: event.offset), size: 1 + childrenSize, height: 1 + childrenHeight)
    }

    /// Turns a mapping's alternating keys and values into members.
    ///
    /// The key `<<`, with no quotes, merges in one other mapping, or a list of them (https://yaml.org/type/merge.html). In such a list
    /// the earlier mapping wins, and the mapping's own keys win over all merged ones.
    private static func members(fromKeysAndValues items: [Node]) throws(JSONSyntaxError) -> [JSON.Member] {
        var ownMembers: [JSON.Member] = []
        var ownKeys: Set<String> = []
        var mergedMappings: [JSON] = []

        for valueIndex in stride(from: 1, to: items.count, by: 2) {
            let key = items[valueIndex - 1]
            let value = items[valueIndex].json
            let name = key.text ?? key.json.text

            if key.isMergeKey {
                mergedMappings += value.items ?? [value]
            } else if ownKeys.insert(name).inserted {
                ownMembers.append(JSON.Member(name, value, keyOffset: key.json.offset))
            } else {
                throw JSONSyntaxError(offset: key.json.offset, message: "the key \(name.quoted) stands twice; keep one")
            }
        }

        // Of members with the same key, the last one wins.
        let mergedMembers = mergedMappings.reversed().flatMap { $0.members ?? [] }
        return (mergedMembers + ownMembers).withoutRepeatedKeys
    }

    // MARK: Scalars

    /// Returns the value of a scalar that has no quotes.
    private static func value(ofPlainScalar text: String) -> JSON.Value {
        switch text {
        case "", "~", "null", "Null", "NULL": return .null
        case "true", "True", "TRUE": return .bool(true)
        case "false", "False", "FALSE": return .bool(false)
        default:
            guard let number = jsonNumber(from: text) else { return .string(text) }
            return .number(number)
        }
    }

    /// Returns a YAML number as JSON spells it, or nil if the text is not a number.
    private static func jsonNumber(from text: String) -> String? {
        for (prefix, radix) in [("0x", 16), ("0o", 8)] where text.hasPrefix(prefix) {
            guard let integer = UInt(text.dropFirst(prefix.count), radix: radix) else { return nil }
            return String(integer)
        }

        // `Double` alone would also accept words such as `inf` and `nan`.
        let looksDecimal = text.utf8.allSatisfy { $0.isDigit || "+-.eE".utf8.contains($0) }
        guard looksDecimal, let number = Double(text) else { return nil }

        // A number that is valid JSON keeps its spelling. Others, such as `+1`, `007` and `.5`, are written anew.
        if (try? JSON.parse(text.bytes)) != nil { return text }
        if let integer = Int(text) { return String(integer) }
        return number.isFinite ? "\(number)" : nil
    }
}
