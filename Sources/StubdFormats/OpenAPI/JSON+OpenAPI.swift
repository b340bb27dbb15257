import StubdCore

extension JSON {
    /// A string without its quotes, and any other value as JSON text.
    var stringOrText: String { string ?? text }

    /// The items of a list, or else the value by itself. A schema's `type`, for one, may be either.
    package var itemsOrSelf: [JSON] { items ?? [self] }

    /// The last segment of its `$ref`, such as `Pet` for `#/components/schemas/Pet`.
    /// For a whole file, such as `models/Pet.yaml`, it is the file's name without its extension.
    package var componentName: String? {
        guard let name = self["$ref"]?.string?.split(separator: "/").last.map(String.init) else { return nil }
        return name.hasSuffixOfFile ? name.split(separator: ".").dropLast().joined(separator: ".") : name
    }
}
