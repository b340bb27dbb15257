import StubdCore

/// The variables of a collection or a folder, which a text names as `{{name}}`.
struct PostmanVariables {
    /// A variable may name another, up to this many deep.
    private static let mostRounds: Int = 4
    /// A variable that names itself several times would otherwise grow a text manyfold in each round.
    private static let mostAddedBytes: Int = 1 << 20

    private var values: [String: String] = [:]

    /// These, with those of a `variable` list on top.
    func adding(_ list: JSON?) -> PostmanVariables {
        var result = self
        for item in list?.items ?? [] where item["disabled"]?.bool != true {
            guard let name = (item["key"] ?? item["id"])?.string, let value = item["value"], !value.isNull else {
                continue
            }
            // An empty value is one that each user's environment sets.
            result.values[name] = value.stringOrText.isEmpty ? nil : value.stringOrText
        }
        return result
    }

    /// A variable that has no value stays as it is written.
    func filled(_ text: String) -> String {
        var result = text
        var addedBytes = 0
        for _ in 0..<Self.mostRounds where result.holdsTemplateTag {
            let pieces = result.split(separator: "{{", omittingEmptySubsequences: false)
            result = String(pieces[0])
            for piece in pieces.dropFirst() {
                guard case (let name, let rest?) = String(piece).cut(at: "}"), rest.hasPrefix("}"),
                    let value = values[name.trimmed], addedBytes + value.utf8.count <= Self.mostAddedBytes
                else {
                    result += "{{" + piece
                    continue
                }
                addedBytes += value.utf8.count
                result += value + rest.dropFirst()
            }
        }
        return result
    }
}
