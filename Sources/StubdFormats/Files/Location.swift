import StubdCore

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

/// An absolute path with no `.` or `..` in it.
package struct Location: Sendable, Hashable {
    /// What is at a path. `other` is a pipe, a socket or a device.
    package enum Kind { case file, folder, other, missing }

    private let parts: [String]

    package static var workingFolder: Location { Location(FileManager.default.currentDirectoryPath, from: nil) }

    /// A relative path starts from `base`, or from the root if that is nil.
    package init(_ path: String, from base: Location?) {
        let isAbsolute = path.utf8.first == UInt8(ascii: "/")
        var parts: [String] = isAbsolute ? [] : base?.parts ?? []
        for part in path.utf8.split(separator: UInt8(ascii: "/")).map(\.lossyText) {
            switch part {
            case ".": break
            case "..": _ = parts.popLast()
            default: parts.append(part)
            }
        }
        self.parts = parts
    }

    package var path: String { "/" + parts.joined(separator: "/") }
    package var name: String { parts.last ?? "" }
    package var parent: Location { Location("..", from: self) }

    /// This location, and each folder above it.
    var withAncestors: [Location] { (0...parts.count).map(prefix) }

    /// In lower case, and empty if there is none.
    package var pathExtension: String {
        guard let dot = name.lastIndex(of: ".") else { return "" }
        return name[dot...].dropFirst().lowercased()
    }

    /// The innermost enclosing folder that has this name.
    func nearest(named name: String) -> Location? {
        guard let index = parts.dropLast().lastIndex(of: name) else { return nil }
        return prefix(index + 1)
    }

    /// A folder counts as inside itself.
    package func isInside(_ folder: Location) -> Bool { parts.starts(with: folder.parts) }

    /// The path as messages show it: relative to `base` if it is inside that, and absolute if not.
    package func shown(from base: Location) -> String {
        guard isInside(base), !base.parts.isEmpty else { return path }
        return self == base ? "." : parts.dropFirst(base.parts.count).joined(separator: "/")
    }

    /// The names in a folder, or nil if it cannot be read.
    var children: [String]? { try? readChildren() }

    /// The bytes of a file, or nil if it cannot be read.
    package var content: [UInt8]? { try? readContent() }

    /// Whether reading it would fail at this moment. That is not so for something that is gone.
    var hasReadFault: Bool {
        switch kind {
        case .file: content == nil
        case .folder: children == nil
        case .missing: lookupFault != nil
        case .other: false
        }
    }

    func readChildren() throws(ReadFault) -> [String] {
        do {
            return try FileManager.default.contentsOfDirectory(atPath: path).sorted()
        } catch {
            throw ReadFault(error)
        }
    }

    func readContent() throws(ReadFault) -> [UInt8] {
        do {
            return Array(try Data(contentsOf: URL(fileURLWithPath: path, isDirectory: false)))
        } catch {
            throw ReadFault(error)
        }
    }

    private func prefix(_ count: Int) -> Location { Location(parts.prefix(count).joined(separator: "/"), from: nil) }
}
