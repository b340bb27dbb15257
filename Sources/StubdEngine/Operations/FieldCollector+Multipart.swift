import StubdCore

extension FieldCollector {
    /// Adds a field for each part of a multipart body.
    ///
    /// Comparing whole bodies would not recognize a retry, because a client picks a new boundary for each attempt.
    mutating func add(parts: [MultipartPart]) {
        for (index, part) in parts.enumerated() {
            let name = Self.shortened((part.name ?? "").bytes[...])
            let location = part.name == nil ? Self.location(ofItem: index, in: "part") : "part:\(name)"

            add(part.content[...], named: name, at: location)
            if let fileName = part.fileName {
                add(fileName.bytes[...], named: "filename", at: "\(location);filename")
            }
        }
    }
}
