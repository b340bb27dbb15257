#if os(Linux) || os(macOS)
import StubdCore

/// A command line that cannot be followed. It ends the process with 2.
struct UsageError: Error {
    let message: String
}

/// The command line, parsed.
struct Arguments {
    enum Command: String, CaseIterable {
        case serve = ""
        case check
        case failures

        var flags: [String] {
            ["--config", "--stubs", "--help", "--version"]
                + (self == .serve ? ["--port", "--bind", "--fail", "--quiet"] : [])
        }
    }

    private(set) var command: Command = .serve
    private(set) var config: String?
    private(set) var stubs: [String] = []
    private(set) var port: Int?
    private(set) var bind: String?
    private(set) var failure: StubFailure?
    private(set) var isQuiet: Bool = false
    private(set) var wantsHelp: Bool = false
    private(set) var wantsVersion: Bool = false

    init(_ words: [String]) throws(UsageError) {
        var rest: ArraySlice<String> = words[...]
        var seen: [String] = []
        while let word = rest.popFirst() {
            guard word.hasPrefix("-") else {
                try take(word: word)
                continue
            }
            let (flag, attached): (String, String?) = (word == "-h" ? "--help" : word).cut(at: "=")
            guard Command.serve.flags.contains(flag) else {
                let advice: String = Spelling.advice(for: flag, in: command.flags)
                throw UsageError(message: "unknown flag \(flag.quoted); \(advice)")
            }
            if flag != "--stubs", seen.contains(flag) { throw UsageError(message: "\(flag) is given twice; keep one") }
            seen.append(flag)
            if ["--quiet", "--help", "--version"].contains(flag) {
                guard attached == nil else { throw UsageError(message: "\(flag) takes no value") }
                continue
            }
            guard let value = attached ?? (rest.first?.hasPrefix("--") == false ? rest.popFirst() : nil), !value.isEmpty
            else {
                throw UsageError(message: "\(flag) needs a value")
            }
            try take(flag, value)
        }
        if let misplaced = seen.first(where: { !command.flags.contains($0) }) {
            throw UsageError(message: "\(misplaced) is for serving, and `stubd \(command.rawValue)` does not take it")
        }
        (isQuiet, wantsHelp, wantsVersion) = (
            seen.contains("--quiet"), seen.contains("--help"), seen.contains("--version")
        )
    }

    private mutating func take(word: String) throws(UsageError) {
        if command == .serve, let named = Command(rawValue: word), named != .serve {
            command = named
            return
        }
        let fileAdvice: String = "name files with --config FILE or --stubs PATH"
        guard command == .serve else { throw UsageError(message: "unexpected \(word.quoted); \(fileAdvice)") }
        let names: [String] = Command.allCases.dropFirst().map(\.rawValue)
        let advice: String = Spelling.advice(
            for: word, in: names, otherwise: "use \(names.listed("or")), or \(fileAdvice)")
        throw UsageError(message: "unknown command \(word.quoted); \(advice)")
    }

    private mutating func take(_ flag: String, _ value: String) throws(UsageError) {
        switch flag {
        case "--config": config = value
        case "--stubs": stubs.append(value)
        case "--bind": bind = value
        case "--fail": failure = StubFailure(value)
        default:
            guard let number = UInt16(value) else {
                throw UsageError(message: "--port must be a number from 0 to 65535, found \(value.quoted)")
            }
            port = Int(number)
        }
    }
}
#endif
