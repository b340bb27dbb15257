import StubdCore
import StubdEngine
import StubdFormats

/// Writes the files of `stubd record`: a rule file for each method, host and path, and a fixture for each body.
///
/// An exchange here is one request to an upstream (the real service) and its response. Each is written as it happens.
package struct Recorder: Sendable {
    /// These would make a recording stale, or send a client elsewhere.
    private static let droppedHeaders: [String] = ["Date", "Age", "Via", "Alt-Svc", "Strict-Transport-Security"]

    private let folder: OutputFolder
    private let overwrites: Bool
    /// Whether the upstream's URLs in a body are to lead to the replay.
    package var rewritesURLs: Bool = false
    private var redactor: Redactor
    /// Each key is a matcher for a method, a host and a path.
    private var endpoints: [StubMatcher: RecordedEndpoint] = [:]
    /// The files that this recording writes. The paths are in lower case, because some file systems ignore case.
    private var claimedPaths: Set<String> = []
    /// How many exchanges have been recorded.
    package private(set) var count: Int = 0

    package init(into folder: OutputFolder, overwrites: Bool, secrets: SecretNames, context: WorkContext) {
        self.folder = folder
        self.overwrites = overwrites
        redactor = Redactor(names: secrets, context: context)
    }

    /// Records one exchange, and returns a note for the user if there is one.
    ///
    /// A fixture is written before the rule that names it, so that the folder can be loaded at any moment.
    package mutating func record(_ call: UpstreamCall, answer: StubResponse) throws(StubError) -> String? {
        if let reason = Self.reasonNotToRecord(answer) { return reason }
        if let encoding = answer.headers["Content-Encoding"], answer.body != .empty,
            !encoding.equalsIgnoringCase("identity")
        {
            throw StubError(
                .unexpectedAnswer,
                "its body has the encoding \(encoding.quoted) and cannot be unpacked, so it cannot be searched for "
                    + "secrets; save it by hand")
        }

        let request = call.request
        let requestBody = request.unpackedBody(context: redactor.context)
        redactor.learn(fromText: request.target.bytes)
        redactor.learn(headers: request.headers, body: requestBody)
        redactor.learn(headers: answer.headers, body: answer.body.content)

        var matcher = redactor.matcher(for: request)
        matcher.hosts = Self.host(of: call).map { [.equals($0)] } ?? []
        let key = matcher.withoutQuery
        let preferredStem = RuleExport.name(for: key)
        var endpoint = endpoints[key] ?? RecordedEndpoint(stem: unusedStem(preferredStem, suffix: StubFile.ownSuffix))
        let note = noteOfExistingFile(for: endpoint, preferredStem: preferredStem)
        claimedPaths.insert(endpoint.stem.lowercased() + StubFile.ownSuffix)

        let response = try store(answer, to: call, for: &endpoint)
        let rulesChanged = endpoint.add(response, request: matcher, body: redactor.matcher(ofBody: request))
        if rulesChanged {
            try folder.write(RuleExport.ruleFile(endpoint.rules), to: endpoint.stem + StubFile.ownSuffix)
        }

        endpoints[key] = endpoint
        count += 1
        return note
    }

    private static func reasonNotToRecord(_ answer: StubResponse) -> String? {
        switch answer.status {
        case 304: "a 304 is not recorded, since it is of no use with no cache; clear the client's"
        case 206: "a 206 is not recorded, since it is only a part; ask for the whole, and the fixture serves ranges"
        default: nil
        }
    }

    /// The host that the rule asks for, or nil for any.
    private static func host(of call: UpstreamCall) -> String? {
        guard call.request.isAddressedLocally else { return call.request.host }
        // With the upstream `https://api.test/v1`, the app's `/users` is that host's `/v1/users`. The rule has the
        // app's path, so it must not name the host.
        return call.upstream.basePath.isEmpty ? call.upstream.host : nil
    }

    /// Tells the user, once, if an endpoint got a numbered file because a file from before this recording has its name.
    private func noteOfExistingFile(for endpoint: RecordedEndpoint, preferredStem: String) -> String? {
        let suffix = StubFile.ownSuffix
        guard endpoint.isEmpty, !overwrites, endpoint.stem != preferredStem else { return nil }
        guard !claimedPaths.contains(preferredStem.lowercased() + suffix) else { return nil }
        return
            "\(preferredStem)\(suffix) exists, so this went to \(endpoint.stem)\(suffix); keep one of them, or pass --force"
    }

    /// Redacts a response and writes its body to a fixture. Returns the response as the rule has it.
    private mutating func store(_ answer: StubResponse, to call: UpstreamCall, for endpoint: inout RecordedEndpoint)
        throws(StubError) -> StubResponse
    {
        let type = answer.headers["Content-Type"]
        var response = answer
        for name in Self.droppedHeaders { response.headers[name] = nil }
        response.headers = redactor.redacted(response.headers)
        response.changeContent { [redactor] in redactor.redacted($0, type: type) }
        response = response.leadingBackToReplay(of: call, rewritesBody: rewritesURLs)

        // The pieces of a stream stay in the rule, beside their timing.
        guard response.body != .empty, response.body.stream == nil else { return response }

        let path = try writeFixture(response.body.content, type: type, for: &endpoint)
        // A rule file holds only the fixture's path, so the content need not stay in memory.
        response.body = .file(path: path, content: [])
        return response
    }

    /// Returns the fixture's path. An endpoint's equal bodies share one file.
    private mutating func writeFixture(_ content: [UInt8], type: String?, for endpoint: inout RecordedEndpoint)
        throws(StubError) -> String
    {
        let hash = [content, (type ?? "").bytes].hashValue
        if let path = endpoint.fixturePathByHash[hash] { return path }

        let suffix = "." + MediaType.fileExtension(of: type)
        let path = unusedStem("fixtures/" + endpoint.stem, suffix: suffix) + suffix
        try folder.write(content, to: path)
        claimedPaths.insert(path.lowercased())
        endpoint.fixturePathByHash[hash] = path
        return path
    }

    /// The first of `stem`, `stem-2`, `stem-3` and so on whose file may be written.
    private func unusedStem(_ stem: String, suffix: String) -> String {
        var candidate = stem
        var number = 1
        while !mayWrite(candidate + suffix) {
            number += 1
            candidate = "\(stem)-\(number)"
        }
        return candidate
    }

    private func mayWrite(_ path: String) -> Bool {
        !claimedPaths.contains(path.lowercased()) && (overwrites || !folder.contains(path))
    }
}
