import StubdHarness

/// One request that a stub answers, from the stub's response to its last hook.
///
/// The `Sendable` conformance is unchecked. It is safe because `response` is only used on `Registry.closureQueue`.
struct StubbedExchange: @unchecked Sendable {
    let request: URLRequest
    let stub: RegisteredStub
    let response: HTTPStubsResponse

    /// Call this on `Registry.closureQueue`.
    /// - Parameters:
    ///   - sweepRow: The row whose sandbox gets the request, or nil for the sandbox of the process.
    ///   - completion: Is given what the forwarder must do.
    func start(in sweepRow: SweepRow?, completion: @escaping @Sendable (Interception) -> Void) {
        if let error = response.error {
            var interception = Interception(.nowhere(error.asURLSessionGivesIt))
            interception.longestSilence = response.delayOfError
            interception.end = { ending, proceed in callHooks(for: ending, then: proceed) }
            return completion(interception)
        }

        let answer: SandboxAnswer
        do {
            answer = try SandboxAnswer(response, isInSweep: sweepRow != nil)
        } catch {
            return completion(failure(error))
        }
        startOnOwnThreads {
            do {
                completion(try await interception(serving: answer, in: sweepRow))
            } catch {
                completion(failure(error))
            }
        }
    }

    private func interception(serving answer: SandboxAnswer, in sweepRow: SweepRow?) async throws -> Interception {
        if let failure = answer.failureOfPort { return try await interception(closingPortWith: failure) }

        let sandbox = if let sweepRow { sweepRow.stub } else { try await ProcessSandbox.stub() }
        let ruleID = try await sandbox.add(answer.rule)[0]
        sweepRow?.name(rule: ruleID, stub.description)

        var interception = Interception(.sandbox(sandbox, headers: answer.requestHeaders))
        interception.longestSilence = answer.longestSilence
        interception.present = { answer.responseForApp(from: $0) }
        interception.end = { ending, proceed in
            startOnOwnThreads {
                if sweepRow == nil { await addToCoverage(from: sandbox, matching: answer.rule.request) }
                // This fails only if the sandbox is gone, and the rule with it.
                try? await sandbox.removeRule(id: ruleID)
                callHooks(for: ending, then: proceed)
            }
        }
        return interception
    }

    /// Such a failure closes a whole port, so the request gets a sandbox of its own.
    private func interception(closingPortWith failure: StubFailure) async throws -> Interception {
        let sandbox = try await ProcessSandbox.makeStub(options: SandboxOptions(stubs: [], failure: failure))
        var interception = Interception(.sandbox(sandbox, headers: [:]))
        interception.end = { ending, proceed in
            startOnOwnThreads {
                try? await sandbox.delete()
                callHooks(for: ending, then: proceed)
            }
        }
        return interception
    }

    private func addToCoverage(from sandbox: Stub, matching request: StubMatcher) async {
        do {
            try await TestCoverage.addRequests(to: sandbox, matching: request)
        } catch {
            printToStandardError("warning: STUBD_COVERAGE: \(error)")
        }
    }

    private func callHooks(for ending: Interception.Ending, then proceed: @escaping @Sendable () -> Void) {
        Registry.closureQueue.async {
            let hooks = Registry.current
            switch ending {
            case .redirected(let nextRequest): hooks.onRedirect?(request, nextRequest, stub, response)
            case .finished: hooks.afterFinish?(request, stub, response, nil)
            case .failed(let error): hooks.afterFinish?(request, stub, response, error)
            case .cancelled: break
            }
            proceed()
        }
    }

    private func failure(_ error: any Error) -> Interception {
        let url = request.url?.absoluteString.excerpt() ?? ""
        return .failure(StubError(.invalidInput, "\(stub) cannot answer \(url): \(error)"))
    }
}

extension Error {
    /// On Linux, an `NSError` in `NSURLErrorDomain` is not caught as a `URLError`, as it is on Apple platforms.
    fileprivate var asURLSessionGivesIt: any Error {
        let error = self as NSError
        return error.domain == NSURLErrorDomain ? URLError(_nsError: error) : self
    }
}
