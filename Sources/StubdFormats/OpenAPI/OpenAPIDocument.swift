import StubdCore
import StubdEngine

/// Follows the `$ref`s of a document, which may have several files, and limits how many bytes of responses are made from it.
package final class OpenAPIDocument {
    package struct Problem: Error {
        let json: JSON
        package let message: String
        /// True if the document is wrong. False if it is valid, but asks for more than stubd does.
        let isInvalid: Bool
    }

    /// A longer chain of `$ref`s is treated as a cycle.
    private static let maxChainLength: Int = 1000
    private static let maxPointerDepth: Int = 16

    let root: JSON
    let context: WorkContext
    let files: SpecFiles
    private var targetByReference: [String: JSON] = [:]
    private var bytesSpent: Int = 0
    /// How many pointers are being followed, one inside another.
    private var pointerDepth: Int = 0

    init(root: JSON, files: SpecFiles, context: WorkContext) {
        self.files = files
        self.root = root
        self.context = context
    }

    /// Counts bytes against `limits.schemaBytes`. Even a small file can refer to one large value from many places, or
    /// ask for long strings.
    func spend(bytes: Int, at json: JSON) throws(Problem) {
        bytesSpent += bytes
        if bytesSpent > context.limits.schemaBytes {
            throw Problem(
                json: json,
                message: "the answers of this file grow past limits.schemaBytes (\(context.limits.schemaBytes))",
                isInvalid: false)
        }
    }

    /// Follows `$ref`s until it reaches a value that has none.
    package func resolved(_ json: JSON) throws(Problem) -> JSON {
        var current = json
        for _ in 0..<Self.maxChainLength {
            guard let next = try target(of: current)?.json else { return current }
            current = next
        }
        throw Problem(
            json: json, message: "this $ref leads round in a circle and to nothing; point it at a value",
            isInvalid: true)
    }

    /// The value of an example. The specification allows no `$ref` here, but people write `"example": {"$ref": "…"}`,
    /// so a `$ref` that is its object's only key is followed.
    func example(_ json: JSON) throws(Problem) -> JSON {
        guard json.members?.count == 1 else { return json }
        let target = try resolved(json)
        // What stands under components/examples is an Example Object, which wraps its value.
        if json["$ref"]?.string?.contains("#/components/examples/") == true, let value = target["value"] {
            return value
        }
        return target
    }

    /// Whether it is Swagger 2, which is what OpenAPI was called before version 3.
    var isSwagger: Bool { root["openapi"] == nil }

    /// Follows one `$ref`. Nil if the value has none. The reference that is returned is the same from every file.
    func target(of json: JSON) throws(Problem) -> (reference: String, json: JSON)? {
        guard let field = json["$ref"], let written = field.string else { return nil }

        let (path, fragment) = written.cut(at: "#")
        let isOwn = path.isEmpty && files.isInMainFile(field)
        let file = isOwn ? files.main : try files.file(named: path, at: field)
        let reference = (file == files.main ? "" : file.path) + "#" + (fragment ?? "")
        if let cached = targetByReference[reference] { return (reference, cached) }

        guard fragment?.isEmpty != false || fragment?.hasPrefix("/") == true else {
            throw Problem(
                json: field, message: "the $ref \(written.quoted) names an anchor, and not a path", isInvalid: false)
        }
        let target = try value(atPointer: fragment ?? "", in: files.root(of: file, namedAt: field), writtenAt: field)
        targetByReference[reference] = target
        return (reference, target)
    }

    /// Evaluates a JSON Pointer in a URI fragment. See https://www.rfc-editor.org/rfc/rfc6901#section-6.
    private func value(atPointer fragment: String, in start: JSON, writtenAt field: JSON) throws(Problem) -> JSON {
        let pointer = PercentEncoding.decode(fragment.bytes[...])
        let tokens = pointer.split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false).dropFirst()
        pointerDepth += 1
        defer { pointerDepth -= 1 }

        var current = start
        for token in tokens {
            let key = token.lossyText.replacing("~1", with: "/").replacing("~0", with: "~")
            // The way may lead through a `$ref`, as where `components.schemas` is a file of its own.
            if current[key] == nil, pointerDepth < Self.maxPointerDepth { current = try resolved(current) }

            if let member = current[key] {
                current = member
            } else if let index = Int(key), let items = current.items, items.indices.contains(index) {
                current = items[index]
            } else {
                let advice = Spelling.advice(for: key, in: current.members?.map(\.key) ?? [], otherwise: "add it")
                let message = "the $ref \((field.string ?? "").quoted) leads to nothing at \(key.quoted); \(advice)"
                throw Problem(json: field, message: message, isInvalid: true)
            }
        }
        return current
    }
}
