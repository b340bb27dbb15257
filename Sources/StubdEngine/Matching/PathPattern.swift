import StubdCore

/// One path that a rule names: segments with wildcards, as in `/users/{id}`, or a text condition such as a regex.
struct PathPattern: Sendable {
    enum Segment: Sendable, Equatable {
        case literal([UInt8])
        /// `{name}`.
        case parameter
        /// A segment with `*` in it, or with `{name}` as only a part of it.
        case glob([GlobStep<UInt8>])
        /// `**`.
        case anyDepth
    }

    /// How specific one position of a path is, from the most specific to the least.
    private enum Specificity: UInt8 {
        case literal
        case parameter
        case glob
        /// The path has ended. That beats `**`, and loses to anything that requires a segment.
        case end
        case anyDepth
        case textCondition
        case noPath
    }

    /// The specificity of a rule that names no path.
    static let noPathSpecificity: [UInt8] = [Specificity.noPath.rawValue]

    /// The path's segments. For a text condition, they are those that every match starts with, and then `**`.
    let segments: [Segment]
    let condition: TextCondition
    /// The segments as a wildcard pattern, if the rule writes a `**` in the path. Otherwise this is empty: a text
    /// condition is matched as text, and any other path is compared with the request's segment by segment.
    private let globSteps: [GlobStep<Segment>]

    init(_ source: StubText, context: WorkContext) throws(StubError) {
        condition = try TextCondition(source, context: context)
        segments = Self.segments(of: source)
        if source.test == .equals, segments.contains(.anyDepth) {
            globSteps = segments.map { $0 == .anyDepth ? .anyRun : .one($0) }
        } else {
            globSteps = []
        }
    }

    /// The pattern that a condition on the undecoded path or target implies, such as `/a` for the target `/a?b=1`. Nil
    /// if the condition says nothing about how the path starts.
    init?(impliedBy raw: StubText, context: WorkContext) throws(StubError) {
        let isExact = raw.test == .equals
        let knownText = isExact ? raw.operand : Self.fixedPrefix(of: raw)
        let path = knownText.cut(at: "?").before
        guard path.hasPrefix("/") else { return nil }

        try self.init(isExact ? .equals(path.literalPath) : .prefix(path), context: context)
    }

    var isTextCondition: Bool { condition.source.test != .equals }

    /// How specific the path is at each position. Two of these lists are compared in lexicographic order, and the lower
    /// is more specific. So `/users/{id}` beats `/{kind}/7`.
    var specificity: [UInt8] {
        if isTextCondition { return [Specificity.textCondition.rawValue] }

        let positions: [Specificity] = segments.map { segment in
            switch segment {
            case .literal: .literal
            case .parameter: .parameter
            case .glob: .glob
            case .anyDepth: .anyDepth
            }
        }
        return (positions + [.end]).map(\.rawValue)
    }

    func matches(_ view: RequestView) -> Bool {
        if !globSteps.isEmpty {
            return GlobStep.match(globSteps, against: view.segments, fits: Self.fits)
        }
        if isTextCondition {
            return condition.matches(view.pathText, of: view)
        }
        guard segments.count == view.segmentCount else { return false }

        // The two common kinds of segment are compared with slices, because `view.segments` allocates.
        for index in segments.indices {
            if case .literal(let expected) = segments[index] {
                guard expected.elementsEqual(view.segment(index)) else { return false }
            } else if case .parameter = segments[index] {
                guard !view.segment(index).isEmpty else { return false }
            } else {
                guard Self.fits(segments[index], view.segments[index]) else { return false }
            }
        }
        return true
    }

    /// Whether this matches every path that the other matches. It returns false when it cannot tell.
    func covers(_ other: PathPattern) -> Bool {
        if isTextCondition { return condition.source == other.condition.source }

        var requiredSegments = segments[...]
        if segments.last == .anyDepth {
            requiredSegments = requiredSegments.dropLast()
            guard other.segments.count >= requiredSegments.count else { return false }
        } else {
            guard other.segments.count == requiredSegments.count else { return false }
        }

        return zip(requiredSegments, other.segments).allSatisfy { segment, otherSegment in
            switch otherSegment {
            case .literal(let name): Self.fits(segment, name)
            case .parameter, .glob: segment == otherSegment || segment == .parameter
            case .anyDepth: segment == .anyDepth
            }
        }
    }

    /// Whether one decoded segment of a request fits one segment of a pattern.
    static func fits(_ segment: Segment, _ actual: [UInt8]) -> Bool {
        switch segment {
        case .literal(let expected): expected == actual
        case .parameter: !actual.isEmpty
        case .glob(let steps): !actual.isEmpty && GlobStep.match(steps, against: actual, fits: ==)
        case .anyDepth: true
        }
    }
}
