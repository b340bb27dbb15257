#if canImport(Testing)
import Testing
#endif
#if canImport(XCTest)
import XCTest
#endif

/// The line of the test that called the harness, which is where its failures are reported.
struct CallSite: Sendable, CustomStringConvertible {
    private let fileID: String
    private let filePath: StaticString
    private let line: UInt
    private let column: UInt

    init(_ fileID: String, _ filePath: StaticString, _ line: UInt, _ column: UInt) {
        self.fileID = fileID
        self.filePath = filePath
        self.line = line
        self.column = column
    }

    var path: String { filePath.description }
    var description: String { "\(path.split(separator: "/").last ?? ""):\(line)" }

    /// Fails the running test, under either framework. Each drops what is reported to the other.
    func fail(_ message: String) {
        #if canImport(Testing)
        // This comes first even with no current test: a detached task hides the test, and its failure must not be lost.
        Issue.record(
            Comment(rawValue: message),
            sourceLocation: SourceLocation(fileID: fileID, filePath: path, line: Int(line), column: Int(column)))
        if Test.current != nil { return }
        #endif
        #if canImport(XCTest)
        XCTFail(message, file: filePath, line: line)
        #endif
    }
}
