import StubdCore

extension ChangingValues {
    /// The changing parts of a body that is neither JSON nor a form. In XML, a text goes by its element's name.
    func spans(inBody body: [UInt8]) -> [Span] {
        let opening = UInt8(ascii: "<")
        guard body.first(where: { !$0.isBlank }) == opening else { return spans(in: body[...], named: "") }

        return body.split(separator: opening).flatMap { piece -> [Span] in
            guard let tagEnd = piece.firstIndex(of: UInt8(ascii: ">")) else { return [] }
            let tag = piece[..<tagEnd]
            let text = piece[(tagEnd + 1)...]
            let qualifiedName = tag.prefix { !$0.isBlank }
            let name = qualifiedName.split(separator: UInt8(ascii: ":")).last?.lossyText ?? ""

            let inAttributes = spans(in: tag[qualifiedName.endIndex...], named: "")
            guard tag.first != UInt8(ascii: "/"), isIgnored(Array(text), named: name) else {
                return inAttributes + spans(in: text, named: name)
            }
            return inAttributes + [Span(range: text.indices, regex: "[^<]*", mayMatter: false)]
        }
    }
}
