import StubdCore
import StubdEngine
import StubdFormats

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// Writes the files of `stubd record`: a rule file for each method, host and path, and a fixture for each body.
///
/// An exchange here is one request to an upstream (the real service) and its response. Each is written as it happens.
/// A body is searched, redacted and written outside the lock, so that a large one holds up no other exchange.
package final class Recorder: Sendable {
    /// These would make a recording stale, or send a client elsewhere.
    private static let droppedHeaders: [String] = ["Date", "Age", "Via", "Alt-Svc", "Strict-Transport-Security"]

    private let folder: OutputFolder
    private let secrets: SecretNames
    private let context: WorkContext
    private let rewritesURLs: Bool
    private let settings: ReplaySettings
    private let origins: TokenOrigins = TokenOrigins()
    private let recording: Locked<Recording>

    /// - Parameter rewritesURLs: Whether the upstream's URLs in a body are to lead to the replay.
    package init(
        into folder: OutputFolder, overwrites: Bool, secrets: SecretNames, rewritesURLs: Bool = false,
        hints: OperationHints = OperationHints(), context: WorkContext
    ) {
        self.folder = folder
        self.secrets = secrets
        self.context = context
        self.rewritesURLs = rewritesURLs
        let finder = SecretFinder(names: secrets)
        settings = ReplaySettings(
            hints: hints, secrets: secrets, context: context, secretMark: Redactor.mark, matchesOnlyBody: true)
        recording = Locked(
            Recording(in: folder, overwrites: overwrites, finder: finder, settings: settings, origins: origins))
    }

    /// How many exchanges have been recorded.
    package var count: Int { recording.withLock { $0.exchanges.count } }

    /// The paths of the files from which each secret was taken, by the secret's name.
    package var pathsByRedactedName: [String: [String]] { recording.withLock { $0.pathsByRedactedName } }

    /// The files whose rules leave out a value that changes from run to run, by its location, such as `?since`.
    package var pathsByLeftOutLocation: [String: [String]] {
        recording.withLock { $0.ruleFiles.pathsByLocation(\.leftOutLocations) }
    }

    /// The files whose rules ask for an id, because nothing else tells their requests apart, by its location.
    package var pathsByKeptLocation: [String: [String]] {
        recording.withLock { $0.ruleFiles.pathsByLocation(\.keptLocations) }
    }

    /// Records one exchange, and returns a note for the user if there is one.
    ///
    /// A fixture is written before the rule that names it, so that the folder can be loaded at any moment.
    package func record(_ call: UpstreamCall, answer: StubResponse) throws(StubError) -> String? {
        guard let finder = learnSecrets(from: call.request, and: answer) else { return nil }
        let request = SavedRequest(call, sentAt: Date().timeIntervalSince1970, context: context)
        origins.note(request, answer: answer)
        if answer.status == 304 {
            return "a 304 is not recorded, since it is of no use with no cache; clear the client's"
        }
        try Self.checkIsSearchable(answer)

        let ruleRedactor = Redactor(finder, context: context)
        // The pieces of a stream stay in the rule, beside their timing.
        let hasFixture = answer.body != .empty && answer.body.stream == nil
        let bodyRedactor = hasFixture ? Redactor(finder, context: context) : ruleRedactor

        var response = answer.wholeIfComplete
        for name in Self.droppedHeaders { response.headers[name] = nil }
        response.headers = ruleRedactor.redacted(response.headers)
        response.changeContent { bodyRedactor.redacted($0, type: answer.headers["Content-Type"]) }
        let isPart = response.status == 206
        if isPart { try Self.checkIsUnchanged(response, part: answer) }
        let leadsBack = response.leadBackToReplay(of: call, rewritesBody: rewritesURLs && !isPart)

        var exchange = RecordedExchange(
            request, size: call.request.byteCount, response: response, redactor: ruleRedactor, settings: settings,
            origins: origins)
        if hasFixture {
            exchange.fixture = try storeFixture(of: exchange, redactedNames: bodyRedactor.redactedNames)
            exchange.response.body = .empty
        }
        let noteOnFile = try recording.withLock { (recording) throws(StubError) in
            try recording.add(exchange, bodySize: answer.body.size, knownCount: finder.known.count)
        }

        if leadsBack { return noteOnFile }
        let noteOnURL = "\(exchange.fileName) keeps a URL of the upstream, since its text cannot be a template; edit it"
        return [noteOnFile, noteOnURL].compactMap { $0 }.joined(separator: ". ")
    }

    /// Takes the secrets that were learned late out of the earlier files. No exchange is begun after this.
    package func finish() throws(StubError) {
        try recording.withLock { (recording) throws(StubError) in try recording.finish() }
    }

    private static func checkIsUnchanged(_ redacted: StubResponse, part: StubResponse) throws(StubError) {
        guard redacted.body.size != part.body.size else { return }
        throw StubError(
            .unexpectedAnswer,
            "it is a range with a secret in it, and would not fit its place without that; ask for the whole body")
    }

    private static func checkIsSearchable(_ answer: StubResponse) throws(StubError) {
        guard let encoding = answer.contentEncoding, answer.body != .empty else { return }
        throw StubError(
            .unexpectedAnswer,
            "its body has the encoding \(encoding.quoted) and cannot be unpacked, so it cannot be searched for secrets; "
                + "save it by hand")
    }

    /// Both sides are read before either is redacted, since each may repeat a secret that only the other names.
    /// - Returns: A finder that knows every secret so far, or nil if the recording has finished.
    private func learnSecrets(from request: HTTPRequest, and answer: StubResponse) -> SecretFinder? {
        let found = SecretFinder(names: secrets).memorableSecrets(in: request, and: answer, context: context)
        return recording.withLock { recording in
            recording.remember(found)
            return recording.isFinished ? nil : recording.finder
        }
    }

    /// Writes the body of the exchange's response, unless its endpoint has had that body. Returns the fixture's index.
    private func storeFixture(of exchange: RecordedExchange, redactedNames: Set<String>) throws(StubError) -> Int {
        let content = exchange.response.body.content
        let type = exchange.response.headers["Content-Type"]
        let key = RecordedFixtures.Key(name: exchange.fileName, type: type, content: content)
        if let index = recording.withLock({ $0.fixtures.index(of: key) }) { return index }

        let path = recording.withLock { $0.fixtures.claimPath(for: key) }
        try folder.write(content, to: path)
        let fixture = RecordedFixtures.Fixture(key: key, path: path, redactedNames: redactedNames)
        return recording.withLock { $0.fixtures.add(fixture) }
    }
}
