import StubdCore

#if canImport(FoundationEssentials)
import FoundationEssentials
#else
import Foundation
#endif

extension FileLoader {
    /// How many files a templated path may match.
    private static let maxTemplateMatches: Int = 10_000
    /// The size in bytes above which a fixture is served from disk, unless it is a template or is being imported.
    static let largestInMemory: Int = 8 << 20

    /// Reads fixtures for a rule decoder. Their paths are relative to `start`, and must stay inside `folder`.
    func fixtureSource(from start: Location, inside folder: Location, onUse: @escaping () -> Void = {}) -> FixtureSource
    {
        FixtureSource(
            one: { path, needsContent in
                onUse()
                return try self.body(path, from: start, inside: folder, needsContent: needsContent)
            },
            all: { path in
                onUse()
                return try self.fixtures(fitting: path, from: start, inside: folder)
            })
    }

    /// The body that serves a fixture. A large one stays on disk unless its content is needed, as for a template.
    func body(_ path: String, from start: Location, inside folder: Location, needsContent: Bool) throws(StubError)
        -> StubResponse.Body
    {
        let location = Location(path, from: start)
        let key = BodyKey(location: location, folder: folder)
        if case .file(_, let content)? = bodies[key] { return .file(path: path, content: content) }

        let target = try resolve(location, inside: folder, writtenAs: path)
        if !needsContent, !keepsAllInMemory, target.kind == .file,
            let size = FileStamp(path: target.path)?.size,
            size > Self.largestInMemory
        {
            largeFixtures.insert(target)
            return .largeFile(path: path, location: target.path, size: size)
        }

        let body = StubResponse.Body.file(path: path, content: try fixture(path, from: start, inside: folder))
        bodies[key] = body
        return body
    }

    /// Reads a fixture once, however many rules name it.
    func fixture(_ path: String, from start: Location, inside folder: Location) throws(StubError) -> [UInt8] {
        let location = Location(path, from: start)
        let target = try resolve(location, inside: folder, writtenAs: path)
        if let cached = fixtures[target] { return cached }

        switch target.kind {
        case .missing:
            if let fault = target.lookupFault { throw fixtureError(for: fault, at: target, writtenAs: path) }
            let advice = advice(
                forMissing: location, otherwise: "add it, or give its path from \(shown(start).quoted)")
            throw StubError(
                .invalidInput, "the fixture \(path.quoted) does not exist at \(shown(location).printable); \(advice)")
        case .folder, .other:
            throw StubError(.invalidInput, "the fixture \(path.quoted) is not a plain file; name a file")
        case .file:
            do {
                let content = try target.readContent()
                fixtures[target] = content
                return content
            } catch {
                throw fixtureError(for: error, at: target, writtenAs: path)
            }
        }
    }

    /// Reads a file that is a part of another, such as one that a `$ref` names. It is watched, and is no fixture.
    func part(_ file: Location, inside folder: Location) throws(StubError) -> [UInt8] {
        let name = shown(file).quoted
        guard let target = watchedTarget(of: file, inside: folder) else {
            throw StubError(
                .invalidInput,
                "\(name) is outside the stubs folder \(shown(folder).quoted) (name a folder that holds both)")
        }

        guard target.kind == .file else {
            if let fault = target.lookupFault {
                throw StubError(.invalidInput, record(fault, at: target, called: name))
            }
            throw StubError(
                .invalidInput, "there is no file \(name) (\(advice(forMissing: file, otherwise: "add it")))")
        }
        do {
            return try target.readContent()
        } catch {
            throw StubError(.invalidInput, record(error, at: target, called: name))
        }
    }

    /// Reads every file that a templated path could name: those whose path starts with the text before the first tag,
    /// and ends with the text after the last. So `users/{{id}}.json` gives every `.json` file under `users`. Hidden
    /// files and rule files are skipped.
    func fixtures(fitting template: String, from start: Location, inside folder: Location) throws(StubError) -> [String:
        [UInt8]]
    {
        let text = template.bytes
        let firstTag = text.firstRange(of: "{{".utf8)?.lowerBound ?? 0
        let lastBrace = text.lastIndex(of: UInt8(ascii: "}")) ?? -1
        let prefix = text[..<firstTag]
        let suffix = text[(lastBrace + 1)...].lossyText

        let lastSlash = prefix.lastIndex(of: UInt8(ascii: "/")) ?? -1
        let topFolder = prefix.prefix(lastSlash + 1).lossyText
        // This throws for a template such as `../{{name}}` that leaves `folder`, before any folder is listed.
        _ = try resolve(Location(topFolder, from: start), inside: folder, writtenAs: template)

        var contents: [String: [UInt8]] = [:]
        var visited: Set<Location> = []
        var pendingFolders = [topFolder]
        while let parentPath = pendingFolders.popLast() {
            let parent = Location(parentPath, from: start)
            guard visited.insert(parent.resolved).inserted else { continue }

            let names = try fixtureNames(in: parent)
            for name in names where !name.hasPrefix(".") && !name.hasSuffix(StubFile.ownSuffix) {
                let path = parentPath + name
                guard path.utf8.starts(with: prefix),
                    let target = try? resolve(Location(name, from: parent), inside: folder, writtenAs: path)
                else { continue }
                if target.kind == .folder {
                    pendingFolders.append(path + "/")
                } else if target.kind == .file, path.hasSuffix(suffix) {
                    contents[path] = try fixture(path, from: start, inside: folder)
                } else if let fault = target.lookupFault {
                    throw fixtureError(for: fault, at: target, writtenAs: path)
                }
                guard contents.count <= Self.maxTemplateMatches else {
                    throw StubError(
                        .invalidInput,
                        "more than \(Self.maxTemplateMatches) files fit \(template.quoted); start it with a folder")
                }
            }
        }

        guard !contents.isEmpty else {
            throw StubError(.invalidInput, "no file fits \(template.quoted) from \(shown(start).printable); add one")
        }
        return contents
    }

    /// The names in a folder of fixtures. There are none if it does not exist.
    private func fixtureNames(in folder: Location) throws(StubError) -> [String] {
        do {
            return try folder.readChildren()
        } catch {
            if error.meansMissing { return [] }
            throw StubError(.invalidInput, record(error, at: folder, called: "the folder \(shown(folder).quoted)"))
        }
    }

    private func fixtureError(for fault: ReadFault, at target: Location, writtenAs path: String) -> StubError {
        StubError(.invalidInput, record(fault, at: target, called: "the fixture \(path.quoted)"))
    }

    /// Follows links, and records the location so that a change to it is noticed. Nil for a target outside `folder`.
    private func watchedTarget(of location: Location, inside folder: Location) -> Location? {
        let target = location.resolved
        guard target.isInside(folder.resolved), allows(target) else { return nil }
        stamps.record(location)
        return target
    }

    /// The target of a fixture's path. It throws for one outside `folder`.
    private func resolve(_ location: Location, inside folder: Location, writtenAs path: String) throws(StubError)
        -> Location
    {
        guard let target = watchedTarget(of: location, inside: folder) else {
            throw StubError(
                .invalidInput,
                "the fixture \(path.quoted) is outside the folder \(shown(folder).quoted); move or copy it there")
        }
        return target
    }
}
