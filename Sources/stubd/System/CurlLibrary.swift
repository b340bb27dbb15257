internal import CCurl

/// libcurl, which is loaded on first use.
enum CurlLibrary {
    /// libcurl's functions, or nil if it is not installed. Sharing them is safe, because they are only ever read.
    nonisolated(unsafe) static let functions: stubd_curl? = {
        #if os(Linux)
        let names = ["libcurl.so.4", "libcurl-gnutls.so.4"]
        #else
        // Given a bare name, dyld would also look in the working folder, and load whatever stands there.
        let names = ["/usr/lib/libcurl.4.dylib"]
        #endif

        var curl = stubd_curl()
        for name in names {
            if stubd_curl_load(name, &curl) == 1 { return curl }
        }
        return nil
    }()

    static var isAvailable: Bool { functions != nil }
}
