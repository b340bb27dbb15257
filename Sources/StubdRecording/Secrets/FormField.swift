import StubdCore

/// A field of a form, whose name and value do not stand side by side.
struct FormField {
    private typealias Attributes = [String: ArraySlice<UInt8>]

    /// This bounds the search for the end of a tag, or of a part's headers and value.
    private static let longestField: Int = 32 << 10

    let name: String
    let value: Range<Int>
    /// Whether HTML marks it as a password.
    var isPassword: Bool = false

    // MARK: HTML

    /// The `input`, `meta` and `textarea` elements, with their attributes in any order.
    static func all(inHTML text: ArraySlice<UInt8>) -> [FormField] {
        var fields: [FormField] = []
        var rest = text
        while let opening = rest.firstIndex(of: UInt8(ascii: "<")) {
            rest = rest[(opening + 1)...]
            let tag = rest.prefix("textarea ".utf8.count).prefix(while: \.isLetter).lossyText.lowercased()
            guard ["input", "meta", "textarea"].contains(tag) else { continue }

            rest = rest.dropFirst(tag.utf8.count)
            let attributes = popAttributes(from: &rest)
            let name = (attributes["name"] ?? attributes["id"] ?? attributes["property"])?.lossyText
            let isPassword = attributes["type"]?.lossyText.lowercased() == "password"

            let content = tag == "textarea" ? rest.prefix { $0 != UInt8(ascii: "<") } : nil
            if let value = content ?? attributes["value"] ?? attributes["content"] {
                fields.append(FormField(name: name ?? tag, value: value.indices, isPassword: isPassword))
            }
        }
        return fields
    }

    /// Reads up to the end of the tag. See https://html.spec.whatwg.org/multipage/syntax.html#attributes-2.
    private static func popAttributes(from rest: inout ArraySlice<UInt8>) -> Attributes {
        var attributes: Attributes = [:]
        while true {
            rest = rest.drop { $0.isBlank || $0 == UInt8(ascii: "/") }
            let name = rest.prefix { !$0.isBlank && !"=/<>".utf8.contains($0) }
            guard !name.isEmpty else { break }

            rest = rest[name.endIndex...].drop(while: \.isBlank)
            guard rest.first == UInt8(ascii: "=") else { continue }
            rest = rest.dropFirst().drop(while: \.isBlank)
            attributes[name.lossyText.lowercased()] = popValue(from: &rest)
        }
        if rest.first == UInt8(ascii: ">") { rest = rest.dropFirst() }
        return attributes
    }

    private static func popValue(from rest: inout ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if let quote = rest.first, "\"'".utf8.contains(quote) {
            let value = rest.dropFirst().prefix(longestField).prefix { $0 != quote }
            rest = rest[value.endIndex...].dropFirst()
            return value
        }
        let value = rest.prefix { !$0.isBlank && $0 != UInt8(ascii: ">") }
        rest = rest[value.endIndex...]
        return value
    }

    // MARK: Multipart

    /// The first line of each part of a `multipart/form-data` body. See https://www.rfc-editor.org/rfc/rfc7578.
    static func all(inMultipart body: ArraySlice<UInt8>) -> [FormField] {
        let marker = "form-data; name=".bytes
        let blankLine = "\r\n\r\n".bytes

        var fields: [FormField] = []
        var rest = body
        while let start = rest.firstIndex(ofBytes: marker) {
            rest = rest[start...].dropFirst(marker.count)
            let part = rest.prefix(longestField)
            guard let endOfHeaders = part.firstIndex(ofBytes: blankLine) else { continue }

            let name = popValue(from: &rest).lossyText
            let value = part[endOfHeaders...].dropFirst(blankLine.count).prefix { !$0.isLineEnd }
            fields.append(FormField(name: name, value: value.indices))
        }
        return fields
    }
}
