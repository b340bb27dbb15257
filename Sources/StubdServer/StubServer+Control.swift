import StubdCore
import StubdEngine

/// The calls by which a test in the same process controls a sandbox. They take Swift values, where the admin API takes
/// JSON. An `id` of nil stands for the main port.
extension StubServer: SandboxControl, AtOnceControl {
    package func makeSandbox(_ options: SandboxOptions) throws(StubError) -> SandboxAddress {
        try makeSandbox(options, reachedAt: nil)
    }

    package func add(_ rules: [StubRule], to id: String?) throws(StubError) -> [String] {
        let sandbox = try sandbox(id)
        return try onLargeStack { [self] () throws(StubError) in
            let validated = try validatedRules.validate(rules, for: sandbox)
            return try sandbox.withResponder { (responder) throws(StubError) in
                try responder.rules.add(validated, limit: config.limits.rules)
            }
        }
    }

    package func rules(in id: String?) throws(StubError) -> [StubListedRule] { try sandbox(id).responder.rules.listed }

    package func removeRule(_ rule: String?, from id: String?) throws(StubError) {
        try sandbox(id).withResponder { (responder) throws(StubError) in try responder.rules.remove(rule) }
    }

    package func force(_ failure: ForcedFailure?, on id: String?) throws(StubError) {
        let sandbox = try sandbox(id)
        try onLargeStack { () throws(StubError) in
            // stubd made a planned failure's matcher itself, from a request that it saw, so that needs no validation.
            if let failure, !failure.isPlanned {
                try sandbox.force(sandbox.validator.validate(failure))
            } else {
                try sandbox.force(failure)
            }
        }
    }

    package func journal(of id: String?) throws(StubError) -> StubJournal { try sandbox(id).responder.journal.snapshot }

    package func search(_ query: JournalQuery, in id: String?) async throws -> StubJournal {
        let sandbox = try sandbox(id)
        return try await withCheckedThrowingContinuation { continuation in
            do {
                try onLargeStack { [network] () throws(StubError) in
                    let validated = try sandbox.validator.validate(query)
                    try sandbox.search(validated, timers: network.loop) { continuation.resume(with: $0) }
                }
            } catch {
                continuation.resume(throwing: error)
            }
        }
    }

    package func operate(_ command: GateCommand, in id: String?) throws(StubError) {
        let sandbox = try sandbox(id)
        try onLargeStack { () throws(StubError) in
            try sandbox.operate(sandbox.validator.validate(command))
        }
    }

    package func send(_ command: WebSocketCommand, in id: String?) throws(StubError) -> Int {
        let sandbox = try sandbox(id)
        return try onLargeStack { () throws(StubError) in
            let validated = try sandbox.validator.validate(command)
            return try sandbox.withResponder { (responder) throws(StubError) in try responder.send(validated) }
        }
    }

    package func state(of id: String?) throws(StubError) -> [String: String] {
        try sandbox(id).withResponder { $0.rules.state }
    }

    package func changeState(_ changes: StateChanges, in id: String?) throws(StubError) {
        try sandbox(id).withResponder { $0.rules.changeState(changes) }
    }

    package func reset(_ id: String?) throws(StubError) { try sandbox(id).reset() }

    package func urlErrorCode(for request: HTTPRequest, in id: String?) -> Int? {
        guard let sandbox = try? sandbox(id) else { return nil }
        return try? onLargeStack { sandbox.failWithURLError(request) }
    }
}
