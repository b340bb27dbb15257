import StubdCore

#if canImport(Glibc)
import Glibc
#else
import Darwin
#endif

/// A socket on loopback that shows just what is on the wire. No read waits longer than 20 seconds.
package final class RawClient {
    package enum Ending { case close, reset }
    package struct Refused: Error {}

    private let descriptor: Int32
    private var unread: [UInt8] = []
    private var ending: Ending?

    package init(port: Int) throws {
        #if os(Linux)
        descriptor = socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        #else
        descriptor = socket(AF_INET, SOCK_STREAM, 0)
        #endif
        signal(SIGPIPE, SIG_IGN)
        var address = sockaddr_in()
        address.sin_family = sa_family_t(AF_INET)
        address.sin_port = UInt16(port).bigEndian
        address.sin_addr.s_addr = UInt32(0x7F00_0001).bigEndian
        let result = withUnsafePointer(to: address) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                connect(descriptor, $0, socklen_t(MemoryLayout<sockaddr_in>.size))
            }
        }
        if result != 0 { throw errno == ECONNREFUSED ? Refused() : TestProblem("connect: errno \(errno)") }
    }

    deinit { close(descriptor) }

    @discardableResult
    package func send(_ bytes: [UInt8]) -> RawClient {
        var rest = bytes[...]
        while !rest.isEmpty {
            let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
            if count > 0 { rest = rest.dropFirst(count) } else if errno != EINTR { break }
        }
        return self
    }

    /// Sends a request such as `GET /a`, with `Host: localhost` unless the headers name another.
    @discardableResult
    package func request(_ line: String, headers: StubHeaders = [:], body: String = "") -> RawClient {
        var headers = headers.filling(from: ["Host": "localhost"])
        if !body.isEmpty { headers["Content-Length"] = String(body.utf8.count) }
        return send(
            ("\(line) HTTP/1.1\r\n" + headers.map { "\($0.name): \($0.value)\r\n" }.joined() + "\r\n" + body).bytes)
    }

    package func finishSending() { shutdown(descriptor, Int32(SHUT_WR)) }

    package func readHead() throws -> RawResponse {
        while true {
            if let end = unread.firstRange(of: "\r\n\r\n".bytes) {
                return RawResponse(head: try read(end.upperBound).lossyText)
            }
            guard try fill() else {
                throw TestProblem("the connection ended (\(ending!)) after \(unread.lossyText.quoted)")
            }
        }
    }

    package func readResponse() throws -> RawResponse {
        var response = try readHead()
        response.body = try read(response.headers["Content-Length"].flatMap { Int($0) } ?? 0)
        return response
    }

    package func read(_ count: Int) throws -> [UInt8] {
        while unread.count < count {
            guard try fill() else {
                throw TestProblem("the connection ended (\(ending!)) after \(unread.count) of \(count) bytes")
            }
        }
        defer { unread.removeFirst(count) }
        return Array(unread.prefix(count))
    }

    package func readToEnd() throws -> (bytes: [UInt8], ending: Ending) {
        while try fill() {}
        return (try read(unread.count), ending!)
    }

    /// Whether the connection is open, with nothing to read at this moment.
    package var isSilent: Bool { unread.isEmpty && ending == nil && !isReadable(within: 0) }

    private func isReadable(within milliseconds: Int32) -> Bool {
        var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
        var result: Int32
        repeat { result = poll(&entry, 1, milliseconds) } while result < 0 && errno == EINTR
        return result > 0
    }

    private func fill() throws -> Bool {
        guard ending == nil else { return false }
        guard isReadable(within: 20_000) else { throw TestProblem("nothing came after \(unread.lossyText.quoted)") }
        var buffer = [UInt8](repeating: 0, count: 65_536)
        let count = recv(descriptor, &buffer, buffer.count, 0)
        if count < 0, errno != ECONNRESET, errno != EPIPE { throw TestProblem("recv: errno \(errno)") }
        if count > 0 { unread += buffer[..<count] } else { ending = count == 0 ? .close : .reset }
        return count > 0
    }
}

package struct RawResponse {
    package let head: String
    package let status: Int
    package var headers: StubHeaders = [:]
    package var body: [UInt8] = []

    init(head: String) {
        self.head = head
        let lines = head.split(separator: "\r\n").map(String.init)
        status = lines[0].split(separator: " ").dropFirst().first.flatMap { Int($0) } ?? 0
        for (name, value) in lines.dropFirst().map({ $0.cut(at: ":") }) { headers.append(name, value?.trimmed ?? "") }
    }

    package var text: String { body.lossyText }
    package var json: JSON { (try? JSON.parse(body)) ?? .null }
}

/// Something that listens on a port of loopback.
package protocol HasPort {
    var port: Int { get }
}

extension HasPort {
    package func connect() throws -> RawClient { try RawClient(port: port) }

    package func fetch(_ line: String, headers: StubHeaders = [:], body: String = "") throws -> RawResponse {
        try connect().request(line, headers: headers, body: body).readResponse()
    }

    /// Calls a route under `/_stubd/`, such as `admin("GET", "journal")`.
    @discardableResult
    package func admin(_ method: String, _ route: String, _ body: String = "") throws -> RawResponse {
        try fetch(
            "\(method) /_stubd/\(route)", headers: body.isEmpty ? [:] : ["Content-Type": "application/json"], body: body
        )
    }
}

package struct Port: HasPort {
    package let port: Int

    package init(url: String?) throws {
        guard let port = url?.split(separator: ":").last.flatMap({ Int($0) }) else {
            throw TestProblem("no port in \(url ?? "nil")")
        }
        self.port = port
    }
}

/// Polls for what another process or thread gives no event for, such as a count of descriptors.
package func eventually(_ what: String, _ holds: () throws -> Bool) throws {
    for _ in 0..<4000 {
        if try holds() { return }
        usleep(5000)
    }
    throw TestProblem("never came true: \(what)")
}
