import StubdCore
import StubdFormats

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// A folder into which rules and fixtures are written.
package struct OutputFolder: Sendable {
    private let folder: Location
    /// The path as the user gave it, with a slash at its end, for messages.
    private let shownPath: String

    package init(_ path: String, from base: Location) throws(StubError) {
        folder = Location(path, from: base)
        shownPath = path.hasSuffix("/") ? path : path + "/"
        guard folder.kind == .folder || !folder.isTaken else {
            throw StubError(.invalidInput, "\(path.quoted) is not a folder; name a folder, or one that can be made")
        }
    }

    /// Creates the folder and checks it, so that a recording fails at its start and loses no exchange.
    package func checkWritable() throws(StubError) {
        try? FileManager.default.createDirectory(atPath: folder.path, withIntermediateDirectories: true)
        guard folder.kind == .folder, FileManager.default.isWritableFile(atPath: folder.path) else {
            throw StubError(
                .invalidInput, "cannot write to \(shownPath.printable); check its permissions, or choose another --out")
        }
    }

    /// Whether something is at the path. A dangling link counts too, because writing would replace it.
    package func contains(_ path: String) -> Bool { Location(path, from: folder).isTaken }

    /// Without `force`, it writes nothing at all if one of the files exists.
    package func write(_ files: [RuleExport.File], force: Bool) throws(StubError) {
        let existing = force ? [] : files.map(\.path).filter(contains)
        if let first = existing.first {
            let more = existing.count > 1 ? ", and so do \(existing.count - 1) more" : ""
            throw StubError(
                .invalidInput,
                "\(shown(first)) exists\(more); nothing was written. Choose another --out, or pass --force"
            )
        }
        for file in files { try write(file.content, to: file.path) }
    }

    /// Writes one file atomically, so that it appears whole or not at all.
    package func write(_ content: [UInt8], to path: String) throws(StubError) {
        let file = Location(path, from: folder)
        guard file.parent.resolved.isInside(folder.resolved) else {
            throw StubError(
                .invalidInput, "\(shown(path)) leads out of the folder through a link; remove the link"
            )
        }

        do {
            try FileManager.default.createDirectory(atPath: file.parent.path, withIntermediateDirectories: true)
            try Data(content).write(to: URL(fileURLWithPath: file.path, isDirectory: false), options: .atomic)
        } catch {
            let isFull = (error as? CocoaError)?.code == .fileWriteOutOfSpace
            let advice =
                isFull ? "the disk is full, so free some space" : "check its folder's permissions and the free space"
            throw StubError(.invalidInput, "cannot write \(shown(path)); \(advice)")
        }
    }

    /// Keeps any other recorder out of the folder, until this process ends.
    package func lockForRecording() throws(StubError) {
        guard FolderLock.take(folder.path) else {
            throw StubError(
                .invalidInput, "another stubd is recording to \(shownPath.printable); stop it, or choose another --out")
        }
    }

    /// Nil if the file is gone.
    func read(_ path: String) throws(StubError) -> [UInt8]? {
        guard contains(path) else { return nil }
        guard let content = FileManager.default.contents(atPath: Location(path, from: folder).path) else {
            throw StubError(.invalidInput, "cannot read \(shown(path)) again; check its permissions")
        }
        return Array(content)
    }

    func remove(_ path: String) throws(StubError) {
        try? FileManager.default.removeItem(atPath: Location(path, from: folder).path)
        if contains(path) { throw StubError(.invalidInput, "cannot remove \(shown(path)); remove it by hand") }
    }

    /// A file's path as messages show it.
    private func shown(_ path: String) -> String { (shownPath + path).printable }
}
