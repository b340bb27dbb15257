import StubdCore
import Testing

@Suite struct MatchingTests {
    @Test(arguments: [
        ("/a", "/a", true), ("/a", "/a/", false), ("/a/", "/a", false), ("/", "/", true), ("/a", "/A", false),
        ("/a/b", "/a%2Fb", false), ("/a%2Fb", "/a%2fb", true), ("/a b", "/a%20b", true), ("/a b", "/a+b", false),
        ("/a%2520", "/a%2520", true), ("/a%20", "/a%2520", false), ("/é", "/%C3%A9", true), ("/é", "/e%CC%81", false),
        ("/%FF", "/%FE", false), ("/a%zz", "/a%zz", true), ("/a", "/a%00b", false), ("/a/b", "/a//b", false),
        ("/a/{id}", "/a/1", true), ("/a/{id}", "/a/x%2Fy", true), ("/a/{id}", "/a/", false),
        ("/a/{id}", "/a/1/2", false),
        ("/{id}.json", "/1.json", true), ("/{id}.json", "/.json", false), ("/*.png", "/a.b.png", true),
        ("/*.png", "/a/b.png", false), ("/a*b*c", "/abc", true), ("/%2A", "/x", false), ("/%2A", "/*", true),
        ("/a/**", "/a", true), ("/a/**", "/a/", true), ("/a/**", "/a/b/c", true), ("/a/**", "/ab", false),
        ("/**/z", "/z", true), ("/**/b/**/z", "/a/b/b/z", true), ("/**/z", "/a/z/y", false),
        (#"{"path": {"regex": "/a/\\d+"}}"#, "/a/12", true), (#"{"path": {"regex": "/a/\\d+"}}"#, "/a/12x", false),
        (#"{"path": {"regex": "/a/?b"}}"#, "/ab", true), (#"{"path": {"regex": "/a/x|/b/x"}}"#, "/b/x", true),
        (#"{"path": {"regex": "/a|/ab"}}"#, "/ab", true), (#"{"path": {"regex": "/a"}}"#, "/a%FF", false),
        (#"{"path": {"prefix": "/a/b"}}"#, "/a/bc/d", true), (#"{"path": {"suffix": ".png"}}"#, "/a/b.png", true),
        (#"{"path": {"contains": "/b/"}}"#, "/a/b%2F", false), (#"{"path": ["/a", "/b"]}"#, "/b", true),
    ])
    func pathsCompareBySegment(rule: String, target: String, expected: Bool) throws {
        #expect(try matches(rule, "GET " + target) == expected)
    }

    @Test(arguments: [
        (#""s": "+a""#, "s=%2Ba", true), (#""s": "+a""#, "s=+a", false), (#""s": " a""#, "s=+a", true),
        (#""s": "%41""#, "s=%2541", true), (#""s": "A""#, "s=%2541", false), (#""s": "a=b&c""#, "s=a=b%26c", true),
        (#""id": ["1", "2"]"#, "id=2&id=1", true), (#""id": ["1", "2"]"#, "id=2", false),
        (#""id": ["1", "2"]"#, "id=1&id=2&id=2", false), (#""id": ["1", "1"]"#, "id=1&id=2", false),
        (#""id": [{"prefix": "1"}, "12"]"#, "id=12&id=13", true), (#""id": 2"#, "x=1&id=1&id=2", true),
        (#""a": """#, "a", true), (#""a": """#, "b", false), (#""a": {"absent": true}"#, "a=", false),
        (#""a": {"absent": true}"#, "b=1", true), (#""a": {"absent": false}"#, "a", true),
        (#""a[]": "1""#, "a%5B%5D=1", true),
    ])
    func queriesAndFormsAreDecodedOnce(rule: String, sent: String, expected: Bool) throws {
        #expect(try matches("{\"query\": {\(rule)}}", "GET /?" + sent) == expected)
        #expect(try matches("{\"form\": {\(rule)}}", "POST /", body: sent) == expected)
    }

    @Test(arguments: [
        (#"{"a":1.2,"b":1}"#, #"{"b":1.0,"a":1.20}"#, true, true), ("100", "1e2", true, true),
        ("0", "-0.0", true, true),
        ("0.05", "5E-2", true, true), ("9007199254740993", "9007199254740992", false, false), ("1", "-1", false, false),
        ("1e99999999999999999999", "1e99999999999999999998", false, false), ("1", "true", false, false),
        ("1", "\"1\"", false, false), (#""é""#, #""\u00e9""#, true, true), (#""é""#, #""e\u0301""#, false, false),
        (#"{"a":null}"#, "{}", false, false), (#"{"a":{"b":1}}"#, #"{"a":{"b":1,"c":2}}"#, false, true),
        ("[1,2]", "[2,1]", false, true), ("[1,1]", "[1,2]", false, false), ("{}", "[]", false, false),
        (#"[{"a":1},{"a":1,"b":2}]"#, #"[{"a":1,"b":2},{"a":1}]"#, false, true), ("{}", "{", false, false),
    ])
    func jsonComparesAsAValue(rule: String, body: String, isEqual: Bool, isContained: Bool) throws {
        #expect(try matches("{\"json\": \(rule)}", "POST /", body: body) == isEqual)
        #expect(try matches("{\"jsonContains\": \(rule)}", "POST /", body: body) == isContained)
    }

    @Test(arguments: [("X-KEY", "A", true), ("x-key", "a", false), ("x-other", "A", false)])
    func onlyAHeadersNameIgnoresCase(name: String, value: String, expected: Bool) throws {
        #expect(try matches(#"{"headers": {"x-key": "A"}}"#, "GET /", [name: value]) == expected)
    }

    @Test(arguments: [("a=1; id=x=y", true), ("id=x=y", true), ("ID=x=y", false), ("xid=x=y", false)])
    func cookiesAreSplit(header: String, expected: Bool) throws {
        #expect(try matches(#"{"cookies": {"id": "x=y"}}"#, "GET /", ["Cookie": header]) == expected)
    }

    @Test(arguments: [
        ("api.test", "API.test:80", true), ("api.test", "api.test:5123", true), ("api.test", "api.test.x", false),
        ("API.Test", "api.test.", true), ("api.test", "xapi.test", false), ("api.test", "api.test.localhost:9", true),
        ("api.test", "other.localhost", false), ("api.test:81", "api.test:81", true),
        ("api.test:81", "api.test", false),
        ("api.test:80", "api.test", true), ("*.api.test", "a.b.api.test", true), ("*.api.test", "api.test", false),
        ("*.api.test", "xapi.test", false), ("api.test:81", "localhost:9", true), ("api.test", "10.0.2.2:9", true),
        ("api.test", "[::1]:9", true), ("https://api.test", "api.test", true), ("[::1]", "api.test", false),
    ])
    func hostIgnoresCaseAndPort(rule: String, header: String, expected: Bool) throws {
        #expect(try matches("{\"host\": \"\(rule)\"}", "GET /", ["Host": header]) == expected)
    }

    @Test(arguments: [
        ("GET https://a.test/x", "GET https://u@a.test/x", true),
        ("GET https://a.test/x", "GET http://a.test/x", false),
        ("GET http://a.test", "GET http://a.test?q", true), ("GET http://a.test/x", "GET http://b.test/x", false),
        (#"{"scheme": "https"}"#, "GET /x", false), (#"{"method": ["put", "PATCH"]}"#, "PUT /x", true),
        (#"{"anyOf": ["GET /a", {"host": "b.test", "path": "/b"}]}"#, "GET /b", true),
        (#"{"anyOf": ["GET /a", "GET /b"]}"#, "GET /c", false), (#"{"not": "GET /a"}"#, "GET /a", false),
        (#"{"not": {"host": "a.test"}}"#, "GET /a", true), (#"{"target": "/a?b=1"}"#, "GET /a?b=1&c", false),
        (#"{"body": {"absent": true}}"#, "GET /", true), (#"{"body": {"regex": ""}}"#, "GET /", true),
    ])
    func otherConditions(rule: String, line: String, expected: Bool) throws {
        #expect(try matches(rule, line) == expected)
    }
}
