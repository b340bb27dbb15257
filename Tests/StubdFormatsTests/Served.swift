import StubdCore
import StubdEngine
import StubdFormats
import StubdRecording
import TestSupport
import Testing

/// Serves files in two ways at once: as they are, and as `stubd import` writes them. Each request goes to both, and the
/// test fails if their replies differ.
final class Served {
    let setup: Setup
    private var direct: Responder
    private var imported: Responder

    convenience init(_ files: [String: String], path: String = ".", options: FormatOptions = .tested) throws {
        try self.init(TemporaryFolder(files), path: path, options: options)
    }

    init(_ folder: TemporaryFolder, path: String = ".", config: String? = nil, options: FormatOptions = .tested) throws
    {
        let importFolder = try TemporaryFolder()
        defer { withExtendedLifetime((folder, importFolder)) {} }

        let stubs = config == nil ? [path] : nil
        setup = try Setup(configPath: config, stubs: stubs, base: Location(folder.path, from: nil), options: options)
        try OutputFolder(importFolder.path, from: .workingFolder).write(RuleExport(setup.files).files, force: false)
        let importedSetup = try Setup(configPath: nil, stubs: [importFolder.path], base: .workingFolder)

        direct = Responder(files: setup.rules, journal: Journal(entryLimit: 0, byteLimit: 0))
        imported = Responder(files: importedSetup.rules, journal: Journal(entryLimit: 0, byteLimit: 0))
    }

    var warnings: [String] { setup.warnings.map(\.description) }
    var errors: [String] { setup.errors.map(\.description) }

    /// Sends a request such as `GET /a`. Nil for a miss.
    func reply(_ line: String, _ headers: StubHeaders = [:], body: String = "") -> Reply? {
        let (method, target) = line.cut(at: " ")
        let request = HTTPRequest(
            method: method, target: target!, headers: headers.filling(from: ["Host": "localhost"]), body: body.bytes)

        let directReply = Self.reply(to: request, from: &direct)
        let importedReply = Self.reply(to: request, from: &imported)
        #expect(
            directReply.map(Self.summary) == importedReply.map(Self.summary),
            "\(line) is answered differently after an import")
        return directReply
    }

    /// The body of the reply. Nil for a miss.
    func text(_ line: String, _ headers: StubHeaders = [:], body: String = "") -> String? {
        reply(line, headers, body: body)?.body.bytesInMemory.lossyText
    }

    private static func reply(to request: HTTPRequest, from responder: inout Responder) -> Reply? {
        let result = responder.answer(request, connection: 1)
        return result.entry.miss == nil ? result.answer.reply : nil
    }

    /// What must be the same after an import. That excludes `Accept-Ranges`, which only a body in a fixture has.
    private static func summary(of reply: Reply) -> String {
        let headers = reply.headers.filter { $0.name != "Accept-Ranges" }.map { "\($0)" }.sorted()
        let body = reply.body
        return "\(reply.status) \(headers) \(body.bytesInMemory) \(reply.delay) \(body.schedule) \(reply.delivery)"
    }
}
