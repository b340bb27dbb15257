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

    /// A place in the requests of one operation.
    private struct Place: Hashable {
        let operation: String?
        /// Nil for the whole request.
        let location: String?
    }

    package private(set) var exchanges: [SavedExchange] = []
    /// One for each exchange.
    package private(set) var matchers: [StubMatcher] = []

    private let settings: ReplaySettings
    private let origins: TokenOrigins
    /// By the name of the operation, which is nil for most requests.
    private var distinctions: [String?: Distinctions] = [:]
    private var haveBodiesDiffered: Bool = false
    private var indicesByMatcher: [StubMatcher: [Int]] = [:]
    /// The exchanges that have an id at each place. Only their matchers change when that id is kept.
    private var indicesByPlace: [Place: [Int]] = [:]
    /// The exchanges whose matchers are still to be made, with the earliest last.
    private var pendingIndices: [Int] = []
    /// The matchers that the exchange which is being added has split up or made anew.
    private var regrouped: Set<StubMatcher> = []
    /// The headers that differ along with the answers, and still tell no requests apart.
    private var uselessHeaders: Set<String> = []

    package init(settings: ReplaySettings, origins: TokenOrigins) {
        self.settings = settings
        self.origins = origins
    }

    /// The places in the requests, such as `?since` or `$.ref`, where the matchers accept more than what was saved.
    package var leftOutLocations: Set<String> {
        let hasUnmatchedBody = exchanges.contains { !matchesBody(of: $0.request) && $0.request.body.hasContent }
        return uselessHeaders.union(
            exchanges.flatMap { masked($0).leftOutLocations } + (hasUnmatchedBody ? ["body"] : []))
    }

    /// The places whose ids look new on each run, and stay in the matchers because nothing else tells requests apart.
    package var keptLocations: Set<String> { Set(distinctions.values.flatMap(\.idLocations)) }

    /// The exchanges that have this matcher, in order.
    package func indices(of matcher: StubMatcher) -> [Int] { indicesByMatcher[matcher]?.sorted() ?? [] }

    /// Returns the matchers that earlier exchanges have lost or gained. Mostly there are none.
    @discardableResult
    package mutating func add(_ exchange: SavedExchange) -> Set<StubMatcher> {
        let newIndex = exchanges.count
        exchanges.append(exchange)
        matchers.append(.any)
        for location in [nil] + exchange.masked.leftOutIDs.keys.map(Optional.some) {
            indicesByPlace[Place(operation: exchange.request.purpose.name, location: location), default: []]
                .append(newIndex)
        }

        regrouped = []
        pendingIndices = [newIndex]
        while let index = pendingIndices.last {
            guard makeMatcher(at: index) else { continue }
            pendingIndices.removeLast()
            if index != newIndex { regrouped.insert(matchers[index]) }
        }
        return regrouped
    }

    /// Returns false if it has found one more thing that matchers must ask for, so that some have to be made again.
    private mutating func makeMatcher(at index: Int) -> Bool {
        let exchange = exchanges[index]
        let masked = masked(exchange)
        if !haveBodiesDiffered, masked.body != self.masked(exchanges[0]).body {
            noteThatBodiesDiffer()
            return false
        }

        let matcher = matcher(for: exchange, masked: masked)
        if let earlier = indicesByMatcher[matcher]?.last.map({ exchanges[$0] }),
            !earlier.answer.saysTheSame(as: exchange.answer)
        {
            if addVaryingValues(between: earlier, and: exchange) || addIDs(between: earlier, and: exchange) {
                return false
            }
        }

        indicesByMatcher[matcher, default: []].append(index)
        matchers[index] = matcher
        return true
    }

    private mutating func noteThatBodiesDiffer() {
        haveBodiesDiffered = true
        makeMatchersAgain(at: Array(exchanges.indices))
    }

    /// Queues these exchanges for new matchers, along with every exchange that shares a matcher with one of them.
    private mutating func makeMatchersAgain(at indices: [Int]) {
        for matcher in indices.map({ matchers[$0] }) {
            guard let group = indicesByMatcher.removeValue(forKey: matcher) else { continue }
            regrouped.insert(matcher)
            pendingIndices += group
        }
        pendingIndices.sort(by: >)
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

    /// Returns whether a header, a cookie or the order of a query tells the two apart.
    private mutating func addVaryingValues(between first: SavedExchange, and second: SavedExchange) -> Bool {
        let requests = [first.request, second.request]
        let candidates = VaryingValue.all(namedIn: [first.answer, second.answer], for: requests)
            .union(VaryingValue.orders(in: second.request))
        let differing = candidates.filter { $0.values(in: first.request) != $0.values(in: second.request) }
        let telling = differing.filter { value in
            Set(requests.map { value.matcher(for: $0, settings: settings, origins: origins) }).count > 1
        }
        uselessHeaders.formUnion(differing.subtracting(telling).map(\.location))

        let operation = second.request.purpose.name
        guard !telling.isSubset(of: distinctions[operation]?.varyingValues ?? []) else { return false }
        distinctions[operation, default: Distinctions()].varyingValues.formUnion(telling)
        makeMatchersAgain(at: indicesByPlace[Place(operation: operation, location: nil)] ?? [])
        return true
    }

    /// Returns whether an id tells the two apart.
    private mutating func addIDs(between first: SavedExchange, and second: SavedExchange) -> Bool {
        let operation = second.request.purpose.name
        let differing = second.masked.leftOutIDs.filter { first.masked.leftOutIDs[$0.key] != $0.value }.keys
        let newLocations = differing.filter { distinctions[operation]?.idLocations.contains($0) != true }

        for location in newLocations {
            distinctions[operation, default: Distinctions()].idLocations.insert(location)
            makeMatchersAgain(at: indicesByPlace[Place(operation: operation, location: location)] ?? [])
        }
        return !newLocations.isEmpty
    }
}

extension SavedRequest.Body {
    fileprivate var hasContent: Bool {
        if case .empty = self { return false }
        return true
    }
}
