import StubdCore

extension Translation {
    /// Hands a file to the reader of its format.
    func translate(
        _ item: FileSearch.Found, as format: StubFile.Format, isYAML: Bool, loader: FileLoader, options: FormatOptions
    ) {
        if format == .mocktail {
            MocktailFile(translation: self).translate()
            return
        }
        guard let root = options.root(of: reader, isYAML: isYAML) else { return }

        switch format {
        case .wireMock:
            let file = WireMockFile(
                translation: self, loader: loader, bodyFolder: item.wireMockBodyFolder,
                usesGlobalTemplating: options.wireMockGlobalTemplating)
            file.translate(root, keepsMappings: options.keepsMappings)
        case .har, .dvr:
            // A cassette is replayed to the client that recorded it, and DVR compares every body too.
            let settings = options.replaySettings(matchesOnlyBody: format == .dvr)
            let file = HARFile(translation: self, settings: settings, findsCredentials: options.isForImport) { path in
                try loader.fixture(path, from: item.file.parent, inside: item.folder)
            }
            file.translate(format == .dvr ? DVRCassette.har(of: root) : root)
        case .openAPI:
            let files = SpecFiles(
                main: item.file, root: root, reader: reader, inside: item.folder, loader: loader, options: options)
            OpenAPIFile(root: root, files: files, translation: self, seed: options.seed).translate()
        case .postman:
            PostmanCollection(translation: self).translate(root["collection"] ?? root)
        case .own, .mocktail, .mockoon, .pact, .vcr, .oldPostman, .postmanEnvironment:
            break
        }
    }
}
