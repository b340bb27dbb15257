/// Runs `body` with a sandbox of its own, which is deleted afterwards. A miss fails the test at this line.
///
/// ```swift
/// try await withStub([.get("/receipts", .json("[1, 2]"))]) { stub in
///     let ids = try await ReceiptsService(baseURL: stub.url, session: stub.session).receipts()
///     #expect(ids == [1, 2])
/// }
/// ```
/// - Parameters:
///   - rules: Rules that go over those of the files.
///   - ruleFiles: Where the rule files are.
///   - allowsMisses: Whether a request that no rule matches is part of the test.
@discardableResult
public func withStub<Value>(
    _ rules: [StubRule] = [], ruleFiles: StubRuleFiles = .package, allowsMisses: Bool = false,
    isolation: isolated (any Actor)? = #isolation, fileID: String = #fileID, filePath: StaticString = #filePath,
    line: UInt = #line, column: UInt = #column, _ body: (Stub) async throws -> Value
) async throws -> Value {
    let scope: StubScope = try await StubScope(
        rules, ruleFiles: ruleFiles, allowsMisses: allowsMisses, at: CallSite(fileID, filePath, line, column))
    do {
        let value: Value = try await body(scope.stub)
        await scope.end()
        return value
    } catch {
        await scope.end()
        throw error
    }
}
