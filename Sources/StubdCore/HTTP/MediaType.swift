/// Values of the `Content-Type` header, and the file extensions that go with them.
package enum MediaType {
    package static let json: String = "application/json"
    package static let text: String = "text/plain; charset=utf-8"
    package static let html: String = "text/html; charset=utf-8"
    package static let events: String = "text/event-stream"
    package static let form: String = "application/x-www-form-urlencoded"
    package static let binary: String = "application/octet-stream"

    private static let byExtension: [String: String] = [
        "json": json, "txt": text, "html": html, "htm": html, "css": "text/css", "csv": "text/csv",
        "js": "text/javascript", "mjs": "text/javascript", "md": "text/markdown", "ics": "text/calendar",
        "xml": "application/xml", "yaml": "application/yaml", "yml": "application/yaml",
        "geojson": "application/geo+json", "ndjson": "application/x-ndjson", "jsonl": "application/x-ndjson",
        "png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp",
        "heic": "image/heic", "avif": "image/avif", "svg": "image/svg+xml", "ico": "image/vnd.microsoft.icon",
        "pdf": "application/pdf", "zip": "application/zip", "gz": "application/gzip", "wasm": "application/wasm",
        "mp3": "audio/mpeg", "m4a": "audio/mp4", "wav": "audio/wav", "mp4": "video/mp4", "mov": "video/quicktime",
        "m3u8": "application/vnd.apple.mpegurl", "woff2": "font/woff2", "ttf": "font/ttf",
        "pkpass": "application/vnd.apple.pkpass",
    ]

    /// The type that a file is served with, by its extension.
    package static func ofFile(_ path: String) -> String {
        guard let dot = path.lastIndex(of: ".") else { return binary }
        let fileExtension = path[dot...].dropFirst().lowercased()
        return byExtension[fileExtension] ?? binary
    }

    /// The extension with which a body of this type is saved.
    package static func fileExtension(of contentType: String?) -> String {
        if isJSON(contentType) { return "json" }

        let type = essence(contentType)
        let candidates = byExtension.filter { essence($0.value) == type }.keys.sorted()
        // These two are more usual than `htm` and `jpeg`, which sort before them.
        if let usual = candidates.first(where: { $0 == "html" || $0 == "jpg" }) { return usual }
        if let first = candidates.first { return first }
        return type.hasPrefix("text/") ? "txt" : "bin"
    }

    /// The type in lower case and without its parameters (https://mimesniff.spec.whatwg.org/#mime-type-essence).
    package static func essence(_ contentType: String?) -> String {
        (contentType ?? "").cut(at: ";").before.trimmed.lowercased()
    }

    /// The value of `; name=value` in a header, without its quotes. A semicolon inside quotes is part of the value.
    package static func parameter(_ name: String, in header: String) -> String? {
        let quote = UInt8(ascii: "\"")
        var isQuoted = false
        var previous: UInt8 = 0
        let items = header.bytes.split { byte in
            if byte == quote, previous != UInt8(ascii: "\\") { isQuoted.toggle() }
            previous = byte
            return byte == UInt8(ascii: ";") && !isQuoted
        }

        for item in items {
            guard case (let key, let value?) = item.lossyText.cut(at: "="), key.trimmed.equalsIgnoringCase(name) else {
                continue
            }
            let bytes = value.bytes.trimmingBlanks
            guard bytes.count > 1, bytes.first == quote, bytes.last == quote else { return bytes.lossyText }
            return bytes.dropFirst().dropLast().lossyText.replacing("\\\"", with: "\"")
        }
        return nil
    }

    package static func isJSON(_ contentType: String?) -> Bool {
        let type = essence(contentType)
        return type.hasSuffix("/json") || type.hasSuffix("+json")
    }
}
