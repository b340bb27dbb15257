import StubdCore
import StubdRecording
import Testing

@Suite struct UpstreamAddressTests {
    private func links(upstream: String = "https://api.test/v1", host: String = "localhost:8080") throws
        -> UpstreamLinks
    {
        let request = HTTPRequest(method: "GET", target: "/a", headers: ["Host": host])
        let call = try #require(Upstream.pick(for: request, among: [try Upstream(upstream)]))
        return try #require(UpstreamLinks(for: call))
    }

    @Test(arguments: [
        ("https://api.test/v1/b?c#d", "http://localhost:8080/b?c#d"),
        ("HTTPS://API.test:443/v1", "http://localhost:8080/"),
        ("//api.test/v1?a=1", "http://localhost:8080/?a=1"),
        ("/v1/b", "/b"),
        ("/v1//other.test/a", "http://localhost:8080//other.test/a"),
        ("b", "b"),
        ("/v10/b", "/v10/b"),
        ("https://api.test/login", "https://api.test/login"),
        ("https://api.test.example/v1/b", "https://api.test.example/v1/b"),
        ("https://api.test:8443/v1/b", "https://api.test:8443/v1/b"),
        ("http://api.test/v1/b", "http://api.test/v1/b"),
    ])
    func onlyALocationUnderTheUpstreamsRootIsRewritten(sent: String, expected: String) throws {
        #expect(try links().rewritten(["Location": sent]) == ["Location": expected])
    }

    @Test func eachLinkIsRewrittenByItself() throws {
        let sent = #"<https://api.test/v1/a?page=2>; rel="next", <https://docs.test/>; rel="help", <broken"#
        let expected = #"<http://localhost:8080/a?page=2>; rel="next", <https://docs.test/>; rel="help", <broken"#
        #expect(try links().rewritten(["link": sent]) == ["link": expected])
    }

    @Test(arguments: [
        ("a=1; Domain=.api.test; Path=/v1/me; HttpOnly", "a=1; Path=/me; HttpOnly"),
        ("a=1;path=/v1", "a=1;path=/"),
        ("domain=x; Path=/other", "domain=x; Path=/other"),
    ])
    func aCookieComesBackToStubd(sent: String, expected: String) throws {
        #expect(try links().rewritten(["Set-Cookie": sent]) == ["Set-Cookie": expected])
    }

    @Test func theNameInHostEqualsURLCountsAsTheUpstreamsOwn() throws {
        let links = try links(upstream: "shop.test=http://127.0.0.1:9000", host: "shop.test.localhost:8080")
        let rewritten = links.rewritten(["Location": "https://shop.test/b"])
        #expect(rewritten["Location"] == "http://shop.test.localhost:8080/b")
    }

    @Test func aClientOfTheProxyNeedsNoRewriting() throws {
        let request = HTTPRequest(method: "GET", target: "https://api.test/a")
        let call = try #require(Upstream.pick(for: request, among: [try Upstream("https://api.test")]))
        #expect(UpstreamLinks(for: call) == nil)
    }

    @Test(arguments: [1, 2, 7, 1000])
    func aBodyIsRewrittenTheSameHoweverItIsSplit(pieceSize: Int) throws {
        let sent = #"hh"https://api.test/v1/a" https:\/\/api.test\/v1\/b https://api.test/v10 https://api.test/v1"#
            .bytes
        let expected =
            #"hh"http://localhost:8080/a" http://localhost:8080\/b https://api.test/v10 http://localhost:8080"#
        let head = StubResponse.recorded(status: 200, headers: ["Content-Type": "application/hal+json"], body: [])
        var rewriter = try #require(BodyURLRewriter(try links(), for: head))

        var output: [UInt8] = []
        for start in stride(from: 0, to: sent.count, by: pieceSize) {
            output += rewriter.rewrite(Array(sent[start...].prefix(pieceSize)), isLast: false)
        }
        output += rewriter.rewrite([], isLast: true)

        #expect(output.lossyText == expected)
    }
}
