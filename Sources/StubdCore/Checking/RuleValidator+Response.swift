extension RuleValidator {
    /// Records what is wrong with a response, and returns it in its normal form.
    ///
    /// - Parameters:
    ///   - response: What to check.
    ///   - paths: The paths of its rule, whose parameters a template may name.
    func check(_ response: StubResponse, paths: [StubText]) -> StubResponse {
        var normalized = checkBody(of: response)
        check(response.status, named: "status", in: RuleChecks.statuses)
        check(normalized.headers)
        check(trailers: response.trailers)
        checkTiming(of: response)
        record(RuleChecks.finding(inProtocolOf: response))

        if let given = response.failure {
            let failure = check(given)
            record(RuleChecks.finding(inFailureOfResponse: failure))
            normalized.failure = failure
        }
        if let gate = response.gate {
            record(RuleChecks.finding(inGate: gate))
        }
        if response.templating != nil {
            for finding in checks.templates(normalized, paths) { record(finding) }
        }
        return normalized
    }

    /// Checks the response with which a test releases a request that is held at a gate.
    ///
    /// It belongs to no rule, so nothing would fill in its template or pick its random delay.
    func checkGateResponse(_ response: StubResponse) -> StubResponse {
        let forbiddenParts: KeyValuePairs<String, Bool> = [
            "gate": response.gate != nil,
            "template": response.templating != nil,
            "randomDelay": response.randomDelay != nil,
            "webSocket": response.body.isWebSocket,
        ]
        for (key, isPresent) in forbiddenParts where isPresent {
            record("a response that leaves a gate cannot have a \(key); put it in the rule")
        }
        return check(response, paths: [])
    }

    private func check(_ headers: StubHeaders) {
        for (name, value) in headers {
            record(RuleChecks.finding(inHeaderName: name))
            record(RuleChecks.finding(inHeader: name, value: value))
        }
        record(RuleChecks.finding(inSizeOf: headers))
    }

    private func checkBody(of response: StubResponse) -> StubResponse {
        switch response.body {
        case .empty, .text, .bytes:
            break
        case .unavailable(let problem):
            record(problem)
        case .file, .files, .largeFile:
            record(FixtureSource.notInARuleFile.description)
        case .json(let content):
            return checkJSONBody(content.lossyText, of: response)
        case .pieces(let pieces, let interval):
            checkNotEmpty(pieces, named: "pieces")
            check(interval, named: "interval")
            for piece in pieces { check(piece.delay, named: "delay") }
        case .events(let events, let interval):
            checkNotEmpty(events, named: "events")
            check(interval, named: "interval")
            for event in events { check(event) }
        case .webSocket(let socket):
            let normalized = check(socket, isTemplate: response.templating != nil)
            return response.changed { $0.body = .webSocket(normalized) }
        case .grpc(let call):
            check(call.interval, named: "interval")
            for message in call.messages { check(message.delay, named: "delay") }
        }
        return response
    }

    private func checkJSONBody(_ text: String, of response: StubResponse) -> StubResponse {
        // A template need not be JSON until it is filled in.
        let compact = compactJSON(text, mustBeValid: response.templating == nil)
        if compact?.bytes == text.bytes { return response }

        // JSON with white space is sent to a daemon as a text body, in which the tags of a template are read
        // differently. Making it a text body here too gives the embedded server the same behaviour.
        var asText = response
        asText.headers = response.completedHeaders
        asText.body = .text(utf8: text.bytes)
        return asText
    }

    private func check(_ event: StubEvent) {
        checkIsOneLine(event.name, named: "event")
        checkIsOneLine(event.id, named: "id")
        check(event.retry, named: "retry")
        check(event.delay, named: "delay")
    }

    private func checkIsOneLine(_ text: String?, named name: String) {
        guard let text, text.utf8.contains(where: \.isLineEnd) else { return }
        record("\(name.quoted) must be one line, found \(text.quoted)")
    }

    private func checkTiming(of response: StubResponse) {
        check(response.delay, named: "delay")
        check(response.bandwidth?.bytesPerSecond, named: "bandwidth", in: 1...quantityLimit - 1)
        if let dribble = response.dribble {
            record(RuleChecks.finding(inDribbleOf: response.body))
            check(dribble.pieces, named: "pieces", in: StubResponse.Dribble.pieceCounts)
            check(dribble.time, named: "over")
        }
        if let randomDelay = response.randomDelay {
            check(randomDelay)
        }
    }

    private func check(_ randomDelay: StubResponse.RandomDelay) {
        switch randomDelay {
        case .uniform(let min, let max):
            check(min, named: "min")
            check(max, named: "max")
        case .logNormal(let median, let sigma, let max):
            check(median, named: "median")
            check(max, named: "max")
            if let max, max < median {
                record("\"max\" is below \"median\"; raise it")
            }
            if !RuleChecks.sigmas.contains(sigma) {
                record("\"sigma\" must be a number from 0 to 10, found \(sigma)")
            }
        }
    }

    func check(_ time: Duration?, named name: String) {
        guard let time, !Duration.writable.contains(time) else { return }
        record("\(name.quoted) must be a time from 0 to 30 years, found \(time)")
    }
}
