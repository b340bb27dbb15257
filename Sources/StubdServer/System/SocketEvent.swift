/// What a socket is watched for.
enum SocketEvent {
    case readable
    case writable
    case readableOrWritable
    /// The peer has closed its side, or reset the connection.
    case hangUp
}
