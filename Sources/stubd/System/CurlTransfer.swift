internal import CCurl
import StubdCore

/// One exchange through libcurl. It verifies TLS, follows no redirect, uses no proxy, and decodes no body.
final class CurlTransfer {
    /// Takes the answer as it comes.
    protocol Reader {
        /// It is asked several times a second. The transfer stops once this is false.
        func wantsMore() -> Bool
        /// Takes the status line and the headers of the final answer.
        func read(head: [UInt8])
        func read(body piece: [UInt8])
    }

    enum Failure: Error {
        case noLibrary
        /// The reader wanted no more.
        case stopped
        /// The server's certificate is not trusted.
        case unverified(String)
        case other(String)
    }

    /// 1 MiB.
    private static let largestHead: Int = 1 << 20

    private let reader: any Reader
    /// The lines of the head so far. Nil once the reader has had it.
    private var head: [UInt8]? = []

    init(reader: any Reader) { self.reader = reader }

    /// Sends the request, and blocks until the whole answer has come.
    /// - Parameters:
    ///   - headers: The lines of the headers.
    ///   - caFile: A file of the authorities to trust, or nil for the system's.
    func perform(_ call: UpstreamCall, headers: [String], caFile: String?) throws(Failure) {
        guard let curl = CurlLibrary.functions, let handle = curl.`init`() else { throw .noLibrary }

        // libcurl copies the strings of its options, but not these three, so they must outlive the transfer.
        let headerList: UnsafeMutableRawPointer? = headers.reduce(nil) { list, line in
            curl.append(list, line.headerBytes.map(CChar.init(truncatingIfNeeded:)) + [0])
        }
        let errorBuffer = UnsafeMutablePointer<CChar>.allocate(capacity: STUBD_CURL_ERROR_SIZE)
        // The extra byte gives an empty body an address too.
        let upload = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: call.request.body.count + 1)
        defer {
            curl.cleanup(handle)
            curl.free_list(headerList)
            errorBuffer.deallocate()
            upload.deallocate()
        }
        errorBuffer.pointee = 0
        _ = upload.initialize(from: call.request.body)

        var options = CurlOptions(curl: curl, handle: handle)
        options.setDestination(of: call)
        options.set(STUBD_CURL_HTTPHEADER, pointer: headerList)
        options.set(STUBD_CURL_ERRORBUFFER, pointer: errorBuffer)
        options.setConnection(for: call.request, caFile: caFile)
        options.setMethodAndBody(of: call.request, copiedTo: upload)
        options.setReceiver(self)
        guard !options.wasAnyRefused else { throw .other("libcurl refused an option; it must be 7.55 or later") }

        let code = withExtendedLifetime(self) { CurlSession.run(handle, while: reader.wantsMore) }
        guard code != 0 else { return }
        guard reader.wantsMore() else { throw .stopped }
        guard let code else { throw .other("libcurl could not run the transfer") }

        var reason = String(cString: errorBuffer)
        if reason.isEmpty, let generalReason = curl.strerror(code) {
            reason = String(cString: generalReason)
        }
        throw code == STUBD_CURL_UNVERIFIED ? .unverified(reason) : .other(reason)
    }

    /// Takes a line of the head or a piece of the body. Returns false to stop the transfer.
    fileprivate func take(_ bytes: [UInt8], isHead: Bool) -> Bool {
        if isHead {
            take(headLine: bytes)
        } else {
            reader.read(body: bytes)
        }
        return reader.wantsMore() && (head?.count ?? 0) <= Self.largestHead
    }

    /// Lines that come after the final head are trailers, and are dropped.
    private func take(headLine line: [UInt8]) {
        head? += line
        guard line.allSatisfy(\.isLineEnd), let whole = head else { return }

        // An interim head, such as `HTTP/1.1 100 Continue`, is followed by another.
        let isInterim = whole.drop { $0 != UInt8(ascii: " ") }.starts(with: " 1".utf8)
        head = isInterim ? [] : nil
        if !isInterim { reader.read(head: whole) }
    }
}

