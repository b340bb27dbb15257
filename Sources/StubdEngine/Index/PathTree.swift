#if os(Linux) || os(macOS)
import StubdCore

/// Routes filed by path, so that a lookup meets only those that could match.
struct PathTree: Sendable {
    private struct Node {
        var literals: [[UInt8]: Int] = [:]
        var anySegment: Int?
        /// Routes whose path ends here.
        var ending: Bucket = Bucket()
        /// Routes that may match this path or any below it.
        var below: Bucket = Bucket()
    }

    /// Children are indices, so a very deep path needs no deep recursion to search or to free.
    private var nodes: [Node] = [Node()]

    mutating func insert(_ route: Route) {
        for shape in route.path.map({ [$0.segments] }) ?? route.rule.pattern.pathShapes { insert(route, at: shape) }
    }

    private mutating func insert(_ route: Route, at shape: [PathPattern.Segment]) {
        var node: Int = 0
        for segment in shape {
            switch segment {
            case .anyDepth: return nodes[node].below.insert(route)
            case .literal(let name):
                let child: Int = nodes[node].literals[name] ?? nodes.count
                nodes[node].literals[name] = child
                node = child
            case .parameter, .glob:
                let child: Int = nodes[node].anySegment ?? nodes.count
                nodes[node].anySegment = child
                node = child
            }
            if node == nodes.count { nodes.append(Node()) }
        }
        nodes[node].ending.insert(route)
    }

    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        var pending: [(node: Int, depth: Int)] = [(0, 0)]
        while let (node, depth) = pending.popLast() {
            nodes[node].below.forEachCandidate(for: view, visit)
            guard depth < view.segments.count else {
                nodes[node].ending.forEachCandidate(for: view, visit)
                continue
            }
            if let child = nodes[node].anySegment { pending.append((child, depth + 1)) }
            if let child = nodes[node].literals[view.segments[depth]] { pending.append((child, depth + 1)) }
        }
    }
}

/// The routes of one path, filed further by a query value, since recorded rules often differ in nothing else.
private struct Bucket {
    private struct QueryItem: Hashable {
        let name: [UInt8]
        let value: [UInt8]
    }

    private var unfiled: [Route] = []
    private var byQuery: [QueryItem: [Route]] = [:]

    mutating func insert(_ route: Route) {
        let items: [QueryItem] = route.rule.pattern.others.compactMap { condition in
            guard case .anyValue(.query, let name, let test) = condition, test.source.test == .equals else {
                return nil
            }
            return QueryItem(name: name.bytes, value: test.source.operand.bytes)
        }
        if let rarest = items.min(by: { byQuery[$0]?.count ?? 0 < byQuery[$1]?.count ?? 0 }) {
            byQuery[rarest, default: []].append(route)
        } else {
            unfiled.append(route)
        }
    }

    func forEachCandidate(for view: RequestView, _ visit: (Route) -> Void) {
        unfiled.forEach(visit)
        guard !byQuery.isEmpty else { return }
        for pair in view.query { byQuery[QueryItem(name: pair.name, value: pair.value)]?.forEach(visit) }
    }
}
#endif
