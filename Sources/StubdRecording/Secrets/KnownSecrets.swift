import StubdCore

/// The values of the secrets that a recording has seen, so that they are found again wherever they turn up.
struct KnownSecrets {
    /// A shorter value is never remembered, because it would also occur by chance in text that is not secret.
    private static let minLength: Int = 6
    /// A shorter value is remembered only if it mixes letters with other characters, as `abc123` does.
    private static let minLengthOfPlainValue: Int = 10

    /// The name under which each value was first seen.
    private var namesByValue: [ArraySlice<UInt8>: String] = [:]
    /// The lengths of the values, longest first, by their first four bytes. So one pass searches a text for all values.
    private var lengthsByPrefix: [UInt32: [Int]] = [:]
    private var isFirstByte: [Bool] = Array(repeating: false, count: 256)

    /// It grows whenever something new is known.
    var count: Int { namesByValue.count }

    /// Remembers a value, in each of the spellings that a URL or a form may give it.
    mutating func insert(_ value: [UInt8], named name: String) {
        // A short word such as "deleted" or "undefined", or a short number, also stands in innocent places.
        let isMixed = value.contains(where: \.isLetter) && !value.allSatisfy(\.isLetter)
        guard value.count >= Self.minLengthOfPlainValue || isMixed else { return }

        let spellings: [[UInt8]] = [
            value,
            PercentEncoding.decode(value[...]),
            PercentEncoding.decode(value[...], plusIsSpace: true),
            PercentEncoding.encode(value, keeping: \.isUnreserved).bytes,
            // Scripts are searched as they are, and JSON in them may have a backslash before each slash.
            Array(value.replacing("/".utf8, with: "\\/".utf8)),
        ]
        for spelling in spellings where spelling.count >= Self.minLength && namesByValue[spelling[...]] == nil {
            namesByValue[spelling[...]] = name
            isFirstByte[Int(spelling[0])] = true

            let prefix = Self.prefix(of: spelling[...])
            let lengths = Set(lengthsByPrefix[prefix] ?? []).union([spelling.count])
            lengthsByPrefix[prefix] = lengths.sorted(by: >)
        }
    }

    /// The name under which a value was first seen, or nil if it is not known.
    func name(of value: ArraySlice<UInt8>) -> String? { namesByValue[value] }

    /// Where known values stand in a text. The ranges may overlap.
    func occurrences(in text: ArraySlice<UInt8>) -> [(name: String, range: Range<Int>)] {
        guard !namesByValue.isEmpty else { return [] }

        var found: [(name: String, range: Range<Int>)] = []
        for start in text.indices.dropLast(Self.minLength - 1) where isFirstByte[Int(text[start])] {
            for length in lengthsByPrefix[Self.prefix(of: text[start...])] ?? [] {
                let candidate = text[start...].prefix(length)
                guard let name = namesByValue[candidate] else { continue }
                found.append((name, candidate.indices))
                break
            }
        }
        return found
    }

    private static func prefix(of text: ArraySlice<UInt8>) -> UInt32 {
        text.prefix(4).reduce(0) { $0 << 8 | UInt32($1) }
    }
}
