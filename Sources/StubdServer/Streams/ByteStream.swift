/// The two directions of a connection, either plain or under TLS. No call waits.
package protocol ByteStream {
    /// Returns nil if nothing has come yet, and no bytes if nothing more will come.
    func receiveSome() -> [UInt8]?

    /// Returns how many bytes were taken, or nil if the peer is gone. After 0, it must be given the same bytes again.
    func sendSome(_ bytes: ArraySlice<UInt8>) -> Int?

    /// Tells the peer that nothing more will be sent.
    func finishSending()
}

extension Socket: ByteStream {
    package func receiveSome() -> [UInt8]? { receive(atMost: BodyStream.blockSize, peeking: false) }
}
