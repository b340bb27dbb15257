import StubdCore

/// The flags of `stubd drift` whose values may be credentials. No message repeats such a value.
struct DriftFlags {
    static let names: [String] = ["--header", "--param"]

    private(set) var headers: StubHeaders = [:]
    private(set) var parameters: [String: String] = [:]

    var isEmpty: Bool { headers.isEmpty && parameters.isEmpty }

    mutating func addHeader(_ text: String) throws(UsageError) {
        guard case (let name, let value?) = text.cut(at: ":"), name.trimmed.isHTTPToken,
            value.trimmed.utf8.allSatisfy(\.fitsInHeader)
        else { throw UsageError(message: "--header takes one line in quotes, such as 'Authorization: Bearer TOKEN'") }

        headers.append(name.trimmed, value.trimmed)
    }

    mutating func addParameter(_ text: String) throws(UsageError) {
        guard case (let name, let value?) = text.cut(at: "="), !name.isEmpty, !value.isEmpty else {
            throw UsageError(message: "--param takes a name and a value, such as id=7")
        }
        parameters[name] = value
    }
}
