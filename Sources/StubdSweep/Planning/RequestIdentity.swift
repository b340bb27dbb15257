import StubdCore

/// The same request again, such as a retry, has the same identity.
struct RequestIdentity: Hashable {
    private let method: String
    private let host: String
    private let target: String
    private let body: [UInt8]
    private let bodySize: Int

    /// A client that encodes its JSON anew for a retry may order the keys differently.
    init(_ entry: StubJournalEntry) {
        (method, host, target, bodySize) = (entry.method, entry.host, entry.target, entry.bodySize)
        body =
            entry.body.isEmpty ? [] : (try? JSON.parse(entry.body)).map { Self.withSortedKeys($0).bytes } ?? entry.body
    }

    private static func withSortedKeys(_ json: JSON) -> JSON {
        if let items = json.items { return .array(items.map(withSortedKeys)) }
        guard let members = json.members else { return json }
        return JSON(.object(members.sorted { $0.key < $1.key }.map { JSON.Member($0.key, withSortedKeys($0.value)) }))
    }
}
