import StubdCore

/// Makes a matcher for each saved request to one endpoint. Requests that get equal matchers are one rule's sequence.
///
/// A matcher starts without the ids of its request, and without headers. When two requests with equal matchers got
/// different answers, what else differs between them is added to the matchers of all requests for that operation.
package struct EndpointMatchers: Sendable {
    /// What had to be added to tell the requests of one operation apart.
    private struct Distinctions {
        var idLocations: Set<String> = []
        var varyingValues: Set<VaryingValue> = []
    }

    package private(set) var exchanges: [SavedExchange] = []
    /// One for each exchange.
    package private(set) var matchers: [StubMatcher] = []
    /// The places in the requests, such as `?since` or `$.ref`, where the matchers accept more than what was saved.
    package private(set) var leftOutLocations: Set<String> = []

    private let settings: ReplaySettings
    private let origins: TokenOrigins
    /// By the name of the operation, which is nil for most requests.
    private var distinctions: [String?: Distinctions] = [:]
    private var haveBodiesDiffered: Bool = false
    private var firstBody: StubMatcher?
    private var lastIndexByMatcher: [StubMatcher: Int] = [:]

    package init(settings: ReplaySettings, origins: TokenOrigins) {
        self.settings = settings
        self.origins = origins
    }

    /// The places whose ids look new on each run, and stay in the matchers because nothing else tells requests apart.
    package var keptLocations: Set<String> { Set(distinctions.values.flatMap(\.idLocations)) }

    /// Returns whether the matchers of earlier exchanges may have changed.
    @discardableResult
    package mutating func add(_ exchange: SavedExchange) -> Bool {
        exchanges.append(exchange)

        var hasStartedOver = false
        while matchers.count < exchanges.count {
            if addNextMatcher() { continue }

            hasStartedOver = true
            matchers = []
            leftOutLocations = []
            firstBody = nil
            lastIndexByMatcher = [:]
        }
        return hasStartedOver
    }

    /// Returns false if it has found one more thing that matchers must ask for, so that all have to be made again.
    private mutating func addNextMatcher() -> Bool {
        let exchange = exchanges[matchers.count]
        let masked = masked(exchange)
        if !haveBodiesDiffered, let firstBody, firstBody != masked.body {
            haveBodiesDiffered = true
            return false
        }
        firstBody = masked.body

        let matcher = matcher(for: exchange, masked: masked)
        if let earlier = lastIndexByMatcher[matcher].map({ exchanges[$0] }),
            !earlier.answer.saysTheSame(as: exchange.answer)
        {
            if addVaryingValues(between: earlier, and: exchange) || addIDs(between: earlier, and: exchange) {
                return false
            }
        }

        lastIndexByMatcher[matcher] = matchers.count
        matchers.append(matcher)
        leftOutLocations.formUnion(masked.leftOutLocations)
        if !matchesBody(of: exchange.request), exchange.request.body.hasContent { leftOutLocations.insert("body") }
        return true
    }

    private func masked(_ exchange: SavedExchange) -> MaskedRequest {
        let kept = distinctions[exchange.request.purpose.name]?.idLocations ?? []
        guard exchange.masked.leftOutIDs.keys.contains(where: kept.contains) else { return exchange.masked }
        return MaskedRequest(exchange.request, keeping: kept, settings: settings, origins: origins)
    }

    private func matcher(for exchange: SavedExchange, masked: MaskedRequest) -> StubMatcher {
        var matcher = masked.endpoint && masked.head && exchange.rangeMatcher
        let varyingValues = distinctions[exchange.request.purpose.name]?.varyingValues ?? []
        for value in varyingValues.sorted(by: { $0.location < $1.location }) {
            matcher = matcher && value.matcher(for: exchange.request, settings: settings, origins: origins)
        }
        return matchesBody(of: exchange.request) ? matcher && masked.body : matcher
    }

    private func matchesBody(of request: SavedRequest) -> Bool {
        if haveBodiesDiffered { return true }

        switch request.body {
        case .unknown: return false
        case .empty: return settings.matchesOnlyBody && ["POST", "PUT", "PATCH"].contains(request.method)
        // No id or time can be found in these, and there may be one.
        case .other(let content) where content.bytes?.exactText == nil: return false
        // GraphQL and its like send every operation to one URL.
        case .json, .form, .parts, .other:
            return settings.matchesOnlyBody || request.purpose.name != nil || request.purpose.isGraphQL
        }
    }

    /// Returns whether a header or a cookie tells the two apart.
    private mutating func addVaryingValues(between first: SavedExchange, and second: SavedExchange) -> Bool {
        let requests = [first.request, second.request]
        let differing = VaryingValue.all(namedIn: [first.answer, second.answer], for: requests).filter { value in
            value.values(in: first.request) != value.values(in: second.request)
        }
        let telling = differing.filter { value in
            Set(requests.map { value.matcher(for: $0, settings: settings, origins: origins) }).count > 1
        }
        leftOutLocations.formUnion(differing.subtracting(telling).map(\.location))

        // A credential is often renewed, so it counts only if no other header differs.
        let plain = telling.filter { value in !requests.contains { value.isCredential(in: $0, settings: settings) } }
        return add(plain.isEmpty ? telling : plain, to: \.varyingValues, ofOperationOf: second)
    }

    /// Returns whether an id tells the two apart.
    private mutating func addIDs(between first: SavedExchange, and second: SavedExchange) -> Bool {
        let locations = second.masked.leftOutIDs.filter { first.masked.leftOutIDs[$0.key] != $0.value }.keys
        return add(Set(locations), to: \.idLocations, ofOperationOf: second)
    }

    /// Returns whether any of the items is new.
    private mutating func add<Item>(
        _ items: Set<Item>, to list: WritableKeyPath<Distinctions, Set<Item>>, ofOperationOf exchange: SavedExchange
    ) -> Bool {
        let operation = exchange.request.purpose.name
        guard !items.isSubset(of: distinctions[operation]?[keyPath: list] ?? []) else { return false }

        distinctions[operation, default: Distinctions()][keyPath: list].formUnion(items)
        return true
    }
}

extension SavedRequest.Body {
    fileprivate var hasContent: Bool {
        if case .empty = self { return false }
        return true
    }
}
