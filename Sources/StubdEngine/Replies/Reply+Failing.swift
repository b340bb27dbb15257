import StubdCore

/// What each failure does to a reply.
extension Reply {
    /// The body that a failure damages when the reply has no suitable body of its own.
    private static let builtInJSON: [UInt8] =
        #"{"message":"stubd damaged this body on purpose","items":[1,2,3,4,5,6,7,8]}"#.bytes
    /// A PNG image of one transparent pixel.
    private static let builtInPNG: [UInt8] =
        Base64.decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=")
        ?? []
    /// A valid gzip header (https://www.rfc-editor.org/rfc/rfc1952#section-2.3).
    private static let gzipHeader: [UInt8] = [0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3]
    /// A gzip header and then a deflate block of the reserved type, which no decoder may accept
    /// (https://www.rfc-editor.org/rfc/rfc1951#section-3.2.3).
    private static let corruptGzip: [UInt8] = gzipHeader + Array(repeating: 0xFF, count: 22)
    /// The headers that describe the body or its framing, or that take the place of a gRPC answer's body.
    private static let bodyHeaders: [String] = [
        "Content-Type", "Content-Encoding", "Content-Length", "Transfer-Encoding", GRPCFraming.statusHeader,
        GRPCFraming.messageHeader,
    ]

    /// This reply with its own `failure` applied, as opposed to a forced one. Nil if it has no failure, or if the
    /// failure cannot apply to the request.
    func withOwnFailure(definitions: FailureDefinitions, for request: HTTPRequest) -> Reply? {
        guard let failure else { return nil }
        return failing(with: failure, definitions: definitions, for: request)
    }

    /// This reply with a failure applied, or nil if the failure cannot apply to the request.
    func failing(with failure: StubFailure, definitions: FailureDefinitions, for request: HTTPRequest) -> Reply? {
        if let custom = definitions.customFailure(for: failure) {
            return failing(withCustom: custom, definitions: definitions, for: request)
        }

        guard let effect = failure.effect, canShow(failure, for: request) else { return nil }

        var reply = failure.damagesBody ? withBodyToDamage : self
        if webSocket != nil, failure.socketFault == nil { reply.webSocket = nil }
        switch effect {
        case .answer(let response):
            return replaced(by: definitions.applyingErrorBody(to: response, of: failure))
        case .replaceStatus(let status):
            reply.status = status
        case .endEarly:
            return request.method == "HEAD" ? nil : endingEarly
        case .redirectToItself:
            return replaced(by: .status(307, headers: ["Location": Self.redirectLocation(for: request)]))
        case .handshake where !request.isForwarded:
            // Only the Swift client's forwarder can still report a failed handshake, by throwing a `URLError`. A
            // request that came another way is past its TLS handshake, or had none.
            return nil
        case .urlError, .handshake:
            // This reply only carries the code to the forwarder, which throws the `URLError` in place of the 502.
            let errorCode = String(failure.urlErrorCode ?? -1)
            reply = replaced(by: .status(502, headers: [Forwarding.errorHeader: errorCode]))
            reply.isURLError = true
        case .damage(let damage):
            reply.apply(damage)
        case .end(let ending, at: .midBody):
            reply.delivery = .cut(after: reply.body.size / 2, then: ending)
        case .end(let ending, at: .midHeaders):
            reply.delivery = .broken(.partialHead, then: ending)
        case .end(let ending, at: .beforeResponse):
            reply.delivery = .broken(.nothing, then: ending)
        case .garbage:
            reply.delivery = .broken(.garbage, then: .close)
        case .refuse, .ignoreConnection:
            // The port is closed, so this request came on a connection that was already open. That connection is reset.
            reply.delivery = .broken(.nothing, then: .reset)
        case .failSocket:
            reply.webSocket?.fail(with: failure)
        case .endStream(let fault):
            reply.delivery = .broken(.endedStream(fault), then: .close)
        case .grpcStatus(let status):
            return replaced(by: .grpc(status: status, statusMessage: "stubd failed this call on purpose"))
        case .omitTrailers:
            guard isGRPC || body.size == 0 else { return nil }
            if !isGRPC { reply = replaced(by: .grpc()) }
            reply.omitStatus()
        }
        return reply
    }

    /// Whether the request and this reply have what a built-in failure needs.
    private func canShow(_ failure: StubFailure, for request: HTTPRequest) -> Bool {
        switch failure.needs {
        case .reusedConnection: return request.isOnReusedConnection
        case .webSocket: return webSocket != nil
        case .http2: return request.isHTTP2
        case .grpc: return request.isGRPC
        default: break
        }
        if webSocket != nil, failure.altersRuleAnswer { return false }
        return !(failure.damagesBody && request.method == "HEAD")
    }

    private func failing(withCustom custom: CustomFailure, definitions: FailureDefinitions, for request: HTTPRequest)
        -> Reply?
    {
        var reply: Reply
        if custom.replacesAnswer {
            reply = replaced(by: custom.response)
        } else {
            reply = self
            reply.headers = custom.response.headers.filling(from: headers)
        }
        reply.delay += custom.response.delay
        reply.bandwidth = custom.response.bandwidth ?? bandwidth

        // A custom failure can build on a built-in one, and never on another custom one.
        guard let builtIn = custom.response.failure else { return reply }
        return reply.failing(with: builtIn, definitions: definitions.withoutCustom, for: request)
    }

