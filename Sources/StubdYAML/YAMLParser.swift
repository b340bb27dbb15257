import StubdCore

/// A library that gives a document as a series of events.
protocol YAMLParser {
    /// Returns the next event. It skips the start of the stream and of each document.
    func next() throws(JSONSyntaxError) -> YAMLEvent
}

struct YAMLEvent {
    enum Kind {
        /// A plain scalar has no quotes. Only a plain one can be a number, a Boolean or null.
        case scalar(String, isPlain: Bool)
        case alias(String)
        /// A tag such as `!include`, which only another tool can resolve.
        case unknownTag(String)
        case sequenceStart, mappingStart
        /// The end of a sequence or a mapping.
        case collectionEnd
        case documentEnd

        init(scalar text: String, tag: String?, isPlain: Bool) {
            switch tag {
            case nil:
                self = .scalar(text, isPlain: isPlain)
            case "!":
                // The non-specific tag makes a scalar a string.
                self = .scalar(text, isPlain: false)
            case let tag? where tag.hasPrefix("tag:yaml.org"):
                // `!!str` makes it a string. With another standard tag, such as `!!int`, it is read as if it had no quotes.
                self = .scalar(text, isPlain: !tag.hasSuffix(":str"))
            case let tag?:
                self = .unknownTag(tag)
            }
        }
    }

    let kind: Kind
    /// The name that `&name` gives to the value which starts here.
    let anchor: String?
    /// The position in the input, in bytes.
    let offset: Int
}

extension JSONSyntaxError {
    init(badYAML problem: String, at offset: Int) {
        self.init(offset: offset, message: "bad YAML: \(problem); check the indentation and the quotes here")
    }
}