/// Sets the options of one libcurl handle. See https://curl.se/libcurl/c/curl_easy_setopt.html.
private struct CurlOptions {
    /// libcurl sends a request again if a connection that it has reused turns out to be dead. That is harmless only for
    /// these methods, so any other gets a new connection. See https://www.rfc-editor.org/rfc/rfc9110#section-9.2.1.
    private static let safeMethods: [String] = ["GET", "HEAD", "OPTIONS"]

    let curl: stubd_curl
    let handle: UnsafeMutableRawPointer
    var wasAnyRefused: Bool = false

    mutating func setDestination(of call: UpstreamCall) {
        let visibleASCII = UInt8(ascii: "!")...UInt8(ascii: "~")
        let target = PercentEncoding.encode(call.target.utf8) { visibleASCII.contains($0) }

        set(STUBD_CURL_URL, pointer: call.upstream.origin)
        set(STUBD_CURL_REQUEST_TARGET, pointer: target)
        // An empty proxy also turns off the one that the environment names.
        set(STUBD_CURL_PROXY, pointer: "")
    }

    mutating func setConnection(for request: HTTPRequest, caFile: String?) {
        if let caFile {
            set(STUBD_CURL_CAINFO, pointer: caFile)
            // libcurl would also trust its built-in folder of authorities. A build that has none refuses this option.
            _ = stubd_curl_set_pointer(curl, handle, Int32(STUBD_CURL_CAPATH), nil)
        }
        set(STUBD_CURL_NOSIGNAL, number: 1)
        set(STUBD_CURL_HTTP_VERSION, number: STUBD_CURL_HTTP_1_1)
        if !Self.safeMethods.contains(request.method) {
            set(STUBD_CURL_FRESH_CONNECT, number: 1)
            set(STUBD_CURL_FORBID_REUSE, number: 1)
        }
    }

    mutating func setMethodAndBody(of request: HTTPRequest, copiedTo upload: UnsafeMutableBufferPointer<UInt8>) {
        if !request.body.isEmpty || ["POST", "PUT", "PATCH"].contains(request.method) {
            set(STUBD_CURL_POSTFIELDSIZE, number: request.body.count)
            set(STUBD_CURL_POSTFIELDS, pointer: upload.baseAddress)
        }

        if request.method == "HEAD" {
            set(STUBD_CURL_NOBODY, number: 1)
        } else {
            set(STUBD_CURL_CUSTOMREQUEST, pointer: request.method)
        }
    }

    /// Sends the answer's head and body to the transfer, which the caller must keep alive.
    mutating func setReceiver(_ transfer: CurlTransfer) {
        let context = Unmanaged.passUnretained(transfer).toOpaque()
        set(STUBD_CURL_WRITEDATA, pointer: context)
        set(STUBD_CURL_HEADERDATA, pointer: context)

        setCallback(STUBD_CURL_WRITEFUNCTION) { bytes, itemSize, itemCount, context in
            receive(bytes, count: itemSize * itemCount, context: context, isHead: false)
        }
        setCallback(STUBD_CURL_HEADERFUNCTION) { bytes, itemSize, itemCount, context in
            receive(bytes, count: itemSize * itemCount, context: context, isHead: true)
        }
    }

    mutating func set(_ option: Int, pointer: UnsafeRawPointer?) {
        recordResult(stubd_curl_set_pointer(curl, handle, Int32(option), pointer))
    }

    private mutating func set(_ option: Int, number: Int) {
        recordResult(stubd_curl_set_number(curl, handle, Int32(option), number))
    }

    private mutating func setCallback(_ option: Int, _ callback: stubd_curl_callback) {
        recordResult(stubd_curl_set_callback(curl, handle, Int32(option), callback))
    }

    private mutating func recordResult(_ code: Int32) {
        if code != 0 {
            wasAnyRefused = true
        }
    }
}

/// Passes bytes from libcurl to the transfer in `context`. Returning less than `count` makes libcurl stop.
private func receive(
    _ bytes: UnsafeMutablePointer<CChar>?, count: Int, context: UnsafeMutableRawPointer?, isHead: Bool
) -> Int {
    guard let context else { return 0 }

    let transfer = Unmanaged<CurlTransfer>.fromOpaque(context).takeUnretainedValue()
    let wasAccepted = transfer.take(Array(UnsafeRawBufferPointer(start: bytes, count: count)), isHead: isHead)
    return wasAccepted ? count : 0
}
