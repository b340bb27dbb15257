import StubdCore

/// One request of an archive, and the response that it got.
struct HAREntry {
    let json: JSON
    let request: SavedRequest
    let requestBody: [UInt8]
    let response: StubResponse
    /// Whether the response had a body that the archive did not keep.
    let isBodyLost: Bool
}
