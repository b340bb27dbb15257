import StubdCore
import StubdEngine

/// Reads a config file. Relative paths in the config start from the file's folder.
struct ConfigDecoder {
    private static let keys: [String] = [
        "port", "stubs", "hosts", "failures", "bind", "watch", "cors", "missStatus", "seed", "limits", "token", "allow",
        "upstreams", "upstreamCA", "redact", "accept", "thorough", "volatile", "idempotencyKeys", "errorBody",
        "wiremockGlobalTemplating", "wiremockAdmin", "aliases", "rewriteURLs", "keep", "http2", "version", "$schema",
    ]

    let file: Location
    let reader: JSONReader
    let loader: FileLoader
    /// False if the caller names the stubs, as `--stubs` does. The config's `"stubs"` is then not read.
    let needsStubs: Bool
    /// Gives the regex engine, and the work limits that apply where the config sets none.
    let context: WorkContext

    /// Returns nil if the file cannot be read or is not a JSON object. All errors are reported to the loader.
    static func read(_ file: Location, _ loader: FileLoader, needsStubs: Bool, context: WorkContext) -> Config? {
        switch loader.kind(of: file) {
        case .file, .other:
            guard let text = loader.text(of: file) else { return nil }
            let reader = JSONReader(text, source: loader.shown(file))
            defer { loader.diagnostics += reader.diagnostics }
            let decoder = ConfigDecoder(
                file: file, reader: reader, loader: loader, needsStubs: needsStubs, context: context)
            return decoder.config()
        case .missing:
            let advice = loader.advice(
                forMissing: file, otherwise: "check the path, or pass --stubs PATH in its place")
            loader.report("this config file does not exist; \(advice)", at: file)
        case .folder: loader.report("this is a folder, not a config file; for a folder of rules, use --stubs", at: file)
        case nil: break
        }
        return nil
    }

    private func config() -> Config? {
        guard let root = reader.root(as: .handwritten), let fields = reader.fields(root, "a config", keys: Self.keys)
        else {
            return nil
        }
        reader.checkFormatVersion(fields["version"])

        var config = Config()
        config.limits.work = context.limits
        config.port = reader.int(fields["port"], "\"port\"", in: 0...65_535) ?? config.port
        config.bind = fields["bind"].flatMap(bindAddress)
        config.hosts = hosts(fields["hosts"], mainPort: config.port)
        config.prefersHTTP2 = reader.bool(fields["http2"], "\"http2\"") ?? false
        config.aliases = Set(reader.list(fields["aliases"]).compactMap(alias))

        config.stubs = stubs(fields["stubs"])
        config.failures = failures(fields["failures"])
        config.missStatus = reader.int(fields["missStatus"], "\"missStatus\"", in: 200...999) ?? config.missStatus

        config.token = fields["token"].flatMap(token)
        config.allow = strings(fields["allow"], "\"allow\"").map(location)
        if let json = fields["limits"] { readLimits(json, into: &config.limits) }

        config.seed = reader.int(fields["seed"], "\"seed\"") ?? config.seed
        config.wireMockGlobalTemplating =
            reader.bool(fields["wiremockGlobalTemplating"], "\"wiremockGlobalTemplating\"") ?? false

        let ruleDecoder = RuleDecoder(
            reader: reader, customFailures: config.failures.map(\.name), checks: context.syntaxChecks)
        config.acceptances = ruleDecoder.acceptances(fields["accept"])
        config.isThorough = reader.bool(fields["thorough"], "\"thorough\"") ?? false
        config.operationHints = operationHints(volatile: fields["volatile"], keys: fields["idempotencyKeys"])
        config.servesWireMockAdmin = reader.bool(fields["wiremockAdmin"], "\"wiremockAdmin\"") ?? false
        config.errorBody = fields["errorBody"]

        config.upstreams = upstreams(fields["upstreams"])
        config.upstreamCA = reader.string(fields["upstreamCA"], "\"upstreamCA\"").map(location)
        config.rewritesURLs = reader.bool(fields["rewriteURLs"], "\"rewriteURLs\"") ?? false
        config.redactedNames = strings(fields["redact"], "\"redact\"")
        config.keptNames = strings(fields["keep"], "\"keep\"")

        config.watchesFiles = reader.bool(fields["watch"], "\"watch\"") ?? true
        config.corsOrigins = reader.list(fields["cors"]).compactMap(origin)
        return config
    }

    private func strings(_ json: JSON?, _ name: String) -> [String] {
        reader.list(json).compactMap { reader.string($0, name) }
    }

    private func location(ofPath path: String) -> Location { Location(path, from: file.parent) }

    private func operationHints(volatile: JSON?, keys: JSON?) -> OperationHints {
        var hints = OperationHints()
        for item in reader.list(volatile) {
            guard let text = name(item, under: "volatile", example: "\"timestamp\" or \"$.meta.sentAt\"") else {
                continue
            }
            do {
                try hints.addVolatile(text, context: context)
            } catch {
                reader.reportError(at: item, "\(error)")
            }
        }
        for item in reader.list(keys) {
            guard let text = name(item, under: "idempotencyKeys", example: "\"X-Request-Id\"") else { continue }
            hints.addIdempotencyKey(named: text)
        }
        return hints
    }

    private func name(_ json: JSON, under key: String, example: String) -> String? {
        if let text = json.string?.trimmed, text.contains(where: { $0 != "-" }) { return text }
        return reader.reportMismatch(json, "an item of \(key.quoted)", expected: "a name, such as \(example)")
    }

