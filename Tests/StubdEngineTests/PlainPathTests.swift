import StubdCore
import TestSupport
import Testing

@testable import StubdEngine

@Suite struct PlainPathTests {
    @Test func agreesWithThePatternThatItWasMadeFrom() throws {
        // The long segments bring a path to either side of the storage's size, and of the mark for a parameter.
        let literals = ["a", "ab", "%FF", "%01"] + [61, 62, 63, 64, 255].map { String(repeating: "a", count: $0) }
        let paths = Self.paths(of: literals + ["{id}"])
        let views = Self.paths(of: literals + [""]).map {
            RequestView(HTTPRequest(method: "GET", target: $0), matchesAnyHost: true, context: .tested)
        }

        var matchCount = 0
        for path in paths {
            let pattern = try PathPattern(.equals(path), context: .tested)
            guard let plainPath = PlainPath(pattern) else { continue }
            for view in views {
                #expect(plainPath.matches(view) == pattern.matches(view), "\(path) and \(view.request.target)")
                if pattern.matches(view) { matchCount += 1 }
            }
        }
        #expect(matchCount > 100)
    }

    @Test func aLongerPathStillMatches() throws {
        let path = String(repeating: "/segment", count: 20)
        #expect(try matches(rule: path, request: "GET " + path))
        #expect(try !matches(rule: path, request: "GET " + path + "s"))
    }

    /// Every path of one or two of the segments.
    private static func paths(of segments: [String]) -> [String] {
        let short = segments.map { "/" + $0 }
        return short + short.flatMap { first in short.map { first + $0 } }
    }
}
