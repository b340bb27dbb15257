import StubdCore
import StubdEngine

/// The matchers for a saved request, without what changes from run to run.
package struct MaskedRequest: Sendable {
    /// The method, the host and the path. A segment that changes has become a parameter, such as `{id}`.
    package private(set) var endpoint: StubMatcher
    /// The path's parameters, the query, and the headers that name an operation.
    private(set) var head: StubMatcher = .any
    private(set) var body: StubMatcher = .any
    let leftOutLocations: Set<String>
    /// The ids that were left out and could be kept, by their location.
    let leftOutIDs: [String: [[UInt8]]]

    /// - Parameter keptLocations: The locations, such as `?id` or `$.ref`, whose ids must stay.
    init(_ request: SavedRequest, keeping keptLocations: Set<String>, settings: ReplaySettings, origins: TokenOrigins) {
        let changing = ChangingValues(settings: settings, origins: origins, sentAt: request.sentAt)
        var mask = ValueMask(changing, keeping: keptLocations)

        endpoint = request.endpoint
        head = mask.matcher(forPathOf: &endpoint)
        head = head && mask.matcher(for: request.query, in: .query)
        for name in RequestPurpose.namingHeaders where !request.secretHeaders.contains(name.lowercased()) {
            if let value = request.headers[name] { head = head && .header(name, .equals(value)) }
        }
        body = mask.matcher(for: request.body)

        leftOutLocations = mask.leftOutLocations
        leftOutIDs = mask.leftOutIDs
    }
}

extension ValueMask {
    /// Puts a parameter in the place of each segment that changes, and returns the conditions on those.
    fileprivate mutating func matcher(forPathOf endpoint: inout StubMatcher) -> StubMatcher {
        guard let path = endpoint.paths.first, path.test == .equals else { return .any }

        var matcher = StubMatcher.any
        var segments = path.operand.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
        for (index, segment) in segments.enumerated() where !segment.contains("{") {
            let decoded = PercentEncoding.decode(segment.bytes[...])
            let spans = changing.spans(inSegment: decoded)
            let name = matcher.named.isEmpty ? "id" : "id\(matcher.named.count + 1)"
            guard !spans.isEmpty, !changing.settings.secrets.keeps(name) else { continue }

            segments[index] = "{\(name)}"
            matcher = matcher && .pathParameter(name, condition(for: decoded, around: spans, at: segments[index]))
        }
        endpoint.paths = [.equals(segments.joined(separator: "/"))]
        return matcher
    }

    /// Asks for just these items of a query or a form. They are sorted, so that their order makes no difference.
    fileprivate mutating func matcher(for pairs: [PercentEncoding.Pair], in place: ExtrasPlace) -> StubMatcher {
        let prefix = place == .query ? "?" : "form:"
        var matcher = StubMatcher.any
        var extras = changing.settings.hints.volatileNames.sorted().map(StubText.equals)

        let groups = Dictionary(grouping: pairs, by: \.name).sorted { $0.key.lexicographicallyPrecedes($1.key) }
        for (nameBytes, pairsOfName) in groups {
            let name = nameBytes.lossyText
            let values = pairsOfName.map(\.value).sorted { $0.lexicographicallyPrecedes($1) }

            // A name may hold a secret. One with no value may be a cache-buster, as in `/feed?1798736400`.
            let spansInName = values == [[]] ? changing.spans(in: nameBytes[...], named: "time") : []
            let nameCondition = condition(for: name.bytes, around: spansInName, at: prefix)
            let conditions = values.compactMap { condition(for: $0, named: name, at: prefix + name) }
            guard nameCondition.test == .equals, conditions.count == values.count else {
                if !extras.contains(nameCondition) { extras.append(nameCondition) }
                continue
            }

            let wanted: NamedCondition.Values = conditions.count == 1 ? .any(conditions[0]) : .exactly(conditions)
            matcher.named.append(NamedCondition(place == .query ? .query : .form, name, wanted))
        }
        matcher.extras[place] = extras
        return matcher
    }

    fileprivate mutating func matcher(for body: SavedRequest.Body) -> StubMatcher {
        switch body {
        case .unknown:
            return .any
        case .empty:
            return .body(.absent)
        case .json(let json):
            let ignoredOffsets = changing.settings.hints.ignoredOffsets(inBody: json)
            guard let pattern = pattern(of: json, ignoring: ignoredOffsets, at: "$") else {
                return .json(json.withSortedKeys.text)
            }
            return .jsonLike(pattern)
        case .form(let pairs):
            return matcher(for: pairs, in: .form)
        case .parts(let parts):
            return matcher(for: parts)
        case .other(.digest(let digest)):
            return .body(.sha256(digest))
        case .other(.bytes(let bytes)):
            return .body(condition(for: bytes, around: changing.spans(inBody: bytes), at: "body"))
        }
    }

    private mutating func matcher(for parts: [SavedRequest.Part]) -> StubMatcher {
        var matcher = StubMatcher.any
        var extras = changing.settings.hints.volatileNames.sorted().map(StubText.equals)

        // Parts with no name can only be asked for all together.
        let areNamed = parts.allSatisfy { $0.name != nil }
        let groups = Dictionary(grouping: parts) { areNamed ? $0.name ?? "" : PartCondition.anyName }
        for (name, partsOfName) in groups.sorted(by: { $0.key < $1.key }) {
            let nameCondition = condition(for: name.bytes, around: [], at: "part:")
            let conditions = partsOfName.compactMap { condition(for: $0, at: "part:\(name)") }
            guard nameCondition.test == .equals, conditions.count == partsOfName.count else {
                if !extras.contains(nameCondition) { extras.append(nameCondition) }
                continue
            }
            matcher.parts.append(
                conditions.count == 1 ? PartCondition(name, conditions[0]) : PartCondition(name, exactly: conditions))
        }
        if areNamed { matcher.extras[.multipart] = extras }
        return matcher
    }

    /// Nil if the request may have any part in its place, or none.
    private mutating func condition(for part: SavedRequest.Part, at location: String) -> PartCondition.Part? {
        let name = part.name ?? ""
        var content: StubText = .present
        if case .digest(let digest) = part.content, !changing.settings.hints.isVolatile(name: name) {
            content = .sha256(digest)
        } else if let bytes = part.content?.bytes {
            guard let condition = condition(for: bytes, named: name, at: location) else { return nil }
            content = condition
        } else {
            leaveOut(location)
            if changing.settings.hints.isVolatile(name: name) { return nil }
        }

        let fileName = part.fileName.flatMap { condition(for: $0.bytes, named: "filename", at: "\(location);filename") }
        return PartCondition.Part(content: content, fileName: fileName)
    }
}