    /// Reads a list of URLs, or an object that has a URL for each host. `Upstream` parses a member as `HOST=URL`.
    private func upstreams(_ json: JSON?) -> [Upstream] {
        if let members = json?.members { return members.compactMap { upstream($0.value, prefix: $0.key + "=") } }
        return reader.list(json).compactMap { upstream($0, prefix: "") }
    }

    private func upstream(_ json: JSON, prefix: String) -> Upstream? {
        guard let url = reader.string(json, "an upstream") else { return nil }
        do {
            return try Upstream(prefix + url)
        } catch {
            reader.reportError(at: json, "\(error)")
            return nil
        }
    }

    /// Returns the origin as a browser sends it: with no path, and with no port if that is the scheme's default.
    /// See https://www.rfc-editor.org/rfc/rfc6454#section-6.2.
    private func origin(_ json: JSON) -> String? {
        guard let text = reader.string(json, "an origin") else { return nil }
        if text == "*" { return text }

        let parts = URLParts(text.lowercased())
        guard let scheme = parts.scheme, let hostAndPort = parts.authority, case let authority = Authority(hostAndPort),
            authority.isWellFormed, !hostAndPort.contains("*"), parts.target == "/"
        else {
            return reader.reportMismatch(
                json, "an origin", expected: "a scheme and a host, such as \"http://app.test:3000\", or \"*\"")
        }
        let defaultPort = ["http": 80, "https": 443][scheme]
        return "\(scheme)://" + (authority.port == defaultPort ? authority.name : hostAndPort)
    }

    private func alias(_ json: JSON) -> String? {
        guard let text = reader.string(json, "an alias") else { return nil }
        do {
            return try Authority.name(ofAlias: text)
        } catch {
            reader.reportError(at: json, "\(error)")
            return nil
        }
    }

    private func bindAddress(_ json: JSON) -> String? {
        guard let address = reader.string(json, "\"bind\"") else { return nil }
        // `Authority` knows an IPv6 address only in brackets, and the config may have a bare `::1`.
        guard address == "localhost" || Authority.isIPAddress(address) || Authority.isIPAddress("[\(address)]") else {
            return reader.reportMismatch(json, "\"bind\"", expected: "an IP address, such as \"127.0.0.1\"")
        }
        return address
    }

    private func token(_ json: JSON) -> String? {
        guard let token = reader.string(json, "\"token\"") else { return nil }
        if token.isEmpty || !token.utf8.allSatisfy(\.isPrintableWithoutSpace) {
            reader.reportError(
                at: json, "\"token\" must fit in a header; use letters, digits and punctuation, with no space")
        }
        return token
    }

    private func stubs(_ json: JSON?) -> [Location] {
        guard needsStubs else { return [] }
        guard let json else {
            let defaultFolder = location(ofPath: "stubs")
            return loader.kind(of: defaultFolder) == .folder ? [defaultFolder] : []
        }
        return reader.list(json).compactMap { item in
            guard let path = reader.string(item, "\"stubs\"") else { return nil }
            let location = Location(path, from: file.parent)
            guard let kind = loader.kind(of: location) else { return nil }
            guard kind == .missing else { return location }
            let advice = loader.advice(
                forMissing: location, otherwise: "create it, or give its path from this file's folder")
            reader.reportError(at: item, "there is no folder or file at \(loader.shown(location).printable); \(advice)")
            return nil
        }
    }

    private func hosts(_ json: JSON?, mainPort: Int) -> [Config.HostPort] {
        var ownerByPort = [mainPort: "the main port"]
        return reader.members(json, "\"hosts\"").compactMap { member in
            if !Authority(member.key).isWellFormed {
                reader.reportError(
                    atKeyOf: member, "\(member.key.quoted) is not a host; write it as \"auth.example.test\"")
            }
            guard let port = reader.int(member.value, "the port of a host", in: 0...65_535) else { return nil }
            // Port 0 asks for any free port, so several hosts may have it.
            if port != 0, let other = ownerByPort.updateValue("the port of \(member.key.quoted)", forKey: port) {
                reader.reportError(at: member.value, "\(port) is already \(other); give each host a port of its own")
            }
            return Config.HostPort(host: member.key, port: port)
        }
    }

    private func failures(_ json: JSON?) -> [CustomFailure] {
        let decoder = RuleDecoder(
            reader: reader, customFailures: [], checks: context.syntaxChecks,
            fixtures: loader.fixtureSource(from: file.parent, inside: file.parent))
        return reader.members(json, "\"failures\"").map { member in
            // "success" is the name of a table's row that has no failure.
            if !StubFailure(member.key).mayBeRedefined || member.key == "success" {
                reader.reportError(
                    atKeyOf: member, "\(member.key.quoted) is a name that stubd has already; choose another")
            } else if !member.key.isHTTPToken {
                reader.reportError(
                    atKeyOf: member, "\(member.key.quoted) is not a failure's name; use letters, digits and \"-\"")
            }

            // A failure with an error still gets defined, so that the rules which use it are not reported too.
            let response = decoder.fixedResponse(member.value, "a failure") ?? StubResponse()
            let setsStatus = member.value["status"] != nil || member.value["message"] != nil
            return CustomFailure(
                name: member.key, response: response, replacesAnswer: setsStatus || response.body != .empty)
        }
    }
}
