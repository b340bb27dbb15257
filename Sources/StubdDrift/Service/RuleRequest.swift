import StubdCore
import StubdEngine

/// Makes the GET request that a rule answers.
struct RuleRequest {
    private let stub: CheckedRule
    /// Values for the path parameters and query items that the rule does not spell out.
    private let parameters: [String: String]

    init(for stub: CheckedRule, parameters: [String: String]) {
        self.stub = stub
        self.parameters = parameters
    }

    /// The headers that the rule spells out.
    var headers: StubHeaders {
        var headers: StubHeaders = [:]
        for condition in conditions(in: .headers) {
            for value in condition.values.texts.compactMap(\.exactText) { headers.append(condition.name, value) }
        }

        let cookies = conditions(in: .cookies).flatMap { condition in
            condition.values.texts.compactMap(\.exactText).map { "\(condition.name)=\($0)" }
        }
        if !cookies.isEmpty { headers["Cookie"] = cookies.joined(separator: "; ") }
        return headers
    }

    /// The path and the query.
    func target() throws(Unchecked) -> String {
        guard let (pattern, writtenQuery) = stub.address else { throw Unchecked("it names no one path") }
        guard !pattern.contains("*") else { throw Unchecked("its path has a wildcard") }

        var path = pattern
        for name in StubText.equals(pattern).parameterNames {
            let condition = conditions(in: .pathParameters).first { $0.name == name }?.values.texts.first
            path = path.replacing("{\(name)}", with: Self.encoded(try value(named: name, meeting: condition)))
        }
        // A server would read such a segment as a step to another path.
        guard !path.split(separator: "/").contains("..") else { throw Unchecked("its path has a \"..\"") }

        var items = [writtenQuery].compactMap { $0 }
        for condition in conditions(in: .query) {
            for text in condition.values.texts where text != .absent && text.test != .not {
                items.append(Self.item(condition.name, try value(named: condition.name, meeting: text)))
            }
        }
        items += extraNames.compactMap { name in parameters[name].map { Self.item(name, $0) } }

        // A rule escapes these two, which a client sends as they are.
        path = path.replacing("/%3A", with: "/:").replacing("%2A", with: "*")
        let encodedPath = PercentEncoding.encode(path.utf8) { $0 > ASCII.space && $0.isASCIIByte }
        return encodedPath + (items.isEmpty ? "" : "?" + items.joined(separator: "&"))
    }

    /// The query items that the rule allows and for which no value is given, such as a recording's signature.
    var unfilledExtras: [String] { extraNames.filter { parameters[$0] == nil && $0 != "_" } }

    private var extraNames: [String] { (stub.rule.request.extras[.query] ?? []).compactMap(\.exactText) }

    /// An item with no value is sent as its name alone, as in `?wsdl`.
    private static func item(_ name: String, _ value: String) -> String {
        value.isEmpty ? encoded(name) : encoded(name) + "=" + encoded(value)
    }

    private func conditions(in place: NamedCondition.Place) -> [NamedCondition] {
        stub.rule.request.named.filter { $0.place == place }
    }

    private func value(named name: String, meeting condition: StubText?) throws(Unchecked) -> String {
        guard let value = condition?.exactText ?? parameters[name] else {
            throw Unchecked("it takes any \(name.quoted); pass --param \(name.excerpt())=VALUE")
        }
        return value
    }

    private static func encoded(_ text: String) -> String { PercentEncoding.encode(text.utf8, keeping: \.isUnreserved) }
}

extension StubText {
    /// A text that meets the condition, if it spells one out.
    fileprivate var exactText: String? { test == .equals || test == .ignoringCase ? operand : nil }
}
