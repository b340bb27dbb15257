private import CNGHTTP2
import StubdCore

/// Headers or trailers in the form that nghttp2 takes. It copies them, so they can be sent any number of times.
final class HTTP2Fields {
    /// Every name and value, one after another.
    private let text: UnsafeMutableBufferPointer<UInt8>
    private let pairs: UnsafeMutableBufferPointer<nghttp2_nv>

    init(_ headers: StubHeaders) {
        // HTTP/2 allows no capital in a name, and no blank around a value (RFC 9113, section 8.2.1).
        let fields = headers.map { (name: $0.name.lowercased().bytes, value: $0.value.headerBytes.trimmingBlanks) }
        text = .allocate(capacity: fields.reduce(0) { $0 + $1.name.count + $1.value.count })
        pairs = .allocate(capacity: fields.count)
        _ = text.initialize(fromContentsOf: fields.flatMap { $0.name + $0.value })

        var position = text.baseAddress
        for (index, field) in fields.enumerated() {
            let value = position?.advanced(by: field.name.count)
            let pair = nghttp2_nv(
                name: position, value: value, namelen: field.name.count, valuelen: field.value.count, flags: 0)
            pairs.initializeElement(at: index, to: pair)
            position = value?.advanced(by: field.value.count)
        }
    }

    deinit {
        text.deallocate()
        pairs.deallocate()
    }

    var count: Int { pairs.count }
    /// The first `nghttp2_nv`. It is valid for as long as this object lives.
    var first: UnsafeRawPointer? { UnsafeRawPointer(pairs.baseAddress) }
}
