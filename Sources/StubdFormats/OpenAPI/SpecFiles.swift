import StubdCore

/// The files of an OpenAPI document: its main file, and those to which that leads. None may be outside the stubs folder.
final class SpecFiles {
    typealias Problem = OpenAPIDocument.Problem

    private static let mostFiles: Int = 50_000

    let main: Location
    let reader: JSONReader
    /// The other specs from whose `paths` this one takes an operation. `otherFiles` finds them.
    private(set) var filesOfOperations: Set<Location> = []
    private let folder: Location
    private let loader: FileLoader
    private let options: FormatOptions
    private var rootByFile: [Location: Result<JSON, StubError>]
    private var fileByReader: [ObjectIdentifier: Location] = [:]

    init(
        main: Location, root: JSON, reader: JSONReader, inside folder: Location, loader: FileLoader,
        options: FormatOptions
    ) {
        self.main = main
        self.reader = reader
        self.folder = folder
        self.loader = loader
        self.options = options
        rootByFile = [main.resolved: .success(root)]
    }

    func isInMainFile(_ json: JSON) -> Bool { reader.place(of: json.offset).reader === reader }

    /// The file that the part of a reference before its `#` names, from the file in which the reference stands.
    func file(named path: String, at field: JSON) throws(Problem) -> Location {
        let ownFile = fileByReader[ObjectIdentifier(reader.place(of: field.offset).reader)] ?? main
        guard !path.isEmpty else { return ownFile }
        guard URLParts(path).scheme == nil, !path.hasPrefix("//") else {
            throw Problem(json: field, message: "\(path.quoted) is a URL, and stubd fetches nothing", isInvalid: false)
        }
        return Location(PercentEncoding.decode(path.bytes[...]).lossyText, from: ownFile.parent)
    }

    func content(of file: Location, namedAt field: JSON) throws(Problem) -> [UInt8] {
        do {
            return try loader.part(file, inside: folder)
        } catch {
            throw Problem(json: field, message: error.description, isInvalid: false)
        }
    }

    /// Parses a file, once however many references lead to it.
    func root(of file: Location, namedAt field: JSON) throws(Problem) -> JSON {
        let key = file.resolved
        let result = rootByFile[key] ?? Result { () throws(StubError) in try parse(file) }
        rootByFile[key] = result

        switch result {
        case .success(let root): return root
        case .failure(let error):
            throw Problem(json: field, message: error.description, isInvalid: error.kind == .unexpectedAnswer)
        }
    }

    /// The error for a file that does not parse has the kind `unexpectedAnswer`.
    private func parse(_ file: Location) throws(StubError) -> JSON {
        guard rootByFile.count < Self.mostFiles else {
            throw StubError(.invalidInput, "the spec has more than \(Self.mostFiles) files")
        }
        let content = try loader.part(file, inside: folder).asUTF8
        let startsLikeJSON = content.droppingUTF8Mark.first { !$0.isBlank }.map("{[".utf8.contains) ?? false
        let isYAML = file.pathExtension != "json" && !(startsLikeJSON && options.parseYAML == nil)
        guard !isYAML || options.parseYAML != nil else {
            throw StubError(.invalidInput, "only the stubd command reads YAML such as \(loader.shown(file).quoted)")
        }

        let fileReader = JSONReader(content, source: loader.shown(file), depthLimit: options.context.limits.jsonDepth)
        guard let root = options.root(of: fileReader, isYAML: isYAML) else {
            throw StubError(.unexpectedAnswer, "this leads to a broken file: \(StubError(fileReader.diagnostics))")
        }
        fileByReader[ObjectIdentifier(fileReader)] = file
        return reader.attach(root, of: fileReader)
    }

    /// Every other file to which the document leads, also from the parts that serving does not need.
    func otherFiles(from mainRoot: JSON) -> Set<Location> {
        var found: Set<Location> = [main.resolved]
        var pending = [mainRoot]
        while let json = pending.popLast() {
            pending += json.children.filter { $0.childCount > 0 }
            for key in ["$ref", "externalValue"] {
                guard let field = json[key], let (path, pointer) = field.string?.cut(at: "#"), !path.isEmpty,
                    let file = try? file(named: path, at: field)
                else { continue }

                // An operation's pointer is `/paths/PATH/METHOD`.
                let steps = (pointer ?? "").split(separator: "/")
                if steps.first == "paths", steps.count <= 3 { filesOfOperations.insert(file.resolved) }
                guard found.insert(file.resolved).inserted else { continue }

                let mayLeadOn = key == "$ref" && ["json", "yaml", "yml"].contains(file.pathExtension)
                if mayLeadOn, let root = try? root(of: file, namedAt: field) { pending.append(root) }
            }
        }
        return found.subtracting([main.resolved])
    }
}
