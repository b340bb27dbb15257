/// A rule's condition on the parts of a multipart body that have one name.
package struct PartCondition: Sendable, Hashable {
    /// What one and the same part must be like.
    package struct Part: Sendable, Hashable {
        package var content: StubText?
        package var fileName: StubText?
        package var headers: [NamedCondition]

        package init(content: StubText? = nil, fileName: StubText? = nil, headers: [NamedCondition] = []) {
            self.content = content
            self.fileName = fileName
            self.headers = headers
        }
    }

    /// In place of a name, this stands for the parts of any name, or of none.
    package static let anyName: String = "*"

    package let name: String
    package let parts: [Part]
    /// Whether the body must have exactly one part for each of `parts`, in any order. Otherwise `parts` has one item,
    /// and one part that fits it is enough.
    package let isExactList: Bool

    package init(_ name: String, _ part: Part) {
        self.name = name
        parts = [part]
        isExactList = false
    }

    package init(_ name: String, exactly parts: [Part]) {
        self.name = name
        self.parts = parts
        isExactList = true
    }
}