    /// A reply for another response that keeps this one's delay, its bandwidth, and the headers that are not about
    /// the body.
    private func replaced(by response: StubResponse) -> Reply {
        var reply = Reply(response)
        reply.headers = headersApartFromBody.filling(from: reply.headers)
        reply.delay = delay
        reply.bandwidth = bandwidth
        return reply
    }

    private var headersApartFromBody: StubHeaders {
        var kept = headers
        for name in Self.bodyHeaders {
            kept[name] = nil
        }
        return kept
    }

    /// The `Location` that sends a request back to its own target.
    private static func redirectLocation(for request: HTTPRequest) -> String {
        // A backslash is encoded too, because some clients read it as a slash.
        let target = PercentEncoding.encode(request.target.utf8) { byte in
            let isVisibleASCII = byte >= UInt8(ascii: "!") && byte <= UInt8(ascii: "~")
            return isVisibleASCII && byte != UInt8(ascii: "\\")
        }

        // A client would read `//a/b` as the host `a`, and leave the stub. `/.//a/b` resolves to the path `//a/b`.
        if target.hasPrefix("//") { return "/." + target }
        if target.hasPrefix("/") { return target }
        return "/" + target
    }

    // MARK: Damaging the body

    /// This reply with a body that is not empty, a status that allows a body, and no framing headers of the rule's.
    private var withBodyToDamage: Reply {
        var reply = self
        if !StubResponse.allowsBody(status) {
            reply.status = 200
        }
        if body.size == 0, isGRPC {
            // A status among the headers would end the call before the client gets to the body.
            reply.headers[GRPCFraming.statusHeader] = nil
            reply.body.replaceContent(with: GRPCFraming.frame([]))
        } else if body.size == 0 {
            reply.setBody(Self.builtInJSON, type: MediaType.json)
        }
        reply.headers["Transfer-Encoding"] = nil
        reply.headers["Content-Length"] = nil
        return reply
    }

    private mutating func setBody(_ content: [UInt8], type: String) {
        body.replaceContent(with: content)
        headers = headersApartFromBody.filling(from: ["Content-Type": type])
    }

    private mutating func apply(_ damage: StubFailure.Damage) {
        switch damage {
        case .changedBody:
            // `FailureInjector` has the new body, and puts it in afterwards.
            break
        case .graphQLPartial:
            failOneGraphQLField()
        case .emptyBody:
            body.replaceContent(with: [])
            headers["Content-Encoding"] = nil
        case .corruptGzip:
            body.replaceContent(with: Self.corruptGzip)
            headers["Content-Encoding"] = "gzip"
        case .wrongContentType:
            if MediaType.essence(headers["Content-Type"]).hasPrefix("image/") {
                setBody(Self.builtInJSON, type: MediaType.json)
            } else {
                setBody(Self.builtInPNG, type: "image/png")
            }
        case .malformedJSON:
            makeJSONMalformed()
        case .badChunk:
            // The one valid chunk is cut from the bytes in memory, and a body in a file has none.
            if body.isInFile {
                body.replaceContent(with: Self.builtInJSON)
            }
            delivery = .broken(.badFraming, then: .close)
        }
    }

    private mutating func makeJSONMalformed() {
        let isPlainJSON = headers["Content-Encoding"] == nil && MediaType.isJSON(effectiveContentType)
        if !isPlainJSON {
            setBody(Self.builtInJSON, type: MediaType.json)
        }

        if body.isInFile {
            body = body.slice(0..<body.size / 2)
        } else {
            body.replaceContent(with: Self.invalidFirstHalf(of: body.bytesInMemory))
        }
    }

    /// The first half of a JSON text, cut between two characters. The result is never empty and never valid JSON.
    private static func invalidFirstHalf(of json: [UInt8]) -> [UInt8] {
        let whole = json.trimmingBlanks
        var end = whole.startIndex + whole.count / 2
        while end > whole.startIndex, whole[end].isUTF8Continuation {
            end -= 1
        }
        let half = Array(whole[..<end])

        // Half of `1234` is still valid JSON, and an empty body is a different failure. A leading `[` fixes both cases.
        if half.isEmpty || (try? JSON.parse(half)) != nil {
            return "[".bytes + half
        }
        return half
    }

    /// The declared content type, except that a JSON object or list that has only a generic type counts as JSON.
    /// Clients decode such a body as JSON all the same.
    var effectiveContentType: String? {
        let declared = headers["Content-Type"]
        let isGeneric = ["", "text/plain", MediaType.binary].contains(MediaType.essence(declared))
        guard isGeneric else { return declared }

        let content = body.bytesInMemory.trimmingBlanks
        let isObject = content.first == UInt8(ascii: "{") && content.last == UInt8(ascii: "}")
        let isList = content.first == UInt8(ascii: "[") && content.last == UInt8(ascii: "]")
        return isObject || isList ? MediaType.json : declared
    }
}
