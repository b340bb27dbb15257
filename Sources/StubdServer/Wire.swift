import StubdEngine

/// A transport's side of one connection or one HTTP/2 stream, through which the server sends replies and pauses.
///
/// `resume` may be called from any thread. The other methods are called only from the transport's.
package protocol Wire: AnyObject, Sendable {
    /// Stops reading, writing and watching the socket.
    func suspend()

    /// Repeats the call during which the connection was suspended: `Exchange.advance` or `BodyStream.next`.
    func resume()

    /// Starts to send a well-formed response, and returns false if it cannot.
    /// - Parameters:
    ///   - reply: The status, the headers, and the body unless there is a stream.
    ///   - stream: Gives the body piece by piece.
    ///   - options: What the request and the sandbox ask for.
    func send(_ reply: Reply, from stream: BodyStream?, options: SendOptions) -> Bool

    /// Sends the bytes of a deliberately broken response, without waiting. The caller ends the connection.
    func send(_ breakage: Reply.Breakage, of reply: Reply)

    /// Lends the connection to another protocol, after a 101. It is nil if the wire's version of HTTP cannot do that.
    ///
    /// The stream may be used on any thread, for as long as the connection stays suspended.
    func upgrade(with reply: Reply) -> UpgradedWire?
}

/// A connection that has left HTTP.
package struct UpgradedWire {
    let stream: any ByteStream
    /// The bytes of the 101, which have yet to be sent.
    let head: [UInt8]

    package init(stream: any ByteStream, head: [UInt8]) {
        self.stream = stream
        self.head = head
    }
}

/// How the request and its sandbox affect the way that a reply is sent.
package struct SendOptions: Sendable {
    /// Whether the request was a HEAD.
    package let omitsBody: Bool
    package let closesConnection: Bool

    package init(omitsBody: Bool, closesConnection: Bool) {
        self.omitsBody = omitsBody
        self.closesConnection = closesConnection
    }
}
