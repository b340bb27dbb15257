private import CFYAML
import StubdCore

/// libfyaml, which reads YAML 1.2.
final class LibFYAMLParser: YAMLParser {
    private typealias RawEvent = UnsafeMutablePointer<fy_event>

    private let parser: OpaquePointer?
    /// The document without its byte order mark, and a zero byte after it.
    private let input: UnsafeMutableBufferPointer<CChar>
    private let byteOrderMarkLength: Int
    /// That of the latest event which has one. An empty value has none.
    private var offset: Int = 0
    /// The column at which each open list or mapping starts.
    private var indentations: [Int] = []
    /// The first text that it has got wrong. That is only reported if the document has no fault of its own.
    private(set) var misreading: JSONSyntaxError?

    /// - Parameter bytes: They must be UTF-8.
    init(_ bytes: [UInt8]) {
        let document = bytes.droppingUTF8Mark
        byteOrderMarkLength = bytes.count - document.count
        input = .allocate(capacity: document.count + 1)
        _ = input.initialize(from: document.map(CChar.init(truncatingIfNeeded:)) + [0])

        parser = stubd_yaml_parser()
        fy_parser_set_string(parser, input.baseAddress, document.count)
    }

    deinit {
        fy_parser_destroy(parser)
        input.deallocate()
    }

    /// Whether it has met a syntax error.
    var hasFailed: Bool { fy_parser_get_stream_error(parser) }

    func next() throws(JSONSyntaxError) -> YAMLEvent {
        while let event = fy_parser_parse(parser) {
            defer { fy_parser_event_free(parser, event) }

            if let mark = fy_event_start_mark(event) { offset = byteOrderMarkLength + mark.pointee.input_pos }
            // The mark of an alias is after its asterisk.
            if event.pointee.type == FYET_ALIAS { offset -= 1 }
            guard let kind = Self.kind(of: event) else { continue }
            misreading = misreading ?? findMisreading(in: event, kind: kind)
            let anchor = event.pointee.type == FYET_ALIAS ? nil : Self.text(of: fy_event_get_anchor_token(event))
            return YAMLEvent(kind: kind, anchor: anchor, offset: offset)
        }

        guard !hasFailed else { throw syntaxError() }
        return YAMLEvent(kind: .documentEnd, anchor: nil, offset: offset)
    }

    private func syntaxError() -> JSONSyntaxError {
        let diagnostics = fy_parser_get_diag(parser)
        defer { fy_diag_unref(diagnostics) }

        var cursor: UnsafeMutableRawPointer?
        let error = fy_diag_errors_iterate(diagnostics, &cursor)?.pointee
        let position = error?.fyt.flatMap(fy_token_start_mark)?.pointee.input_pos
        let problem = error?.msg.map { String(cString: $0).trimmed.excerpt() } ?? "this cannot be read"
        return JSONSyntaxError(badYAML: problem, at: position.map { byteOrderMarkLength + $0 } ?? offset)
    }

    /// libfyaml 0.7 gets two rare kinds of text wrong, with no error. It takes the lines after an empty block for that
    /// block's text, and it pads some folded texts with a zero byte. A refusal is better than a wrong value.
    private func findMisreading(in event: RawEvent, kind: YAMLEvent.Kind) -> JSONSyntaxError? {
        switch kind {
        case .sequenceStart, .mappingStart:
            indentations.append(Int(fy_event_start_mark(event)?.pointee.column ?? 0))
        case .collectionEnd:
            _ = indentations.popLast()
        case .scalar(let text, _) where text.utf8.contains(0):
            return JSONSyntaxError(
                offset: offset, message: "this text cannot be read; write it on one line, or under |")
        case .scalar(let text, _) where !text.utf8.allSatisfy(\.isBlank):
            let isBlock = [FYSS_LITERAL, FYSS_FOLDED].contains(fy_token_scalar_style(event.pointee.scalar.value))
            guard isBlock, let parent = indentations.last, indentationOfText <= parent else { break }
            return JSONSyntaxError(offset: offset, message: "the block before this line is empty; write it as \"\"")
        default:
            break
        }
        return nil
    }

    /// That of the first line with text from the latest event on.
    private var indentationOfText: Int {
        let blanks = input.dropFirst(offset - byteOrderMarkLength).prefix { UInt8(truncatingIfNeeded: $0).isBlank }
        return input[..<blanks.endIndex].reversed().prefix { $0 != ASCII.lineFeed }.count
    }

    /// Returns nil for an event that is skipped.
    private static func kind(of event: RawEvent) -> YAMLEvent.Kind? {
        switch event.pointee.type {
        case FYET_SCALAR: kind(ofScalar: event.pointee.scalar)
        case FYET_ALIAS: .alias(text(of: event.pointee.alias.anchor) ?? "")
        case FYET_SEQUENCE_START: .sequenceStart
        case FYET_MAPPING_START: .mappingStart
        case FYET_SEQUENCE_END, FYET_MAPPING_END: .collectionEnd
        case FYET_DOCUMENT_END, FYET_STREAM_END: .documentEnd
        default: nil
        }
    }

    private static func kind(ofScalar scalar: fy_event_scalar_data) -> YAMLEvent.Kind {
        let isPlain = scalar.value == nil || fy_token_scalar_style(scalar.value) == FYSS_PLAIN
        return YAMLEvent.Kind(scalar: text(of: scalar.value) ?? "", tag: text(of: scalar.tag), isPlain: isPlain)
    }

    private static func text(of token: OpaquePointer?) -> String? {
        guard let token else { return nil }
        var length = 0
        let start = fy_token_get_text(token, &length)
        return UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : length).lossyText
    }
}
