import StubdCore

/// A trie of routes by path segment, so that a lookup visits only the routes that could match. A `Route` is a rule with
/// one of its hosts and one of its paths.
///
/// The routes that a lookup visits are only candidates. The caller checks each one against the whole request.
struct PathTree: Sendable {
    /// Nodes are small, so that more of a large tree fits the processor's cache.
    private struct Node {
        /// The route whose path ends at this node, if there is just one, as there is for most paths.
        var onlyRoute: Route?
        /// The index in `buckets` of the routes whose path ends at this node, if there are several.
        var routesEndingHere: Int32?
        /// The index in `buckets` of the routes with `**` at this node, which may match its path or any path below it.
        var routesOfAnyDepth: Int32?
        /// The child for every segment that has `{name}` or `*` in it, except `**`.
        var wildcardChild: Int32?
        var hasLiteralChildren: Bool = false
    }

    /// A node that a lookup has yet to visit, and how many of the request's segments lead to it.
    private typealias Position = (node: Int, depth: Int)

    private static let root: Int = 0

    /// Nodes refer to their children by index, so that a very deep path needs no deep recursion to search or to free.
    private var nodes: [Node] = [Node()]
    private var literalEdges: EdgeTable = EdgeTable()
    private var buckets: [Bucket] = []
    private(set) var isEmpty: Bool = true
    /// Whether a lookup may leave out routes for the values that they require, such as a query item.
    private let indexesValues: Bool

    init(indexesValues: Bool = true) { self.indexesValues = indexesValues }

    mutating func insert(_ route: Route) {
        isEmpty = false
        if let path = route.path {
            insert(route, at: path.segments)
        } else {
            // A rule that names no path may still imply some, by its `target`, `rawPath` or `anyOf`.
            // A rule that implies none is stored under `/**`.
            for segments in route.rule.pattern.possiblePaths {
                insert(route, at: segments)
            }
        }
    }

    private mutating func insert(_ route: Route, at segments: [PathPattern.Segment]) {
        var node = Self.root
        for segment in segments {
            switch segment {
            case .anyDepth:
                nodes[node].routesOfAnyDepth = insert(route, intoBucket: nodes[node].routesOfAnyDepth)
                return
            case .literal(let name):
                nodes[node].hasLiteralChildren = true
                node = literalEdges.child(of: node, for: name) ?? addChild(of: node, for: name)
            case .parameter, .glob:
                let child = nodes[node].wildcardChild.map(Int.init) ?? addNode()
                nodes[node].wildcardChild = Int32(child)
                node = child
            }
        }

        if let earlierRoute = nodes[node].onlyRoute.take() {
            nodes[node].routesEndingHere = insert(earlierRoute, intoBucket: nil)
        }
        if let bucket = nodes[node].routesEndingHere {
            buckets[Int(bucket)].insert(route, indexingValues: indexesValues)
        } else {
            nodes[node].onlyRoute = route
        }
    }

    /// Adds a route to a bucket, or to a new one if `existing` is nil. Returns the bucket's index.
    private mutating func insert(_ route: Route, intoBucket existing: Int32?) -> Int32 {
        let bucket = existing ?? Int32(buckets.count)
        if existing == nil {
            buckets.append(Bucket())
        }
        buckets[Int(bucket)].insert(route, indexingValues: indexesValues)
        return bucket
    }

    private mutating func addChild(of node: Int, for segment: [UInt8]) -> Int {
        let child = addNode()
        literalEdges.insert(child: child, of: node, for: segment)
        return child
    }

    /// Returns the index of the new node.
    private mutating func addNode() -> Int {
        nodes.append(Node())
        return nodes.count - 1
    }

    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        guard !isEmpty else { return }

        // This is a depth-first search. A node is put off for later only when both a literal child and the wildcard
        // child fit the request, so most lookups allocate nothing.
        var next: Position? = (node: Self.root, depth: 0)
        var postponed: [Position] = []
        while let (node, depth) = next ?? postponed.popLast() {
            next = nil
            if let bucket = nodes[node].routesOfAnyDepth {
                buckets[Int(bucket)].forEachCandidate(for: view, visit)
            }
            guard depth < view.segmentCount else {
                if let route = nodes[node].onlyRoute {
                    visit(route)
                }
                if let bucket = nodes[node].routesEndingHere {
                    buckets[Int(bucket)].forEachCandidate(for: view, visit)
                }
                continue
            }

            if nodes[node].hasLiteralChildren, let child = literalEdges.child(of: node, for: view.segment(depth)) {
                next = (node: child, depth: depth + 1)
            }
            if let child = nodes[node].wildcardChild.map(Int.init) {
                if next == nil {
                    next = (node: child, depth: depth + 1)
                } else {
                    postponed.append((node: child, depth: depth + 1))
                }
            }
        }
    }
}

/// Routes that share a path.
private struct Bucket {
    /// Up to this many routes are simply all visited. An index would cost more than it saves.
    private static let mostUnindexedRoutes: Int = 8

    private var unindexedRoutes: [Route] = []
    private var valueIndex: ValueIndex?

    mutating func insert(_ route: Route, indexingValues: Bool) {
        if indexingValues, valueIndex == nil, unindexedRoutes.count == Self.mostUnindexedRoutes {
            var index = ValueIndex()
            unindexedRoutes = unindexedRoutes.filter { !index.insert($0) }
            valueIndex = index
        }

        let isIndexed = valueIndex?.insert(route) == true
        if !isIndexed {
            unindexedRoutes.append(route)
        }
    }

    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        for route in unindexedRoutes {
            visit(route)
        }
        valueIndex?.forEachCandidate(for: view, visit)
    }
}
