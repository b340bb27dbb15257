/// The codes of a close frame (https://www.rfc-editor.org/rfc/rfc6455#section-7.4).
package enum WebSocketCloseCode {
    package static let normal: Int = 1000
    package static let goingAway: Int = 1001
    package static let protocolError: Int = 1002
    package static let invalidText: Int = 1007
    package static let policyViolation: Int = 1008
    package static let messageTooBig: Int = 1009
    package static let internalError: Int = 1011

    /// Whether a frame may have the code. Some, such as 1006, only stand for what a library saw.
    package static func canBeSent(_ code: Int) -> Bool {
        (1000...1003).contains(code) || (1007...1014).contains(code) || (3000...4999).contains(code)
    }
}
