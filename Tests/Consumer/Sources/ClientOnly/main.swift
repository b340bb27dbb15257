import StubdClient

let stub = try await StubClient().makeSandbox(stubs: [])
try await stub.add(.get("/a", .text("a")))
print("the sandbox has \(try await stub.rules().count) rule")
try await stub.delete()
