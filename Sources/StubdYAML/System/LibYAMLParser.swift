private import CYAML
import StubdCore

/// libyaml, which reads YAML 1.1.
final class LibYAMLParser: YAMLParser {
    private static let byteOrderMark: String = "\u{FEFF}"

    private let parser: UnsafeMutablePointer<yaml_parser_t> = .allocate(capacity: 1)
    /// The document, and a zero byte after it.
    private let input: UnsafeMutableBufferPointer<UInt8>

    // libyaml gives positions in characters, and messages need them in bytes. These two are the same position, which
    // moves forward with the events.
    private var characterPosition: Int = 0
    private var bytePosition: Int = 0

    init(_ bytes: [UInt8]) {
        input = .allocate(capacity: bytes.count + 1)
        _ = input.initialize(from: bytes + [0])

        // libyaml does not count a byte order mark as a character.
        if bytes.starts(with: Self.byteOrderMark.utf8) {
            bytePosition = Self.byteOrderMark.utf8.count
        }

        yaml_parser_initialize(parser)
        yaml_parser_set_input_string(parser, input.baseAddress, bytes.count)
    }

    deinit {
        yaml_parser_delete(parser)
        parser.deallocate()
        input.deallocate()
    }

    func next() throws(JSONSyntaxError) -> YAMLEvent {
        while true {
            var event = yaml_event_t()
            guard yaml_parser_parse(parser, &event) == 1 else { throw syntaxError() }
            defer { yaml_event_delete(&event) }

            if let (kind, anchor) = Self.kindAndAnchor(of: event) {
                return YAMLEvent(kind: kind, anchor: anchor, offset: advance(to: event.start_mark))
            }
        }
    }

    private func syntaxError() -> JSONSyntaxError {
        let offset: Int
        if parser.pointee.error == YAML_READER_ERROR {
            // A fault in the encoding is the one that libyaml reports in bytes.
            offset = parser.pointee.problem_offset
        } else {
            offset = advance(to: parser.pointee.problem_mark)
        }

        let phrases = [parser.pointee.context, parser.pointee.problem].compactMap { $0 }
        let problem = phrases.map { String(cString: $0) }.joined(separator: ", ")
        return JSONSyntaxError(badYAML: problem, at: offset)
    }

    /// Returns nil for an event that is skipped.
    private static func kindAndAnchor(of event: yaml_event_t) -> (YAMLEvent.Kind, anchor: String?)? {
        switch event.type {
        case YAML_SCALAR_EVENT:
            return kindAndAnchor(ofScalar: event)
        case YAML_ALIAS_EVENT:
            return (.alias(string(event.data.alias.anchor) ?? ""), anchor: nil)
        case YAML_SEQUENCE_START_EVENT:
            return (.sequenceStart, anchor: string(event.data.sequence_start.anchor))
        case YAML_MAPPING_START_EVENT:
            return (.mappingStart, anchor: string(event.data.mapping_start.anchor))
        case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT:
            return (.collectionEnd, anchor: nil)
        case YAML_DOCUMENT_END_EVENT, YAML_STREAM_END_EVENT, YAML_NO_EVENT:
            return (.documentEnd, anchor: nil)
        default:
            return nil
        }
    }

    private static func kindAndAnchor(ofScalar event: yaml_event_t) -> (YAMLEvent.Kind, anchor: String?) {
        let scalar = event.data.scalar
        let text = UnsafeBufferPointer(start: scalar.value, count: scalar.length).lossyText
        let kind = YAMLEvent.Kind(
            scalar: text, tag: string(scalar.tag), isPlain: scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return (kind, anchor: string(scalar.anchor))
    }

    private static func string(_ characters: UnsafeMutablePointer<UInt8>?) -> String? {
        guard let characters else { return nil }
        return String(cString: characters)
    }

    /// Moves the position forward to a mark, and returns it in bytes.
    private func advance(to mark: yaml_mark_t) -> Int {
        let documentSize = input.count - 1
        while characterPosition < mark.index, bytePosition < documentSize {
            characterPosition += 1
            bytePosition += 1
            while input[bytePosition].isUTF8Continuation {
                bytePosition += 1
            }
        }
        return bytePosition
    }
}
