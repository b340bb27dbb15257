import Foundation
import StubdCore
import StubdEngine
import StubdFormats
import StubdRecording
import TestSupport
import Testing

struct SampleExchange {
    /// A method and a target, such as `GET /a`.
    let request: String
    var headers: StubHeaders = [:]
    var body = ""
    let answer: StubResponse
}

func recorded(_ exchanges: SampleExchange...) throws -> (text: String, served: Served) {
    try recorded(exchanges)
}

/// Records the exchanges. Returns the name and the content of every file as one text, and the files being served.
/// - Parameter finishes: False for a recorder that is killed.
func recorded(
    _ exchanges: [SampleExchange], keeping keptNames: [String] = [], volatile: [String] = [], finishes: Bool = true
) throws -> (text: String, served: Served) {
    var hints = OperationHints()
    for name in volatile { try hints.addVolatile(name, context: .tested) }

    let folder = try TemporaryFolder()
    let recorder = Recorder(
        into: try OutputFolder(folder.path, from: .workingFolder), overwrites: false,
        secrets: SecretNames(keeping: keptNames), hints: hints, context: .tested)
    let upstream = try Upstream("https://a.test")
    for exchange in exchanges {
        let (method, target) = exchange.request.cut(at: " ")
        let request = HTTPRequest(method: method, target: target!, headers: exchange.headers, body: exchange.body.bytes)
        let call = try #require(Upstream.pick(for: request, among: [upstream]))
        _ = try recorder.record(call, answer: exchange.answer)
    }
    if finishes { try recorder.finish() }

    var text = ""
    for path in try FileManager.default.subpathsOfDirectory(atPath: folder.path) {
        text += path
        text += FileManager.default.contents(atPath: folder.path + "/" + path)?.lossyText ?? ""
    }
    return (text, try Served(folder))
}
