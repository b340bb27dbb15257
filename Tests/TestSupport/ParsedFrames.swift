import StubdServer

/// All that the WebSocket parser makes of some bytes. The property tests and the fuzz target compare these.
package struct ParsedFrames: Equatable {
    package private(set) var events: [WebSocketParser.Event] = []
    package private(set) var violation: WebSocketParser.Violation?

    /// - Parameter pieceSize: Gives the size of each piece in which the bytes arrive.
    package init(_ bytes: [UInt8], messageLimit: Int, pieceSize: () -> Int = { .max }) {
        var parser = WebSocketParser(messageLimit: messageLimit)
        var rest = bytes[...]
        do {
            while !rest.isEmpty {
                var piece = rest.prefix(pieceSize())
                rest = rest.dropFirst(piece.count)
                while let event = try parser.next(from: &piece) { events.append(event) }
            }
        } catch {
            violation = error
        }
    }
}
