#if os(Linux) || os(macOS)
import StubdCore
import StubdEngine

/// Finds and reads `*.stubs.json` files.
struct RuleFiles {
    private struct Found {
        let file: Location
        /// The stubs folder, inside which its fixtures must lie.
        let folder: Location
    }

    private static let suffix: String = ".stubs.json"

    private let loader: FileLoader
    private var found: [Found] = []
    /// Resolved, so that a link which loops, or a path that is given twice, is read once.
    private var visited: Set<Location> = []

    init(under roots: [Location], loader: FileLoader) {
        self.loader = loader
        for root in roots { search(root: root) }
        found.sort { $0.file.path.utf8.lexicographicallyPrecedes($1.file.path.utf8) }
    }

    var count: Int { found.count }

    /// Every rule in file order. Its id is its file and line, and a count if other rules start on that line.
    func rules(customFailures: [String]) -> [(id: String, rule: StubRule)] {
        found.flatMap { item -> [(id: String, rule: StubRule)] in
            guard let reader = loader.reader(for: item.file) else { return [] }
            defer { loader.diagnostics += reader.diagnostics }
            let decoder: RuleDecoder = RuleDecoder(
                reader: reader, customFailures: customFailures, regexFault: Pattern.fault
            ) {
                path in try loader.fixture(path, besides: item.file, inside: item.folder)
            }
            var rulesOnLine: [Int: Int] = [:]
            return (reader.root().map(decoder.ruleFile) ?? []).map { rule, line in
                let place: Int = (rulesOnLine[line] ?? 0) + 1
                rulesOnLine[line] = place
                return ("\(reader.source):\(line)" + (place > 1 ? "#\(place)" : ""), rule)
            }
        }
    }

    private mutating func search(root: Location) {
        switch loader.kind(of: root) {
        case .file: add(root, folder: root.parent)
        case .folder:
            let before: Int = found.count
            let isNew: Bool = !visited.contains(root.resolved)
            search(root, under: root)
            if isNew, found.count == before {
                loader.report("no rule file is here; their names end in \(Self.suffix)", at: root, isWarning: true)
            }
        case .missing:
            loader.report(
                "there is no such folder or file; \(loader.advice(forMissing: root, otherwise: "check the path"))",
                at: root)
        case .other: loader.report("this is neither a folder nor a plain file; name one", at: root)
        case nil: break
        }
    }

    private mutating func search(_ folder: Location, under root: Location) {
        guard visited.insert(folder.resolved).inserted else { return }
        guard let names = folder.children else {
            return loader.report("cannot read this folder; check its permissions", at: folder)
        }
        // Hidden names are editors' lock files, AppleDouble twins, and folders such as .git and .build.
        for name in names where !name.hasPrefix(".") {
            let child: Location = Location(name, from: folder)
            guard name.hasSuffix(Self.suffix) || child.kind == .folder else { continue }
            switch loader.kind(of: child) {
            case .folder: search(child, under: root)
            case .file: add(child, folder: root)
            case .missing, .other: loader.report("this is not a plain file; repair or remove it", at: child)
            case nil: break
            }
        }
    }

    private mutating func add(_ file: Location, folder: Location) {
        if visited.insert(file.resolved).inserted { found.append(Found(file: file, folder: folder)) }
    }
}
#endif
