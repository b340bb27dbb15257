import StubdCore

extension JSON {
    /// A string without its quotes, and any other value as JSON text.
    var stringOrText: String { string ?? text }

    /// The items of a list, or else the value by itself. A schema's `type`, for one, may be either.
    package var itemsOrSelf: [JSON] { items ?? [self] }

    /// The last segment of its `$ref`, such as `Pet` for `#/components/schemas/Pet`.
    package var componentName: String? { self["$ref"]?.string?.split(separator: "/").last.map(String.init) }
}
