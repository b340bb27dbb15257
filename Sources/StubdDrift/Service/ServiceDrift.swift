import StubdCore
import StubdEngine
import StubdFormats

/// Sends the request of each GET rule to the real service, one at a time, and compares the answers.
package struct ServiceDrift {
    /// Returns the whole answer, decompressed.
    package typealias Fetch = (UpstreamCall) -> Result<StubResponse, StubError>

    /// After this many errors in a row, a service is taken to be down. Each may have cost a whole timeout.
    private static let mostErrorsInARow: Int = 3
    /// Hiding a shorter text, such as the `2` of an `API-Version` header, would garble the messages.
    private static let shortestHiddenText: Int = 4
    /// With one of these, a server treats a GET as another method.
    private static let overrideHeaders: [String] = ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"]

    private let setup: Setup
    private let stubs: [CheckedRule]
    private let hosts: Set<String>
    private let userHeaders: StubHeaders
    private let parameters: [String: String]
    private let fetch: Fetch
    private var errorsInARowByOrigin: [String: Int] = [:]

    /// - Parameters:
    ///   - setup: The stubs, and the upstreams in its config.
    ///   - headers: They are added to each request, and may be credentials.
    ///   - parameters: Values for the path parameters and query items that a rule does not spell out.
    ///   - fetch: Calls an upstream.
    package init(_ setup: Setup, headers: StubHeaders, parameters: [String: String], fetch: @escaping Fetch) {
        self.setup = setup
        stubs = CheckedRule.all(in: setup)
        hosts = Set(stubs.compactMap(\.host))
        userHeaders = headers
        self.parameters = parameters
        self.fetch = fetch
    }

    package mutating func run() -> DriftReport {
        let givenTexts = userHeaders.map(\.value) + parameters.values
        let pieces = givenTexts.flatMap { $0.split { " ;=,".contains($0) }.map(String.init) }
        let secrets = pieces.filter { $0.count >= Self.shortestHiddenText && $0 != "Bearer" }

        var rows: [DriftRow] = []
        for stub in stubs {
            do {
                rows.append(try check(stub).hiding(secrets))
            } catch {
                rows.append(DriftRow(stub, outcome: .unchecked, reason: error.reason))
            }
        }
        return DriftReport(rows: rows)
    }

    private mutating func check(_ stub: CheckedRule) throws(Unchecked) -> DriftRow {
        guard stub.methods.isEmpty || stub.methods.contains("GET") else { throw Unchecked("drift sends only GET") }
        let answers = try stub.ordinaryAnswers(context: setup.rules.context)
        let call = try call(for: stub, answers: answers)

        let origin = call.upstream.origin
        guard errorsInARowByOrigin[origin, default: 0] < Self.mostErrorsInARow else {
            throw Unchecked("\(origin) has given no answer \(Self.mostErrorsInARow) times in a row")
        }

        switch fetch(call) {
        case .success(let real):
            errorsInARowByOrigin[origin] = 0
            let missingNames = RuleRequest(for: stub, parameters: parameters).unfilledExtras
            if let name = missingNames.first, (400..<500).contains(real.status),
                !answers.contains(where: { $0.status == real.status })
            {
                throw Unchecked(
                    "the service gives \(real.status) with no \(name.quoted); pass --param \(name.excerpt())=VALUE")
            }
            // The service's answer may be any step of a sequence.
            return DriftRow(stub, differences: answers.map { differences(from: $0, to: real) }.nearest ?? [])
        case .failure(let error):
            errorsInARowByOrigin[origin, default: 0] += 1
            return DriftRow(stub, outcome: .error, reason: error.description)
        }
    }

    // MARK: The request

    private func call(for stub: CheckedRule, answers: [StubAnswer]) throws(Unchecked) -> UpstreamCall {
        let ruleRequest = RuleRequest(for: stub, parameters: parameters)
        let target = try ruleRequest.target()
        if let name = Self.overrideHeaders.first(where: { ruleRequest.headers[$0] != nil }) {
            throw Unchecked("its header \(name) asks for another method, and drift sends only GET")
        }

        // A rule that refuses its request, or that asks for a header to be absent, is not about the user's credentials.
        var addedHeaders = answers.allSatisfy { [401, 403].contains($0.status) } ? [:] : userHeaders
        for condition in stub.rule.request.named where condition.place == .headers && condition.values == .any(.absent)
        {
            addedHeaders[condition.name] = nil
        }

        let jsonType = MediaType.isJSON(answers[0].mediaType) ? answers[0].mediaType : MediaType.json
        let defaults: StubHeaders = [
            "Accept": answers[0].json == nil ? "*/*" : "\(jsonType), */*;q=0.5",
            "User-Agent": "stubd/\(stubdVersion)",
        ]
        let host: StubHeaders = ["Host": stub.host ?? "localhost"]
        let asStubSeesIt = ruleRequest.headers.filling(from: addedHeaders).filling(from: defaults).filling(from: host)
        try checkIsAnswered(HTTPRequest(method: "GET", target: target, headers: asStubSeesIt), by: stub)

        // The rule's own token is made up, so the user's takes its place.
        let headers = addedHeaders.filling(from: ruleRequest.headers).filling(from: defaults)
        var call = try upstreamCall(for: target, headers: headers, host: stub.host)
        call.needsWholeAnswer = true
        return call
    }

    private func checkIsAnswered(_ request: HTTPRequest, by stub: CheckedRule) throws(Unchecked) {
        let winner = setup.rules.idOfRule(answering: request)
        if winner == stub.id { return }

        guard stub.rule.requiredState.isEmpty else { throw Unchecked("it answers only in a certain state") }
        let isOutranked =
            (try? RuleSet(rules: [(stub.id, stub.rule)], context: setup.rules.context))?.idOfRule(answering: request)
            != nil
        if let winner, isOutranked { throw Unchecked("its request is answered by \(winner)") }
        throw Unchecked("drift cannot make a request that meets its conditions; pass any header it needs with --header")
    }

    private func upstreamCall(for target: String, headers: StubHeaders, host: String?) throws(Unchecked) -> UpstreamCall
    {
        func call(to host: String) -> UpstreamCall? {
            let request = HTTPRequest(
                method: "GET", target: target, headers: headers, address: HTTPRequest.Address(Authority(host)))
            return Upstream.pick(for: request, among: setup.config.upstreams)
        }

        if let named = host.flatMap(call) { return named }
        // The stubs of one service may be held against another of its hosts, such as that for staging.
        guard host == nil || hosts.count == 1, let first = call(to: "localhost") else {
            throw Unchecked("no upstream is named for its host; pass --upstream \(host ?? "HOST")=URL")
        }
        return first
    }

    // MARK: The answer

    private func differences(from stub: StubAnswer, to real: StubResponse) -> [DriftRow.Difference] {
        guard stub.status == real.status else {
            let advice = real.status == 401 ? "; pass your credentials with --header" : ""
            return [.drift("the stub has the status \(stub.status), and the service gives \(real.status)\(advice)")]
        }

        let realType = MediaType.essence(real.headers["Content-Type"])
        guard let json = stub.json else {
            if let note = stub.noteOnUnreadBody { return [note] }
            guard stub.hasBody, !stub.mediaType.isEmpty, stub.mediaType != realType else { return [] }
            return [
                .note(
                    "the stub has the type \(stub.mediaType), and the service gives \(realType.isEmpty ? "none" : realType)"
                )
            ]
        }

        guard let realJSON = try? setup.rules.context.parseJSON(Array(real.body.content.droppingUTF8Mark)) else {
            let found = real.body == .empty ? "no body" : "a body that is not JSON"
            return [.drift("the stub has JSON, and the service gives \(found)", at: "$")]
        }
        return stub.located(
            JSONShape([json], isTemplate: stub.isTemplate).differences(to: JSONShape([realJSON]), at: "$"))
    }
}
