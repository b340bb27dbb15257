extension StubHeaders {
    /// The items of a comma-separated header, from all of its lines (RFC 9110, section 5.6.1).
    package func listItems(of name: String) -> [String] {
        let items = values(of: name).flatMap { $0.bytes.split(separator: UInt8(ascii: ",")) }
        return items.map(\.trimmingBlanks.lossyText).filter { !$0.isEmpty }
    }

    /// Whether the comma-separated header `name` has `item` among its items, in upper or lower case.
    package func hasListItem(_ item: String, in name: String) -> Bool {
        listItems(of: name).contains { $0.equalsIgnoringCase(item) }
    }
}
