import StubdCore
import Testing

@Suite struct RuleMistakeTests {
    struct Mistake: CustomTestStringConvertible {
        /// The members of one rule, without the braces around them.
        let rule: String
        /// A part of the message that the rule must get.
        let advice: String

        var testDescription: String { rule }
    }

    static let mistakesInRequests = [
        Mistake(rule: #""request": "GET receipts", "response": {}"#, advice: "start it with \"/\""),
        Mistake(rule: #""request": "GET /a/:id", "response": {}"#, advice: "write {id}"),
        Mistake(rule: #""request": "GET /a HTTP/1.1", "response": {}"#, advice: "remove it"),
        Mistake(rule: #""request": "GET /_stubd/a", "response": {}"#, advice: "the admin API takes"),
        Mistake(rule: #""request": "GET /a/{id", "response": {}"#, advice: "stray brace"),
        Mistake(rule: #""request": "GET ftp://a.test/", "response": {}"#, advice: "unknown scheme"),
        Mistake(rule: #""request": "GET wss://a.test/", "response": {}"#, advice: "write \"https\""),
        Mistake(rule: #""request": "ANY /a", "response": {}"#, advice: "leave the method out"),
        Mistake(rule: #""request": "GTE /a", "response": {}"#, advice: "did you mean \"GET\"?"),
        Mistake(rule: #""request": {"path": "/a?b=1"}, "response": {}"#, advice: "move it to \"query\""),
        Mistake(rule: #""request": {"host": "a.test/v1"}, "response": {}"#, advice: "is not a host"),
        Mistake(rule: #""request": {"method": []}, "response": {}"#, advice: "is empty"),
        Mistake(rule: #""request": {"body": {"prefix": "a", "suffix": "b"}}, "response": {}"#, advice: "just one of"),
        Mistake(rule: #""request": {"body": {"regexp": "a"}}, "response": {}"#, advice: "did you mean \"regex\"?"),
        Mistake(rule: #""request": {"query": {"a": [{"absent": true}]}}, "response": {}"#, advice: "alone"),
        Mistake(rule: #""request": 3, "response": {}"#, advice: "found 3"),
    ]

    static let mistakesInKeys = [
        Mistake(rule: #""request": "/a""#, advice: "no \"response\""),
        Mistake(rule: #""request": "/a", "respones": {}"#, advice: "did you mean \"response\"?"),
        Mistake(rule: #""request": "/a", "response": {}, "responses": [{}]"#, advice: "keep one"),
        Mistake(rule: #""request": "/a", "responses": []"#, advice: "one or more"),
        Mistake(rule: #""request": "/a", "response": [{}]"#, advice: "call it \"responses\""),
    ]

    static let mistakesInResponses = [
        Mistake(rule: #""request": "/a", "response": "404""#, advice: "write {\"status\": 404}"),
        Mistake(rule: #""request": "/a", "response": "timout""#, advice: "did you mean \"timeout\"?"),
        Mistake(rule: #""request": "/a", "response": "no-connection""#, advice: "force it on a sandbox"),
        Mistake(rule: #""request": "/a", "response": {"status": 102}"#, advice: "from 200 to 999"),
        Mistake(rule: #""request": "/a", "response": {"status": 200, "status": 201}"#, advice: "stands twice"),
        Mistake(rule: #""request": "/a", "response": {"delay": 200}"#, advice: "has no unit"),
        Mistake(rule: #""request": "/a", "response": {"bandwidth": "0KB/s"}"#, advice: "a speed such as"),
        Mistake(rule: #""request": "/a", "response": {"json": 1, "body": "a"}"#, advice: "one body"),
        Mistake(rule: #""request": "/a", "response": {"body": {}}"#, advice: "or use \"json\""),
        Mistake(rule: #""request": "/a", "response": {"base64": "*"}"#, advice: "Base64"),
        Mistake(rule: #""request": "/a", "response": {"headers": {"A": "1\r\nB: 2"}}"#, advice: "line break"),
        Mistake(rule: #""request": "/a", "response": {"headers": {"A:": "1"}}"#, advice: "not a header name"),
        Mistake(rule: #""request": "/a", "response": {"status": 204, "json": 1}"#, advice: "has no body"),
    ]

    @Test(arguments: mistakesInRequests + mistakesInKeys + mistakesInResponses)
    func aMistakeGetsOneMessageThatSaysWhatToDo(mistake: Mistake) throws {
        let messages = DecodedRuleFile("{\"rules\": [{\(mistake.rule)}]}").messages

        #expect(messages.count == 1, "\(messages)")
        let message = try #require(messages.first)
        #expect(message.contains(mistake.advice))
    }

    @Test func aLaterFormatIsRefused() throws {
        let current = DecodedRuleFile(#"{"version": 1, "rules": []}"#)
        #expect(current.messages == [])

        let later = DecodedRuleFile(#"{"version": 2, "rules": []}"#)
        let message = try #require(later.messages.first)
        #expect(message.hasSuffix("upgrade stubd"))
    }
}
